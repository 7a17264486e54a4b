// Chromium drops all input until a new document is on the screen, and sends clicks by what it drew last.
import { PAGE_MS } from "../../base/timeouts.ts";
import { delay, nextFrame } from "../dom/wait.ts";

/** A document with nothing to paint is shown after 500 ms. */
const EMPTY_SHOWN_MS = 600;
/** A hidden or throttled page draws no frames. */
const FRAME_MS = 150;

let shown: Promise<unknown> = Promise.resolve();
let onScreen = false;

export function watchFirstPaint(): void {
  if (window !== top) return;
  if (location.protocol !== "about:") {
    shown = new Promise((resolve) => {
      new PerformanceObserver(resolve).observe({ type: "paint", buffered: true });
      requestAnimationFrame(() => delay(EMPTY_SHOWN_MS).then(resolve));
    });
  }
  shown.then(() => delay(FRAME_MS)).then(() => (onScreen = true));
}

/** Whether this document is known to take input, so that `painted` need not be awaited first. */
export const isOnScreen = (): boolean => onScreen;

/** Resolves once the document is on the screen, and has drawn one more frame; or to false where that takes too long. */
export async function painted(): Promise<boolean> {
  const drawn = async () => {
    await shown;
    await Promise.race([nextFrame(), delay(FRAME_MS)]);
    onScreen = true;
  };
  await Promise.race([drawn(), delay(PAGE_MS.firstPaint)]);
  return onScreen;
}
