import type { Point } from "../../../base/geometry.ts";
import { byId } from "../dom.ts";
import { modifiersOf } from "./keysyms.ts";
import { isOnScreen, pointOf, type Surface } from "./surface.ts";
import type { InputTarget } from "./target.ts";

const NOTCH_PX = 100;

/** Sends the clicks, drags and wheel that fall on a surface's screen. */
export function captureMouse(target: InputTarget, surface: Surface): void {
  const { element } = surface;
  const held = new Set<number>();
  const wheel = [0, 0];
  let last: Point = [0, 0];

  function follow(event: MouseEvent): Point {
    last = pointOf(surface, event, target.size) ?? last;
    return last;
  }

  target.onReset(() => held.clear());
  target.on(element, "mousedown", (event) => {
    if (!isOnScreen(surface, event)) return;
    event.preventDefault();
    byId("keys").focus();
    if (event.button > 2) return;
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
    for (const [axis, delta] of [event.deltaY, event.deltaX].entries()) {
      const total = (wheel[axis] ?? 0) + delta * (event.deltaMode ? NOTCH_PX / 3 : 1);
      const notches = Math.min(20, Math.floor(Math.abs(total) / NOTCH_PX));
      wheel[axis] = total % NOTCH_PX;
      const button = 4 + axis * 2 + Number(total > 0);
      if (notches) target.send({ kind: "wheel", point: follow(event), button, notches, modifiers: modifiersOf(event) });
    }
  });
}
