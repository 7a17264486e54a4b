import { z } from "zod";
import { Failure } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, button, count, modifiers, pixel } from "../parameters.ts";

const at = { x: pixel, y: pixel };
const point = ({ x, y }: { x: number; y: number }): Point[] => [[x, y]];

export const click = defineTool({
  name: "click",
  description:
    "Click at x,y (screen pixels). Buttons: 1 left, 2 middle, 3 right. Prefer click_element for anything with a label.",
  input: {
    ...at,
    button,
    count,
    modifiers,
    ...acting,
  },
  points: point,
  run: (args, api) => api.pointer.click(args),
});

export const doubleClick = defineTool({
  name: "double_click",
  description: "Double-click at x,y.",
  implies: { count: 2 },
  input: { ...at, ...acting },
  points: point,
  run: (args, api) => api.pointer.doubleClick(args),
});

export const moveMouse = defineTool({
  name: "move_mouse",
  description: "Move the pointer to x,y, to hover.",
  input: { ...at, ...acting },
  points: point,
  run: (args, api) => api.pointer.move(args),
});

export const drag = defineTool({
  name: "drag",
  description:
    "Press at x1,y1, move in 1 to 100 steps, release at x2,y2. For sliders, canvases, sortable lists and drop zones.",
  input: { x1: pixel, y1: pixel, x2: pixel, y2: pixel, button, steps: z.int().default(10), ...acting },
  points: ({ x1, y1, x2, y2 }) => [
    [x1, y1],
    [x2, y2],
  ],
  run: (args, api) => api.pointer.drag(args),
});

export const scroll = defineTool({
  name: "scroll",
  description:
    "Turn the wheel by up to 100 notches, at the pointer or at x,y. Positive is UP and negative down, unless direction is given.",
  input: {
    amount: z.number().transform((amount) => Math.sign(amount) * Math.round(Math.abs(amount))),
    x: pixel.optional(),
    y: pixel.optional(),
    direction: z.enum(["up", "down", "left", "right"]).optional(),
    modifiers,
    ...acting,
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
  run: (args, api) => api.pointer.scroll(args),
});
