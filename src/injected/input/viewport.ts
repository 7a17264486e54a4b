import { isOnScreen } from "./paint.ts";
import { isHoverStale } from "./received.ts";

/** What the guest needs to turn this frame's points into the screen's, and to send input there. */
export const viewport = () => ({
  width: innerWidth,
  height: innerHeight,
  pixelRatio: devicePixelRatio,
  hoverIsStale: isHoverStale(),
  onScreen: isOnScreen(),
});

export type Viewport = ReturnType<typeof viewport>;
