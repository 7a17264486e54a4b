import type { Point } from "../../../base/geometry.ts";
import { focusKeys } from "./keyboard.ts";
import { isOnScreen, pointOf, type Surface } from "./surface.ts";
import type { InputTarget } from "./target.ts";

const HOLD_MS = 500;
/** A finger that has moved less than this, in the page's pixels, has stayed. */
const SLOP_PX = 10;
/** How far an app scrolls for a notch of the wheel, roughly, in the screen's pixels. */
const NOTCH_PX = 80;
const [LEFT, RIGHT] = [1, 3];

interface Touch {
  down: PointerEvent;
  start: Point;
  /** Where the pointer is in a drag, and how far the notches that were sent have got in a swipe. */
  reached: Point;
  kind?: "swipe" | "drag";
}

/** A tap clicks and a swipe scrolls. A long press is a right click, or a drag if the finger then moves. */
export function captureTouch(target: InputTarget, surface: Surface): void {
  const { element } = surface;
  let touch: Touch | undefined;
  /** A pen on a touch screen gives touch events too. It clicks by the mouse events that follow those. */
  let isFinger = false;

  const button = (point: Point, button: number, down: boolean) =>
    target.send({ kind: "button", point, button, down, modifiers: [] });
  const isLong = ({ down }: Touch, event: PointerEvent) => event.timeStamp - down.timeStamp >= HOLD_MS;

  function swipe({ start, reached }: Touch, point: Point) {
    for (const axis of [0, 1] as const) {
      const notches = Math.trunc((point[axis] - reached[axis]) / NOTCH_PX);
      reached[axis] += notches * NOTCH_PX;
      // The content follows the finger.
      const wheel = (axis ? 4 : 6) + Number(notches < 0);
      if (notches)
        target.send({
          kind: "wheel",
          point: start,
          button: wheel,
          notches: Math.min(20, Math.abs(notches)),
          modifiers: [],
        });
    }
  }

  function abandon() {
    if (touch?.kind === "drag") button(touch.reached, LEFT, false);
    touch = undefined;
  }

  target.onReset(() => {
    touch = undefined;
  });
  target.on(element, "pointerdown", (event) => {
    isFinger = event.pointerType === "touch";
    if (!isFinger) return;
    // A second finger zooms this page.
    abandon();
    const start = event.isPrimary && isOnScreen(surface, event) && pointOf(surface, event, target.size);
    if (!start) return;
    // Else the browser would follow a tap with the events of a mouse.
    event.preventDefault();
    touch = { down: event, start, reached: [...start] };
  });
  target.on(element, "pointermove", (event) => {
    const point = pointOf(surface, event, target.size);
    if (!point || touch?.down.pointerId !== event.pointerId) return;
    if (!touch.kind) {
      if (Math.hypot(event.clientX - touch.down.clientX, event.clientY - touch.down.clientY) < SLOP_PX) return;
      touch.kind = isLong(touch, event) ? "drag" : "swipe";
      if (touch.kind === "drag") {
        focusKeys(touch.down);
        button(touch.start, LEFT, true);
      }
    }
    if (touch.kind === "swipe") return swipe(touch, point);
    touch.reached = point;
    target.send({ kind: "move", point });
  });
  target.on(element, "pointerup", (event) => {
    if (touch?.down.pointerId !== event.pointerId) return;
    if (!touch.kind) {
      focusKeys(event);
      for (const down of [true, false]) button(touch.start, isLong(touch, event) ? RIGHT : LEFT, down);
    }
    abandon();
  });
  target.on(element, "pointercancel", abandon);
  // Else a tap would take the focus from the keys.
  target.on(element, "touchend", (event) => {
    const [finger] = event.changedTouches;
    if (isFinger && event.cancelable && finger && isOnScreen(surface, finger)) event.preventDefault();
  });
}
