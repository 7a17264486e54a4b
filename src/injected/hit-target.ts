import type { Point } from "../base/geometry.ts";
import type { Listen } from "./listen.ts";
import type { Tree } from "./tree.ts";

export type Aim = ReturnType<typeof pageAim>;

/**
 * `kept`: something else had come under the pointer, and the page was kept from hearing of the click.
 * `slid`: the element got the press, and had moved away by the release.
 */
export type Verdict = "hit" | "kept" | "slid" | undefined;

/** Whether a press on this node counts for the element. */
type Reaches = (top: Element | null) => boolean;

/** Judges a click at the moment of its press: the pointer's own arrival can open a menu over an element, or move it. */
export function pageAim(tree: Tree, on: Listen) {
  /** Past these, a press is a person's. */
  const WAIT_MS = 5000;
  const NEAR_PX = 3;
  let aim: { element: Element; point: Point; until: number; reaches: Reaches } | undefined;
  let slid: (() => boolean) | undefined;
  let verdict: Verdict;
  let keeping = false;
  let missed: { element?: Element; count: number } = { count: 0 };

  on("pointerdown", (event) => {
    const { clientX: x, clientY: y } = event as PointerEvent;
    keeping = false;
    if (!aim || Date.now() > aim.until) return;
    const { element, point, reaches } = aim;
    const near = Math.hypot(x - point[0], y - point[1]) <= NEAR_PX;
    // A hover may have moved things since the browser chose the target, which is a host where a shadow root is closed.
    const [target, top] = [event.composedPath()[0] as Element, tree.elementAt(...point)];
    const arrived = reaches(tree.shadowOf(target) && tree.holds(target, top) ? top : target);
    if (!near && !arrived) return;
    keeping = !arrived;
    missed = { element, count: arrived ? 0 : (missed.element === element ? missed.count : 0) + 1 };
    [aim, verdict] = [undefined, keeping ? "kept" : "hit"];
    const place = () => JSON.stringify(element.getBoundingClientRect());
    const pressed = place();
    // A control that acts on the press may well be covered or gone by the release.
    slid = () => place() !== pressed && element.checkVisibility() && !reaches(tree.elementAt(...point));
  });
  on("pointerup", () => {
    if (verdict === "hit" && slid?.()) verdict = "slid";
    slid = undefined;
  });
  on("keydown", () => (keeping = false));
  for (const type of [
    "pointerdown",
    "mousedown",
    "pointerup",
    "mouseup",
    "click",
    "dblclick",
    "auxclick",
    "contextmenu",
  ]) {
    on(type, (event) => {
      if (!keeping) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }

  return {
    at(element: Element, point: Point, reaches: Reaches): void {
      [aim, verdict] = [{ element, point, reaches, until: Date.now() + WAIT_MS }, undefined];
    },
    verdict: (): Verdict => verdict,
    /** How many presses at this element were kept from the page, in a row. */
    misses: (element: Element) => (missed.element === element ? missed.count : 0),
    withdraw: (): void => {
      aim = undefined;
    },
  };
}
