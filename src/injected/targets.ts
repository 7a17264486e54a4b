import type { Box } from "../base/geometry.ts";
import type { ElementType } from "../protocol/elements.ts";
import type { Controls } from "./controls.ts";
import type { Tree } from "./tree.ts";
import type { Sight } from "./visibility.ts";

export type Targets = ReturnType<typeof pageTargets>;

interface Seen {
  type?: ElementType;
  runs: Map<number, Text[]>;
}

/** What the listed elements were seen as, and where a click goes to one. */
export function pageTargets(tree: Tree, sight: Sight, controls: Controls) {
  const seen = new WeakMap<Element, Seen>();

  function record(element: Element): Seen {
    const one = seen.get(element) ?? { runs: new Map() };
    seen.set(element, one);
    return one;
  }

  /** Whether a click on `top` goes to this control, and not to another one inside it. */
  function hits(element: Element, top: Element | null): boolean {
    const isOther = (one: Element) =>
      one === element ||
      (!element.matches("select, [contenteditable]") &&
        (controls.declaredType(one) ?? seen.get(one)?.type) !== undefined);

    if (tree.closest(top, isOther) === element) return true;
    const label = tree.closest(
      top,
      (one) => one instanceof HTMLLabelElement || controls.declaredType(one) !== undefined,
    );
    return label instanceof HTMLLabelElement && label.control === element;
  }

  /** A control's own boxes and then, for one that is styled out of sight, its labels'. */
  function surfaces(element: Element): Box[][] {
    const labels = [...((element as HTMLInputElement).labels ?? [])].filter((label) => sight.rendered(label));
    const usable = sight.rendered(
      element,
      !(element instanceof HTMLInputElement || element instanceof HTMLSelectElement),
    );
    const own = usable ? [sight.boxesOf(element).filter((box) => box[2] > 2 && box[3] > 2)] : [];
    return [...own, ...labels.map(sight.boxesOf)].filter((boxes) => boxes.length > 0);
  }

  return { record, hits, surfaces, seenAs: (element: Element) => seen.get(element) };
}
