// The rows, list items, cards, groups and dialogs that elements lie in. They are found only when a lookup needs them.

import { fold, shorten } from "../../base/text.ts";
import type { Container, ContainerKind } from "../../protocol/containers.ts";
import { elementByNumber, numberOf } from "../dom/numbers.ts";
import { isSecret } from "../dom/states.ts";
import { firstText, MAX_LABEL, shownText, tidy } from "../dom/text.ts";
import { childrenOf, closest, elementAt, encloses, labelsOf, parentOf, rootOf, shadowOf } from "../dom/tree.ts";
import { columnHeader } from "../names/column.ts";
import { isDiagramNode } from "../names/shape.ts";
import { controlType } from "./listed.ts";

const MAX_TEXTS = 40;
const MAX_MENTIONS = 200;
const UNREAD = /^(head|script|style|template|noscript|option|textarea)$/;
const HEADING = "legend, caption, summary, h1, h2, h3, h4, h5, h6, [role=heading]";

const KINDS: [ContainerKind, roles: RegExp, tags: RegExp][] = [
  ["row", /^row$/, /^tr$/],
  ["item", /^(listitem|option|treeitem)$/, /^li$/],
  ["dialog", /^(alert)?dialog$/, /^dialog$/],
  ["card", /^article$/, /^article$/],
  [
    "group",
    /^((radio)?group|region|form|search|navigation|toolbar|tabpanel|menu|listbox|tree|(tree)?grid|table)$/,
    /^(fieldset|details|form|section|nav|aside|table|i?frame)$/,
  ],
];

/** Up to `limit` nodes below an element that pass a test, in document order. It does not look into those. */
function findBelow(root: Element, test: (node: Node) => boolean, limit: number, found: Node[] = []): Node[] {
  for (const child of childrenOf(root)) {
    if (found.length >= limit) break;
    if (test(child)) found.push(child);
    else if (child instanceof Element && !UNREAD.test(child.localName)) findBelow(child, test, limit, found);
  }
  return found;
}

const isControl = (node: Node) => node instanceof Element && controlType(node) !== undefined;
const isContent = (node: Node) => isControl(node) || (node instanceof Text && node.data.trim() !== "");

/** Alike in tag, and in a class or in having none. Stripes and states make the other classes differ. */
const sameMake = (a: Element | null, b: Element | null) =>
  a?.localName === b?.localName &&
  (!(a?.classList.length || b?.classList.length) ||
    [...(a?.classList ?? [])].some((one) => b?.classList.contains(one)));

/** The next element on one side, past a line break. */
function beside(element: Element, side: "previousElementSibling" | "nextElementSibling"): Element | null {
  const next = element[side];
  return next?.localName === "br" ? next[side] : next;
}

function startsWithTick(element: Element | null): boolean {
  const [first] = element ? findBelow(element, isControl, 1) : [];
  return first instanceof Element && /^(checkbox|radio)$/.test(controlType(first) ?? "");
}

/** A box that is built like the one beside it, and holds a control and something else: a row made of `<div>`s. */
function isCard(element: Element): boolean {
  if (element.matches("td, th, tbody, thead, body, [role$=cell]")) return false;
  const isLike = (other: Element | null) =>
    sameMake(element, other) && element.firstElementChild?.localName === other?.firstElementChild?.localName;
  // The last one that is left of a list has no sibling, and is known by what its class calls it.
  const isCalled = /(^|[\s_-])(card|row|item)($|[\s_-])/i.test(element.getAttribute("class") ?? "");
  const isOnly = element.parentElement?.childElementCount === 1;
  const alike = [beside(element, "previousElementSibling"), beside(element, "nextElementSibling")].filter(isLike);
  if (alike.length === 0 && !(isCalled && isOnly)) return false;
  if (isControl(element)) return /^(item|link|text)$/.test(controlType(element) ?? "");
  const [first, second] = findBelow(element, isControl, 2);
  if (!(first instanceof Element) || findBelow(element, isContent, 2).length < 2) return false;
  // A form's fields are built alike too, each with its label. Only a run of boxes to tick is a list.
  if (second !== undefined || labelsOf(first).length === 0) return true;
  return startsWithTick(element) && (alike.length === 0 || alike.some(startsWithTick));
}

function kindOf(element: Element): ContainerKind | undefined {
  if (element === document.documentElement) return window === top ? "page" : "frame";
  const { role, localName } = element;
  const [declared] = KINDS.find(([, roles, tags]) => (role ? roles.test(role) : tags.test(localName))) ?? [];
  if (declared) return declared;
  if (isCard(element) || isDiagramNode(element)) return "card";
  const isHeaded = localName !== "body" && element.firstElementChild?.matches(HEADING);
  return isHeaded && findBelow(element, isControl, 1).length > 0 ? "group" : undefined;
}

/** Whether something else lies over its middle, as a modal dialog's backdrop does. */
function isCovered(element: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  const top = elementAt(x + width / 2, y + height / 2);
  return top !== null && !encloses(element, top) && !encloses(top, element);
}

/** Finds containers for one call, and works out each element's kind once. */
class Finder {
  readonly found = new Map<Element, Container>();
  private readonly kinds = new Map<Element, ContainerKind | undefined>();

  constructor(private readonly readsColumns = false) {}

  /** The key of the innermost container that is, or holds, a node. */
  around(node: Node | null): string | undefined {
    const element = closest(node, (one) => this.kindOf(one) !== undefined);
    const kind = element && this.kindOf(element);
    if (!element || !kind) return undefined;
    const key = String(numberOf(element));
    if (!this.found.has(element)) {
      const { heading = "", texts = [], holders = [] } = kind === "page" || kind === "frame" ? {} : this.read(element);
      const columns = this.readsColumns && kind === "row" ? holders.map(columnHeader) : undefined;
      const name = shorten(kind === "frame" ? tidy(document.title) : declaredName(element) || heading, MAX_LABEL);
      const parent = this.around(parentOf(element));
      this.found.set(element, { key, kind, name, texts, columns, parent, covered: isCovered(element) });
    }
    return key;
  }

  private kindOf(element: Element): ContainerKind | undefined {
    if (!this.kinds.has(element)) this.kinds.set(element, kindOf(element));
    return this.kinds.get(element);
  }

  /** What a container says outside the containers in it: a text for each cell, block or control. */
  private read(container: Element): { heading: string; texts: string[]; holders: Element[] } {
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
      if (node instanceof Text) run += node.data.slice(0, 2 * MAX_LABEL);
      if (!(node instanceof Element) || texts.length >= MAX_TEXTS || UNREAD.test(node.localName)) return;
      const { display, visibility } = getComputedStyle(node);
      if (display === "none" || visibility === "hidden" || isSecret(node)) return;
      const apart = !/^(inline|contents)$/.test(display) || node.localName === "br" || isControl(node);
      if (apart) endRun();
      if (apart) holder = node;
      if (this.kindOf(node)) return;
      if (node.matches(HEADING)) heading ||= shownText(node);
      if (node instanceof HTMLInputElement && /^(text|email|number)$/.test(node.type)) run += node.value;
      for (const child of childrenOf(node)) add(child);
      if (apart) endRun();
    };
    for (const child of childrenOf(container)) add(child);
    endRun();
    return { heading, texts, holders };
  }
}

function declaredName(element: Element): string {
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
      has(`${declaredName(element)} ${value}`) ||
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
  finder.around(element ?? null);
  return [...finder.found.values()].reverse();
}

/**
 * The containers around some elements, and those that may have a text. `around` has the innermost one of each element,
 * or null where that has left the document. A container's key is its element's number.
 */
export function containers(numbers: number[], text: string, readsColumns: boolean) {
  const finder = new Finder(readsColumns);
  // These come first, so that candidates are in the order of the document.
  for (const element of text ? mentioning(text) : []) finder.around(element);
  const around = numbers.map((number) => finder.around(elementByNumber(number) ?? null) ?? null);
  finder.around(document.documentElement);
  return { around, containers: [...finder.found.values()] };
}
