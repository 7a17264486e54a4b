import type { Box } from "../base/geometry.ts";
import type { Tree } from "./tree.ts";

export type HitMemo = ReturnType<typeof pageHitMemo>;

/** The browser's hit test: the element on top at a point, and all that are there. */
export interface HitTest {
  elementAt(x: number, y: number): Element | null;
  elementsAt(root: DocumentOrShadowRoot, x: number, y: number): Element[];
}

/** Each visible element in view: its box, and the styles beside its place that a hit test heeds. */
export type Layout = Map<Element, { box: Box; layering: string }>;

/**
 * Hit tests are much of a scan's cost, so their answers are kept from scan to scan. A change of text, place, hover or
 * focus spoils those within the elements that it touched. Any other change spoils them all.
 */
export function pageHitMemo(tree: Tree) {
  const MAX_TOUCHED = 50;
  const answers = new Map<string, { x: number; y: number; top?: Element | null; all?: Element[] }>();
  let before = { layout: new Map() as Layout, lit: new Set<Element>() };
  /** Undefined where all is spoilt. */
  let touched: Set<Element> | undefined;

  function note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes, removedNodes } of records) {
      const holder = tree.closest(target, () => true);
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
  function spoilt(now: typeof before): Box[] | undefined {
    if (!touched || now.layout.size !== before.layout.size) return undefined;
    for (const element of now.lit.symmetricDifference(before.lit)) touched.add(element);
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
  return (layout: Layout): HitTest => {
    const now = { layout, lit: new Set(document.querySelectorAll(":hover, :focus-within")) };
    const moving = tree.animated();
    note(observer.takeRecords());
    const boxes = moving ? undefined : spoilt(now);
    for (const [key, { x, y }] of answers) {
      const holds = ([left, top, width, height]: Box) =>
        x >= left - 1 && y >= top - 1 && x <= left + width && y <= top + height;
      if (boxes?.some(holds) ?? true) answers.delete(key);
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
        answer.top ??= tree.elementAt(x, y);
        return answer.top;
      },
      elementsAt(root, x, y) {
        if (root !== document) return tree.elementsAt(root, x, y);
        const answer = at(x, y);
        answer.all ??= tree.elementsAt(root, x, y);
        return answer.all;
      },
    };
  };
}
