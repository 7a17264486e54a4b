// What has changed in the document from one scan to the next, for the answers that are kept between them. A change of
// text, place, hover or focus touches single elements. Any other change could have touched all.
import type { Box } from "../../../base/geometry.ts";
import { closest, isAnimating } from "../../dom/tree.ts";

/** Each visible element in view: its box, and the other styles that affect a hit test. */
export type Layout = Map<Element, { box: Box; layering: string }>;

/** The elements that have changed, and their boxes before and after. Undefined where that could be any. */
export type Changes = { elements: Element[]; boxes: Box[] } | undefined;

interface Snapshot {
  layout: Layout;
  hoveredOrFocused: Set<Element>;
  /** The elements in each of `STATES`. */
  inStates: Set<Element>[];
}

const MAX_TOUCHED = 50;
/** These come and go with no change of the markup, and a style sheet may answer them anywhere. */
const STATES = [":checked", ":invalid", ":target"];

let before: Snapshot = { layout: new Map(), hoveredOrFocused: new Set(), inStates: [] };
let touched: Set<Element> | undefined;

function note(records: MutationRecord[]): void {
  for (const { type, target, addedNodes, removedNodes } of records) {
    const holder = closest(target, () => true);
    const onlyText = type !== "attributes" && [...addedNodes, ...removedNodes].every((node) => node instanceof Text);
    if (onlyText && holder && holder.localName !== "style" && touched && touched.add(holder).size < MAX_TOUCHED)
      continue;
    touched = undefined;
    // So that a busy page pays nothing more for it.
    observer.disconnect();
    return;
  }
}
const observer = new MutationObserver(note);

function compare(now: Snapshot): Changes {
  if (!touched || now.layout.size !== before.layout.size) return undefined;
  if (now.inStates.some((all, at) => all.symmetricDifference(before.inStates[at] ?? new Set()).size)) return undefined;
  for (const element of now.hoveredOrFocused.symmetricDifference(before.hoveredOrFocused)) touched.add(element);
  for (const [element, { box, layering }] of now.layout) {
    const earlier = before.layout.get(element);
    if (earlier?.layering !== layering) return undefined;
    if (box.some((side, at) => side !== earlier.box[at])) touched.add(element);
  }
  if (touched.size >= MAX_TOUCHED) return undefined;
  const elements = [...touched];
  const boxes = elements.flatMap((one) => [before.layout.get(one)?.box, now.layout.get(one)?.box]);
  return { elements, boxes: boxes.filter((box) => box !== undefined) };
}

const matching = (selector: string) => new Set(document.querySelectorAll(selector));

/** Whether no node, attribute or text has changed since `takeChanges`. */
export function isMarkupSame(): boolean {
  note(observer.takeRecords());
  return touched?.size === 0;
}

/** The changes since the last call. */
export function takeChanges(layout: Layout): Changes {
  const now = { layout, hoveredOrFocused: matching(":hover, :focus-within"), inStates: STATES.map(matching) };
  const moving = isAnimating();
  note(observer.takeRecords());
  const changes = moving ? undefined : compare(now);
  [before, touched] = [now, moving ? undefined : new Set()];
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  return changes;
}
