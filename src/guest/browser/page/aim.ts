import type { Point } from "../../../base/geometry.ts";
import type { Listen } from "./listen.ts";

export type Aim = ReturnType<typeof pageAim>;

/**
 * `kept`: something else had come under the pointer, and the page was kept from hearing of the click.
 * `slid`: the element got the press, and had moved away by the release.
 */
export type Verdict = "hit" | "kept" | "slid" | undefined;

/** Judges a click at the moment of its press: the pointer's own arrival can open a menu over an element, or move it. */
export function pageAim(on: Listen) {
  /** Past these, a press is a person's. */
  const WAIT_MS = 5000;
  const NEAR_PX = 3;
  let aim: { element: Element; point: Point; until: number; reaches(point: Point): boolean } | undefined;
  let slid: (() => boolean) | undefined;
  let verdict: Verdict;
  let keeping = false;

  on("pointerdown", (event) => {
    const { clientX: x, clientY: y } = event as PointerEvent;
    keeping = false;
    if (!aim || Date.now() > aim.until) return;
    const { element, point, reaches } = aim;
    const near = Math.hypot(x - point[0], y - point[1]) <= NEAR_PX;
    if (!near && !reaches([x, y])) return;
    keeping = near && !reaches(point);
    [aim, verdict] = [undefined, keeping ? "kept" : "hit"];
    const place = () => JSON.stringify(element.getBoundingClientRect());
    const pressed = place();
    // A control that acts on the press may well be covered or gone by the release.
    slid = () => place() !== pressed && element.checkVisibility() && !reaches(point);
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
    at(element: Element, point: Point, reaches: (point: Point) => boolean): void {
      [aim, verdict] = [{ element, point, reaches, until: Date.now() + WAIT_MS }, undefined];
    },
    verdict: (): Verdict => verdict,
    withdraw: (): void => {
      aim = undefined;
    },
  };
}
