import type { Point } from "../../../base/geometry.ts";
import type { Listen } from "./listen.ts";

/** `kept`: something else had come under the pointer, and the page was kept from hearing of the click. */
export type Verdict = "hit" | "kept" | undefined;

/** Judges a click at the moment of its press: the pointer's own arrival can open a menu over an element, or move it. */
export function pageAim(on: Listen) {
  /** Past these, a press is a person's. */
  const WAIT_MS = 5000;
  const NEAR_PX = 3;
  let aim: { point: Point; until: number; reaches(point: Point): boolean } | undefined;
  let verdict: Verdict;
  let keeping = false;

  on("pointerdown", (event) => {
    const { clientX: x, clientY: y } = event as PointerEvent;
    keeping = false;
    if (!aim || Date.now() > aim.until) return;
    const near = Math.hypot(x - aim.point[0], y - aim.point[1]) <= NEAR_PX;
    keeping = !aim.reaches(near ? aim.point : [x, y]);
    [aim, verdict] = [undefined, keeping ? "kept" : "hit"];
  });
  on("keydown", () => (keeping = false));
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "contextmenu"]) {
    on(type, (event) => {
      if (!keeping) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }

  return {
    at(point: Point, reaches: (point: Point) => boolean): void {
      [aim, verdict] = [{ point, reaches, until: Date.now() + WAIT_MS }, undefined];
    },
    verdict: (): Verdict => verdict,
    withdraw: (): void => {
      aim = undefined;
    },
  };
}

export type Aim = ReturnType<typeof pageAim>;
