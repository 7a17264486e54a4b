// The rows, list items, cards, groups and dialogs that elements lie in. They are found only when a lookup needs them.

import { placesIn } from "../../base/partial-match.ts";
import { bare, fold, shorten } from "../../base/text.ts";
import type { Container } from "../../protocol/containers.ts";
import { whileReading } from "../dom/memo.ts";
import { elementByNumber, numberOf } from "../dom/numbers.ts";
import { isSecret } from "../dom/states.ts";
import { firstText, MAX_LABEL, shownText, tidy } from "../dom/text.ts";
import { childrenOf, closest, elementAt, encloses, parentOf, rootOf, shadowOf } from "../dom/tree.ts";
import { columnHeader } from "../names/column.ts";
import { HEADING, isControl, kindOf, UNREAD } from "./container-kinds.ts";
import { flatRowOf } from "./flat-lists.ts";

const MAX_TEXTS = 40;
const MAX_MENTIONS = 200;

/** Whether something else lies over its middle, as a modal dialog's backdrop does. */
function isCovered(element: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  const top = elementAt(x + width / 2, y + height / 2);
  return top !== null && !encloses(element, top) && !encloses(top, element);
}

/** Finds containers for one call. */
class Finder {
  readonly found = new Map<Element, Container>();

  constructor(private readonly readsColumns = false) {}

  /** The key of the innermost container that is, or holds, a node. */
  around(node: Node | null): string | undefined {
    const inner = closest(node, (one) => kindOf(one) !== undefined || flatRowOf(one) !== undefined);
    if (!inner) return undefined;
    // A row with no element of its own goes by its first one.
    const row = kindOf(inner) ? undefined : flatRowOf(inner);
    const element = row?.find((one) => one instanceof Element) ?? inner;
    const kind = kindOf(element) ?? "card";
    const key = String(numberOf(element));
    if (!this.found.has(element)) {
      const { heading = "", texts = [], holders = [] } = /^(page|frame)$/.test(kind) ? {} : this.read(element, row);
      const columns = this.readsColumns && kind === "row" ? holders.map(columnHeader) : undefined;
      const title = kind === "frame" ? tidy(document.title) : (!row && containerName(element)) || heading;
      const [name, parent] = [shorten(title, MAX_LABEL), this.around(parentOf(element))];
      this.found.set(element, { key, kind, name, texts, columns, parent, covered: isCovered(element) });
    }
    return key;
  }

  /** What a container says outside the containers in it: a text for each cell, block or control. */
  private read(container: Element, row?: Node[]): { heading: string; texts: string[]; holders: Element[] } {
    const holders: Element[] = [];
    let holder = container;
    const texts: string[] = [];
    let [heading, run] = ["", ""];
    const endRun = () => {
      if (tidy(run)) {
        texts.push(shorten(tidy(run), MAX_LABEL));
        holders.push(holder);
      }
      run = "";
    };
    const add = (node: Node) => {
      if (texts.length < MAX_TEXTS && !row?.includes(node) && flatRowOf(node)) return;
      if (node instanceof Text) run += node.data.slice(0, 2 * MAX_LABEL);
      if (!(node instanceof Element) || texts.length >= MAX_TEXTS || UNREAD.test(node.localName)) return;
      const { display, visibility } = getComputedStyle(node);
      if (display === "none" || visibility === "hidden" || isSecret(node)) return;
      const apart =
        !/^(inline|contents)$/.test(display) || node.localName === "br" || isControl(node) || row?.includes(node);
      if (apart) endRun();
      if (apart) holder = node;
      if (kindOf(node)) return;
      if (node.matches(HEADING)) heading ||= shownText(node);
      if (node instanceof HTMLInputElement && /^(text|email|number)$/.test(node.type)) run += node.value;
      for (const child of childrenOf(node)) add(child);
      if (apart) endRun();
    };
    for (const child of row ?? childrenOf(container)) add(child);
    endRun();
    return { heading, texts, holders };
  }
}

function containerName(element: Element): string {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labelled = ids.map((id) => rootOf(element).getElementById(id)?.textContent ?? "").join(" ");
  return firstText([labelled, element.ariaLabel, element.getAttribute("title")], (text) => text);
}

/** The innermost rendered elements whose text, name or value may hold the words. */
function mentioning(text: string): Element[] {
  const words = fold(text).split(" ");
  const has = (said: string) => {
    const folded = fold(said);
    return words.every((word) => folded.includes(word));
  };
  const found: Element[] = [];
  const visit = (element: Element): boolean => {
    if (found.length >= MAX_MENTIONS || UNREAD.test(element.localName)) return false;
    const inner = childrenOf(element).filter((child) => child instanceof Element && visit(child));
    const own = childrenOf(element).some((child) => child instanceof Text && has(child.data));
    const value = element instanceof HTMLInputElement ? element.value : "";
    const says =
      own ||
      has(`${containerName(element)} ${value}`) ||
      (!inner.length && has((shadowOf(element) ?? element).textContent));
    if (says && (element.checkVisibility() || getComputedStyle(element).display === "contents")) found.push(element);
    return says || inner.length > 0;
  };
  visit(document.documentElement);
  return found;
}

/** The containers that an element lies in, from the inside out. */
export function containersOf(element: Element | undefined): Container[] {
  const finder = new Finder();
  whileReading(() => finder.around(element ?? null));
  return [...finder.found.values()].reverse();
}

/**
 * The containers around some elements, and those that may have a text. `around` has the innermost one of each element,
 * or null where that has left the document. A container's key is its element's number.
 */
export function containers(numbers: number[], text: string, readsColumns: boolean) {
  const finder = new Finder(readsColumns);
  return whileReading(() => {
    // These come first, so that candidates are in the order of the document.
    for (const element of text ? mentioning(text) : []) finder.around(element);
    const around = numbers.map((number) => finder.around(elementByNumber(number) ?? null) ?? null);
    finder.around(document.documentElement);
    if (text) lastNamed = { text, keys: [...finder.found.values()].filter(says(text)).map(({ key }) => key) };
    return { around, containers: [...finder.found.values()] };
  });
}

/** The containers that had the text that was last asked for. */
let lastNamed = { text: "", keys: [] as string[] };

const says = (text: string) => (one: Container) =>
  placesIn(fold([one.name, ...one.texts].join(" ")), bare(fold(text))).length > 0;

/** Whether an element's row had this text when it was looked up, and no container around it has it any more. */
export function hasLostText(element: Element, text: string): boolean {
  const around = lastNamed.text === text ? containersOf(element) : [];
  return around.some(({ key }) => lastNamed.keys.includes(key)) && !around.some(says(text));
}
