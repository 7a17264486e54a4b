import type { Chord } from "../../protocol/desktop.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";

/** X reports the wheel as these buttons. */
export const WHEEL = { up: 4, down: 5, left: 6, right: 7 };

type At = { x: number; y: number } & ObserveOptions;
type Path = { x1: number; y1: number; x2: number; y2: number; button: number; steps: number } & ObserveOptions;
type Turn = { amount: number; direction?: keyof typeof WHEEL; modifiers: Chord } & Partial<At>;

/** The pointer, at points in screen pixels. */
export class Pointer {
  constructor(private readonly call: Call) {}

  click({ x, y, button, count, modifiers, ...after }: At & { button: number; count: number; modifiers: Chord }) {
    return Action.run(this.call, after, async (action) => {
      await action.perform("click", { point: [x, y], button, count, modifiers });
      return { detail: `clicked button ${button} at ${x},${y}${count > 1 ? ` ${count} times` : ""}` };
    });
  }

  doubleClick({ x, y, ...after }: At) {
    return Action.run(this.call, after, async (action) => {
      await action.perform("click", { point: [x, y], button: 1, count: 2, modifiers: [] });
      return { detail: `double-clicked at ${x},${y}` };
    });
  }

  move({ x, y, ...after }: At) {
    return Action.run(this.call, after, async (action) => {
      await action.perform("move", { point: [x, y] });
      return { detail: `moved to ${x},${y}` };
    });
  }

  drag({ x1, y1, x2, y2, button, steps: asked, ...after }: Path) {
    const steps = this.call.clamp("steps", asked, 1, 100);
    return Action.run(this.call, after, async (action) => {
      await action.perform("drag", { from: [x1, y1], to: [x2, y2], button, steps });
      return { detail: `dragged from ${x1},${y1} to ${x2},${y2}`, steps, ...(steps !== asked && { clamped: true }) };
    });
  }

  scroll({ amount, x, y, modifiers, direction = amount > 0 ? "up" : "down", ...after }: Turn) {
    const notches = this.call.clamp("amount", Math.abs(amount), 1, 100);
    return Action.run(this.call, after, async (action) => {
      await action.perform("scroll", {
        point: x === undefined || y === undefined ? undefined : [x, y],
        button: WHEEL[direction],
        notches,
        modifiers,
      });
      return {
        detail: `scrolled ${direction} by ${notches}`,
        amount: Math.sign(amount) * notches,
        clamped: notches !== Math.abs(amount),
      };
    });
  }
}
