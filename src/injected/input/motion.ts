// Follows an element that slides, or is scrolled smoothly, until it rests.
import type { Point } from "../../base/geometry.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { painted } from "./paint.ts";

/** An element that shifts by less than this from one frame to the next is still. */
const STILL_PX = 0.25;
/** An animation's first frame, or one that is dropped, shows no motion. */
const STILL_FRAMES = 2;

/** By its middle, so that one which only pulses counts as still. */
function middleOf(element: Element): Point {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** Returns a test of whether the element has left the place that it has now. */
export function watchPlace(element: Element): () => boolean {
  const [x, y] = middleOf(element);
  return () => {
    const [nowX, nowY] = middleOf(element);
    return Math.hypot(nowX - x, nowY - y) >= STILL_PX;
  };
}

/** Resolves when the element rests, or has gone on moving for too long to be waited for. */
export async function waitUntilStill(element: Element): Promise<void> {
  const end = performance.now() + PAGE_MS.moving;
  for (let still = 0; still < STILL_FRAMES && performance.now() < end; ) {
    const hasMoved = watchPlace(element);
    await painted();
    still = hasMoved() ? 0 : still + 1;
  }
}
