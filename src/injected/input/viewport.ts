import { viewportBox } from "../dom/boxes.ts";
import { isOnScreen } from "./paint.ts";
import { isHoverStale } from "./received.ts";

/** What the guest needs to turn this frame's points into the screen's, and to send input there. */
export function viewport() {
  const [left, top, width, height] = viewportBox();
  return {
    left,
    top,
    width,
    height,
    pixelRatio: devicePixelRatio,
    /** A phone's own zoom, by which it shrinks a wide page to fit. */
    pinch: visualViewport?.scale ?? 1,
    hoverIsStale: isHoverStale(),
    onScreen: isOnScreen(),
  };
}

export type Viewport = ReturnType<typeof viewport>;
