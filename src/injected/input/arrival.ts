// Tells the guest when this document has seen the pointer arrive, so that a press never shares a frame with the motion
// before it. Many pages note where the pointer is only with the next frame, and ignore a press that comes sooner.
import { listen } from "../dom/listen.ts";
import { nextFrame } from "../dom/wait.ts";
import { expectedHasMoved } from "./hit-target.ts";

export interface Arrival {
  /** When the page got the motion, as `Date.now()` counts. */
  at: number;
  /** The element that is about to be clicked has moved since it was located. */
  targetMoved: boolean;
}

export function watchArrivals(report: (arrival: Arrival) => void): void {
  let motions = 0;
  listen("pointermove", async ({ buttons }) => {
    if (buttons) return;
    const [at, mine] = [Date.now(), ++motions];
    await nextFrame();
    if (mine === motions) report({ at, targetMoved: expectedHasMoved() });
  });
}
