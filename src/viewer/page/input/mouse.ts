import type { Point } from "../../../base/geometry.ts";
import { focusKeys } from "./keyboard.ts";
import { modifiersOf } from "./keysyms.ts";
import { isOnScreen, pointOf, type Surface } from "./surface.ts";
import type { InputTarget } from "./target.ts";

const NOTCH_PX = 100;

/**
 * Down and across. Firefox counts a wheel in lines, for a page that asks for the unit first. How many make a notch depends
 * on the system, whereas the older `wheelDelta` is 120 for each.
 */
function deltasOf(event: WheelEvent & { wheelDeltaX?: number; wheelDeltaY?: number }): number[] {
  return event.deltaMode ? [-(event.wheelDeltaY ?? 0), -(event.wheelDeltaX ?? 0)] : [event.deltaY, event.deltaX];
}

/** Sends the clicks, drags and wheel that fall on a surface's screen. */
export function captureMouse(target: InputTarget, surface: Surface): void {
  const { element } = surface;
  const held = new Set<number>();
  const wheel = [0, 0];
  let last: Point = [0, 0];
  let pressedHere = false;

  function follow(event: MouseEvent): Point {
    last = pointOf(surface, event, target.size) ?? last;
    return last;
  }

  target.onReset(() => {
    held.clear();
    pressedHere = false;
  });
  target.on(element, "mousedown", (event) => {
    if (!isOnScreen(surface, event)) return;
    event.preventDefault();
    focusKeys(event);
    // The first half of this double click was on something else, which has since made way for the screen.
    if (event.button > 2 || (event.detail > 1 && !pressedHere)) return;
    pressedHere = true;
    const button = event.button + 1;
    held.add(button);
    target.send({ kind: "button", point: follow(event), button, down: true, modifiers: modifiersOf(event) });
  });
  target.on(window, "mouseup", (event) => {
    const button = event.button + 1;
    if (held.delete(button))
      target.send({ kind: "button", point: follow(event), button, down: false, modifiers: modifiersOf(event) });
  });
  target.on(window, "mousemove", (event) => {
    const over = event.target instanceof Node && element.contains(event.target) && isOnScreen(surface, event);
    if (held.size || over) target.send({ kind: "move", point: follow(event) });
  });
  target.on(window, "blur", () => {
    for (const button of held) target.send({ kind: "button", point: last, button, down: false, modifiers: [] });
    held.clear();
  });
  target.on(element, "contextmenu", (event) => event.preventDefault());
  target.on(element, "wheel", (event) => {
    if (!isOnScreen(surface, event)) return;
    event.preventDefault();
    for (const [axis, delta] of deltasOf(event).entries()) {
      // A wheel's notch is 100 or 120 pixels. A touchpad's small steps add up.
      const isNotched = delta !== 0 && delta % 120 === 0;
      const total = isNotched ? (delta / 120) * NOTCH_PX : (wheel[axis] ?? 0) + delta;
      const notches = Math.min(20, Math.floor(Math.abs(total) / NOTCH_PX));
      wheel[axis] = total % NOTCH_PX;
      const button = 4 + axis * 2 + Number(total > 0);
      if (notches) target.send({ kind: "wheel", point: follow(event), button, notches, modifiers: modifiersOf(event) });
    }
  });
}
