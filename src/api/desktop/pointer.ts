import type { Point } from "../../base/geometry.ts";
import { isPixelKey } from "../../perception/merge.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import type { ObserveOptions } from "../screen/observation.ts";
import { forGuest, type Target, type Wanted, withTargets } from "./targets.ts";

/** X reports the wheel as these buttons. */
export const WHEEL = { up: 4, down: 5, left: 6, right: 7 };

type At = { x: number; y: number } & ObserveOptions;
/** An end of a drag: a point, an element's id, or its label. */
export type End = Point | number | string;
type Drag = { ends: [End, End]; via: Point[]; button: number; steps: number; modifiers: Chord; timeout_ms?: number };
type Turn = { amount: number; direction?: keyof typeof WHEEL; modifiers: Chord } & Partial<At>;

/** The guest finds an element again by its key. One that only pixels show has just been read, and is at its point. */
const placeOf = (target: Target) => (target.center && isPixelKey(target.key) ? target.center : forGuest(target));

function endOf(end: End, target: Target | undefined) {
  if (Array.isArray(end)) return end;
  if (!target) throw new Error("an end of the drag was not looked for");
  return placeOf(target);
}

const describe = (end: End, target: Target | undefined, point: Point) =>
  Array.isArray(end) ? `${point}` : `${target?.name} at ${point}`;

/** The pointer, at elements or at points in screen pixels. */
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

  /** To an element, or else to a point. */
  move(options: Partial<At> & Wanted) {
    const { call } = this;
    const { x, y } = options;
    return Action.run(call, options, async (action) => {
      if (x !== undefined && y !== undefined) {
        await action.perform("move", { point: [x, y] });
        return { detail: `moved to ${x},${y}` };
      }
      return withTargets(call, action, [options], async ([element]) => {
        const { id, type, match } = element;
        const place = placeOf(element);
        const { center, label = element.shown } = Array.isArray(place)
          ? await action.perform("move", { point: place }).then(() => ({ center: place, label: undefined }))
          : await action.perform("hoverElement", place);
        call.target = { id, type, label };
        return { detail: `moved to ${type} ${id}`, element: id, center, label, match };
      });
    });
  }

  drag({ ends, via, button, steps: asked, modifiers, timeout_ms, ...after }: Drag & ObserveOptions) {
    const { call } = this;
    const steps = call.clamp("steps", asked, 1, 100);
    const wanted = ends.flatMap((end): Wanted[] =>
      Array.isArray(end) ? [] : [typeof end === "number" ? { id: end } : { text: end, timeout_ms }],
    );
    return Action.run(call, after, (action) =>
      withTargets(call, action, wanted, async (targets) => {
        const [first, last] = [targets[0], targets.at(-1)];
        const { from, to } = await action.perform("drag", {
          from: endOf(ends[0], first),
          to: endOf(ends[1], last),
          via,
          button,
          steps,
          modifiers,
        });
        return {
          detail: `dragged from ${describe(ends[0], first, from)} to ${describe(ends[1], last, to)}`,
          steps,
          ...(steps !== asked && { clamped: true }),
          match: first?.match ?? last?.match,
        };
      }),
    );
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
