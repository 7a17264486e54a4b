// Hit tests are much of a scan's cost, so their answers are kept from scan to scan. A change of text, place, hover or
// focus invalidates those within the elements that it touched. Any other change invalidates them all.
import type { Box } from "../../base/geometry.ts";
import { closest, elementAt, isAnimating } from "../dom/tree.ts";
import type { HitTest } from "../dom/visibility.ts";

/** Each visible element in view: its box, and the other styles that affect a hit test. */
export type Layout = Map<Element, { box: Box; layering: string }>;

interface Snapshot {
  layout: Layout;
  hoveredOrFocused: Set<Element>;
}

const MAX_TOUCHED = 50;
const answers = new Map<string, { x: number; y: number; top?: Element | null; all?: Element[] }>();
let before: Snapshot = { layout: new Map(), hoveredOrFocused: new Set() };
/** The elements that have changed since the last scan; undefined where no answer can be kept. */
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

/** Where things have changed; undefined where that could be anywhere. */
function changedBoxes(now: Snapshot): Box[] | undefined {
  if (!touched || now.layout.size !== before.layout.size) return undefined;
  for (const element of now.hoveredOrFocused.symmetricDifference(before.hoveredOrFocused)) touched.add(element);
  for (const [element, { box, layering }] of now.layout) {
    const earlier = before.layout.get(element);
    if (earlier?.layering !== layering) return undefined;
    if (box.some((side, at) => side !== earlier.box[at])) touched.add(element);
  }
  if (touched.size >= MAX_TOUCHED) return undefined;
  return [...touched]
    .flatMap((one) => [before.layout.get(one)?.box, now.layout.get(one)?.box])
    .filter((box) => box !== undefined);
}

/** Returns the hit test for one scan. */
export function cachedHitTest(layout: Layout): HitTest {
  const now = { layout, hoveredOrFocused: new Set(document.querySelectorAll(":hover, :focus-within")) };
  const moving = isAnimating();
  note(observer.takeRecords());
  const boxes = moving ? undefined : changedBoxes(now);
  for (const [key, { x, y }] of answers) {
    const surrounds = ([left, top, width, height]: Box) =>
      x >= left - 1 && y >= top - 1 && x <= left + width && y <= top + height;
    if (boxes?.some(surrounds) ?? true) answers.delete(key);
  }
  [before, touched] = [now, moving ? undefined : new Set()];
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  const at = (x: number, y: number) => {
    const answer = answers.get(`${x} ${y}`) ?? { x, y };
    answers.set(`${x} ${y}`, answer);
    return answer;
  };
  return {
    elementAt(x, y) {
      const answer = at(x, y);
      answer.top ??= elementAt(x, y);
      return answer.top;
    },
    elementsAt(root, x, y) {
      if (root !== document) return root.elementsFromPoint(x, y);
      const answer = at(x, y);
      answer.all ??= root.elementsFromPoint(x, y);
      return answer.all;
    },
  };
}
