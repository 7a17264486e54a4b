// Which elements are rows, list items, cards, groups and dialogs: by their markup, or by how they are built.
import { fold } from "../../base/text.ts";
import type { ContainerKind } from "../../protocol/containers.ts";
import { memoized } from "../dom/memo.ts";
import { childrenOf, labelsOf, parentOf } from "../dom/tree.ts";
import { isDiagramNode } from "../names/shape.ts";
import { controlType } from "./listed.ts";

export const UNREAD = /^(head|script|style|template|noscript|option|textarea)$/;
export const HEADING = "legend, caption, summary, h1, h2, h3, h4, h5, h6, [role=heading]";
/** A box this many levels below a record may be only a part of that, such as a cell or a card's body. */
const PART_DEPTH = 3;
const MAX_PARTS = 60;
const ROW_HEIGHT = 80;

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
export function findBelow(root: Element, test: (node: Node) => boolean, limit: number, found: Node[] = []): Node[] {
  for (const child of childrenOf(root)) {
    if (found.length >= limit) break;
    if (test(child)) found.push(child);
    else if (child instanceof Element && !UNREAD.test(child.localName)) findBelow(child, test, limit, found);
  }
  return found;
}

export const isControl = (node: Node) => node instanceof Element && controlType(node) !== undefined;
const isContent = (node: Node) => isControl(node) || (node instanceof Text && node.data.trim() !== "");

/** Alike in tag, and in a class or in having none. Stripes and states make the other classes differ. */
export const sameMake = (a: Element | null, b: Element | null) =>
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

/** The tags and classes of what is in an element. */
const partsOf = (element: Element) =>
  new Set(
    Iterator.from(element.getElementsByTagName("*"))
      .take(MAX_PARTS)
      .map(({ localName, classList }) => `${localName}.${classList[0]}`),
  );

/** Whether half of their parts are the same, as with two records and not with two cells of one. */
function sameParts(a: Element, b: Element): boolean {
  const [own, other] = [partsOf(a), partsOf(b)];
  return 2 * own.intersection(other).size >= own.union(other).size;
}

/** The row, item or card that an element may be only a part of. */
function recordAround(element: Element): Element | undefined {
  for (let outer = parentOf(element), depth = 0; outer && depth < PART_DEPTH; outer = parentOf(outer), depth++) {
    const kind = kindOf(outer);
    if (kind) return /^(row|item|card)$/.test(kind) ? outer : undefined;
  }
  return undefined;
}

/** A line with a control that is named after the text on it, as `Select Acme` is. The last row of a list is known so. */
function isNamedAfterText(element: Element): boolean {
  const named = element.querySelectorAll(":scope > :is(input[type=checkbox], button, a)[aria-label]");
  if (named.length === 0 || element.getBoundingClientRect().height > ROW_HEIGHT) return false;
  const texts = findBelow(element, isContent, MAX_PARTS).map((node) => fold(node.textContent ?? ""));
  return [...named].some(({ ariaLabel }) => texts.some((text) => text && fold(ariaLabel ?? "").endsWith(` ${text}`)));
}

/** A box that is built like the one beside it, and holds a control and something else: a row made of `<div>`s. */
function isBuiltAsRecord(element: Element): boolean {
  if (element.matches("td, th, tbody, thead, body, [role$=cell]")) return false;
  const isPart = recordAround(element) !== undefined;
  const isLike = (other: Element | null) =>
    other !== null &&
    sameMake(element, other) &&
    element.firstElementChild?.localName === other.firstElementChild?.localName &&
    (!isPart || sameParts(element, other));
  // The last one that is left of a list has no sibling, and is known by what its class calls it.
  const isCalled = /(^|[\s_-])(card|row|item)($|[\s_-])/i.test(element.getAttribute("class") ?? "");
  const isOnly = element.parentElement?.childElementCount === 1;
  const alike = [beside(element, "previousElementSibling"), beside(element, "nextElementSibling")].filter(isLike);
  if (alike.length === 0 && (isPart || !(isCalled && isOnly))) return !isPart && isNamedAfterText(element);
  if (isControl(element)) return /^(item|link|text)$/.test(controlType(element) ?? "");
  const [first, second] = findBelow(element, isControl, 2);
  if (!(first instanceof Element) || findBelow(element, isContent, 2).length < 2) return false;
  // A form's fields are built alike too, each with its label. Only a run of boxes to tick is a list.
  if (second !== undefined || labelsOf(first).length === 0) return true;
  return startsWithTick(element) && (alike.length === 0 || alike.some(startsWithTick));
}

export const kindOf: (element: Element) => ContainerKind | undefined = memoized((element) => {
  if (element === document.documentElement) return window === top ? "page" : "frame";
  const { role, localName } = element;
  const [declared] = KINDS.find(([, roles, tags]) => (role ? roles.test(role) : tags.test(localName))) ?? [];
  if (declared) return declared;
  if (isBuiltAsRecord(element) || isDiagramNode(element)) return "card";
  const isHeaded = localName !== "body" && element.firstElementChild?.matches(HEADING);
  if (!isHeaded || findBelow(element, isControl, 1).length === 0) return undefined;
  // A record's only heading names all of it.
  return recordAround(element)?.querySelectorAll(HEADING).length === 1 ? undefined : "group";
});
