import { z } from "zod";
import { parseModifiers } from "../../api/keys/chords.ts";
import { Failure } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { button, defineTool, pixel } from "../../pipeline/tool.ts";

export const WHEEL = { up: 4, down: 5, left: 6, right: 7 };
const at = { x: pixel, y: pixel };
const point = ({ x, y }: { x: number; y: number }): Point[] => [[x, y]];

export const click = defineTool({
  name: "click",
  description:
    "Click at x,y (screen pixels). Buttons: 1 left, 2 middle, 3 right. Prefer click_element for anything with a label.",
  kind: "act",
  input: {
    ...at,
    button,
    count: z.int().min(1).max(10).default(1),
    modifiers: z.string().default("").describe("ctrl+shift").transform(parseModifiers),
  },
  points: point,
  async run({ x, y, button, count, modifiers }, call) {
    await call.ask("click", { point: [x, y], button, count, modifiers });
    return { detail: `clicked button ${button} at ${x},${y}${count > 1 ? ` ${count} times` : ""}` };
  },
});

export const doubleClick = defineTool({
  name: "double_click",
  description: "Double-click at x,y.",
  kind: "act",
  input: at,
  points: point,
  async run({ x, y }, call) {
    await call.ask("click", { point: [x, y], button: 1, count: 2, modifiers: [] });
    return { detail: `double-clicked at ${x},${y}` };
  },
});

export const moveMouse = defineTool({
  name: "move_mouse",
  description: "Move the pointer to x,y, to hover.",
  kind: "act",
  input: at,
  points: point,
  async run({ x, y }, call) {
    await call.ask("move", { point: [x, y] });
    return { detail: `moved to ${x},${y}` };
  },
});

export const drag = defineTool({
  name: "drag",
  description:
    "Press at x1,y1, move in 1 to 100 steps, release at x2,y2. For sliders, canvases, sortable lists and drop zones.",
  kind: "act",
  input: { x1: pixel, y1: pixel, x2: pixel, y2: pixel, button, steps: z.int().default(10) },
  points: ({ x1, y1, x2, y2 }) => [
    [x1, y1],
    [x2, y2],
  ],
  async run({ x1, y1, x2, y2, button, steps: asked }, call) {
    const steps = call.clamp("steps", asked, 1, 100);
    await call.ask("drag", { from: [x1, y1], to: [x2, y2], button, steps });
    return { detail: `dragged from ${x1},${y1} to ${x2},${y2}`, steps, ...(steps !== asked && { clamped: true }) };
  },
});

export const scroll = defineTool({
  name: "scroll",
  description:
    "Turn the wheel by up to 100 notches, at the pointer or at x,y. Positive is UP and negative down, unless direction is given.",
  kind: "act",
  input: {
    amount: z.number().transform((amount) => Math.sign(amount) * Math.round(Math.abs(amount))),
    x: pixel.optional(),
    y: pixel.optional(),
    direction: z.enum(["up", "down", "left", "right"]).optional(),
  },
  check({ amount, x, y }) {
    if (amount === 0)
      throw new Failure(
        "usage",
        "`amount` comes to 0 notches",
        "Give a positive number for up, or a negative one for down.",
      );
    if ((x === undefined) !== (y === undefined))
      throw new Failure("usage", "only one of `x` and `y` is given", "Give both, or neither.");
  },
  points: ({ x, y }) => (x === undefined || y === undefined ? [] : [[x, y]]),
  async run({ amount, x, y, direction = amount > 0 ? "up" : "down" }, call) {
    const notches = call.clamp("amount", Math.abs(amount), 1, 100);
    await call.ask("scroll", {
      point: x === undefined || y === undefined ? undefined : [x, y],
      button: WHEEL[direction],
      notches,
    });
    return {
      detail: `scrolled ${direction} by ${notches}`,
      amount: Math.sign(amount) * notches,
      clamped: notches !== Math.abs(amount),
    };
  },
});
