import { until } from "../../../base/deadline.ts";
import { gone } from "../../../base/element-errors.ts";
import { Failure, quote } from "../../../base/errors.ts";
import type { GuestParams, GuestReply } from "../../../protocol/methods.ts";
import type { PageTarget } from "../../elements/page-target.ts";
import type { Frame } from "../driver.ts";
import type { Tab } from "../tab.ts";
import { inEachFrame, withKey, withTop } from "./in-page.ts";

const LOAD_MS = 10_000;
const MAX_MATCHES = 5;

type Request = GuestParams<"inspect">;

function replyOf(
  elements: GuestReply<"inspect">["elements"],
  total: number,
  warnings: string[],
): GuestReply<"inspect"> {
  const unknown = Object.entries(elements[0]?.styles ?? {}).flatMap(([name, value]) =>
    value === null ? [quote(name)] : [],
  );
  if (unknown.length) warnings.push(`The browser knows no CSS property ${unknown.join(", ")}.`);
  return { elements, total, warnings };
}

export async function inspectTarget(target: PageTarget, { styles, maxHtml }: Request): Promise<GuestReply<"inspect">> {
  const node = await target.ask((frame) => frame.call("inspect", [target.ref, styles, maxHtml]));
  if (!node) throw gone(target.name);
  return replyOf([withKey(target.frame, node)], 1, []);
}

export async function inspectSelector(
  tab: Tab,
  { selector, styles, maxHtml }: Request,
): Promise<GuestReply<"inspect">> {
  const warnings: string[] = [];
  const search = async (frame: Frame) => {
    const found = await frame.call("inspectAll", [selector, styles, maxHtml, MAX_MATCHES]);
    if (!found) throw new Failure("usage", `${quote(selector)} is not a CSS selector`, "Correct it, or pass an `id`.");
    return { total: found.total, elements: found.nodes.map((node) => withKey(frame, node)) };
  };
  const look = () => inEachFrame(tab, warnings, search);
  const begun = Date.now();
  let found = await look();
  if (tab.traffic.loadingSince(begun) && !found.some(({ total }) => total)) {
    if (!(await until(() => !tab.traffic.loading, { ms: LOAD_MS })))
      warnings.push("The page is still loading, so more may match later.");
    found = await look();
  }
  const total = found.reduce((sum, one) => sum + one.total, 0);
  if (total === 0 && warnings.length === 0)
    throw new Failure(
      "not-found",
      `nothing matches ${quote(selector)}`,
      "Correct it, or pass an `id` from parse_screen.",
    );
  return replyOf(found.flatMap(({ elements }) => elements).slice(0, MAX_MATCHES), total, warnings);
}

export function findOverflow(tab: Tab): Promise<GuestReply<"overflow">> {
  return withTop(tab, async (top) => {
    const { nodes, ...widths } = await top.call("overflow", [], 10_000);
    const { mobile, width = 0 } = tab.devtools.emulation;
    const warnings =
      mobile && widths.viewport_width > width + 1
        ? [
            `A phone lays this page out ${widths.viewport_width} px wide and shrinks it: it lacks <meta name="viewport" content="width=device-width">.`,
          ]
        : [];
    return { ...widths, elements: nodes.map((node) => withKey(top, node)), warnings };
  });
}
