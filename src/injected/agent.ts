import { randomBytes } from "node:crypto";
import { pageControls } from "./controls.ts";
import { pageFields } from "./fields.ts";
import { pageForms } from "./forms.ts";
import { pageHitMemo } from "./hit-memo.ts";
import { pageAim } from "./hit-target.ts";
import { inputWatch } from "./input-watch.ts";
import { pageListen } from "./listen.ts";
import { pageReach } from "./locate.ts";
import { pageNames } from "./names.ts";
import { pageOptions } from "./options.ts";
import { listenerProbe } from "./probe.ts";
import { pageScanner } from "./scan.ts";
import { pageCalm } from "./settle.ts";
import { pageTargets } from "./targets.ts";
import { pageTree } from "./tree.ts";
import { pageSight } from "./visibility.ts";
import { pageWalk } from "./walk.ts";

// The functions in this folder run inside pages, as their own source text. Each may use only its arguments and the DOM.

export const WORLD = "glovebox";
export const VISIBILITY_BINDING = "gloveboxVisibility";
/** Random, so that a page cannot listen for it. */
const PROBE_EVENT = randomBytes(8).toString("hex");

const PARTS = {
  pageTargets,
  pageAim,
  pageCalm,
  pageListen,
  pageForms,
  pageOptions,
  inputWatch,
  pageTree,
  pageSight,
  pageNames,
  pageControls,
  pageWalk,
  pageHitMemo,
  pageScanner,
  pageReach,
  pageFields,
};

function pageAgent(parts: typeof PARTS, binding: string, probeEvent: string) {
  const on = parts.pageListen();
  if (window === top) {
    const report = () =>
      (globalThis as unknown as Record<string, (state: string) => void>)[binding]?.(document.visibilityState);
    on("visibilitychange", report);
    on("pageshow", report);
    report();
  }
  const watch = parts.inputWatch(on);
  const tree = parts.pageTree();
  const calm = parts.pageCalm(tree, on);
  // Last, since it may keep an event from later listeners.
  const aim = parts.pageAim(tree, on);
  const sight = parts.pageSight(tree);
  const names = parts.pageNames(tree);
  const controls = parts.pageControls(tree, names, probeEvent);
  const targets = parts.pageTargets(tree, sight, controls);
  const walk = parts.pageWalk(tree, sight, controls);

  /** `innerText` leaves out what shadow roots and text areas hold. */
  function textOf(element: Element): string {
    if (element instanceof HTMLTextAreaElement)
      return element.checkVisibility() && !controls.isSecret(element) ? `\n${element.value}\n` : "";
    if (
      element.checkVisibility() &&
      !tree.shadowOf(element) &&
      element.localName !== "slot" &&
      ![...element.querySelectorAll("*")].some((one) => tree.shadowOf(one) || /^(slot|textarea)$/.test(one.localName))
    ) {
      return (element as HTMLElement).innerText ?? element.textContent;
    }
    if (getComputedStyle(element).display === "none") return "";
    const parts = [...tree.childrenOf(element)].map((child) => {
      if (!(child instanceof Element)) return child instanceof Text ? child.data.replace(/\s+/g, " ") : "";
      return getComputedStyle(child).display.startsWith("inline") ? textOf(child) : `\n${textOf(child)}\n`;
    });
    return parts
      .join("")
      .replace(/ *\n\s*/g, "\n")
      .trim();
  }

  return {
    ...parts.pageReach(tree, sight, names, controls, targets, aim),
    ...parts.pageFields(tree, controls, targets),
    ...parts.pageOptions(tree, sight, names, controls),
    ...parts.pageForms(tree, names),
    calm,
    verdict: aim.verdict,
    withdraw: aim.withdraw,
    received: watch.received,
    echo: () => true,
    painted: watch.painted,
    state: () => ({
      url: location.href,
      loaded: document.readyState === "complete",
      width: innerWidth,
      height: innerHeight,
      pixelRatio: devicePixelRatio,
      hoverIsStale: watch.hoverIsStale(),
    }),
    scan: parts.pageScanner(tree, sight, names, controls, targets, walk, parts.pageHitMemo(tree)),
    text: (longest: number) => textOf(document.body ?? document.documentElement).slice(0, longest),

    numberOf: tree.numberOf,
    node: (number: number) => tree.byNumber(number),
    adoptRoot: tree.adoptRoot,
    select: (selector: string) => tree.select(selector).slice(0, 100).map(tree.numberOf),
    /** The file input that an element is, or is the label of. */
    fileInput(number: number) {
      const element = tree.byNumber(number);
      const input = element?.closest("label")?.control ?? element;
      return input instanceof HTMLInputElement && input.type === "file"
        ? { number: tree.numberOf(input), disabled: input.matches(":disabled") }
        : undefined;
    },
  };
}

export type PageAgent = ReturnType<typeof pageAgent>;

export function agentSource(): string {
  const parts = Object.entries(PARTS).map(([name, part]) => `${name}: ${part}`);
  return `globalThis.glovebox ??= (${pageAgent})({${parts}}, "${VISIBILITY_BINDING}", "${PROBE_EVENT}");`;
}

export const probeSource = (): string => `(${listenerProbe})("${PROBE_EVENT}")`;
