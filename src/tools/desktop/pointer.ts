import { z } from "zod";
import type { End } from "../../api/desktop/pointer.ts";
import { parsePath } from "../../api/screen/region.ts";
import { Failure } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { defineTool } from "../../pipeline/tool.ts";
import { acting, button, byLabel, count, idOrText, label, modifiers, pixel } from "../parameters.ts";
import { requireOne } from "./elements.ts";

function pointAt(x: number | undefined, y: number | undefined, names: string): Point | undefined {
  if ((x === undefined) !== (y === undefined))
    throw new Failure("usage", `only one of ${names} is given`, "Give both, or neither.");
  return x === undefined || y === undefined ? undefined : [x, y];
}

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
  description: "Hover at x,y, or over an element by id or label (text).",
  input: { x: pixel.optional(), y: pixel.optional(), id: z.int().optional(), text: label, ...byLabel, ...acting },
  positionals: ["x", "y"],
  check(args) {
    const { x, y, id, text, within, exact, nth } = args;
    const hasPoint = pointAt(x, y, "`x` and `y`") !== undefined;
    if (hasPoint === (id !== undefined || Boolean(text || within || exact || nth)))
      throw new Failure("usage", "give either `x` and `y`, or an element", "Name an element with `id` or `text`.");
    if (!hasPoint) requireOne(args, "text");
  },
  points: ({ x, y }) => (x === undefined || y === undefined ? [] : [[x, y]]),
  run: (args, api) => api.pointer.move(args),
});

type Route = Partial<Record<"x1" | "y1" | "x2" | "y2", number> & Record<"from" | "to", string | number>> & {
  path: Point[];
};

/** An end that is not given otherwise is taken from `path`, and the rest of that lies between the two. */
function routeOf({ x1, y1, x2, y2, from, to, path }: Route): { ends: [End, End]; via: Point[] } {
  const [start, end] = [pointAt(x1, y1, "`x1` and `y1`"), pointAt(x2, y2, "`x2` and `y2`")];
  if ((start && from !== undefined) || (end && to !== undefined))
    throw new Failure("usage", "an end of the drag is given both as a point and as an element", "Leave one out.");
  const via = [...path];
  const [first, last] = [start ?? from ?? via.shift(), end ?? to ?? via.pop()];
  if (first !== undefined && last !== undefined) return { ends: [first, last], via };
  throw new Failure("usage", "the drag needs two ends", "Give x1,y1 or `from`, and x2,y2 or `to`; or a `path`.");
}

export const drag = defineTool({
  name: "drag",
  description:
    "Drag from x1,y1 or an element (from: label or id:N) to x2,y2 or one (to), in 1 to 100 steps. path is points on the way, or the whole way.",
  input: {
    x1: pixel.optional(),
    y1: pixel.optional(),
    x2: pixel.optional(),
    y2: pixel.optional(),
    from: idOrText,
    to: idOrText,
    path: z.string().default("").describe("x,y x,y …").transform(parsePath),
    button,
    modifiers,
    steps: z.int().default(10),
    timeout_ms: byLabel.timeout_ms,
    ...acting,
  },
  positionals: ["x1", "y1", "x2", "y2"],
  check: (args) => void routeOf(args),
  points(args) {
    const { ends, via } = routeOf(args);
    return [...ends.filter((end) => Array.isArray(end)), ...via];
  },
  run: (args, api) => api.pointer.drag({ ...args, ...routeOf(args) }),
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
    pointAt(x, y, "`x` and `y`");
  },
  points: ({ x, y }) => (x === undefined || y === undefined ? [] : [[x, y]]),
  run: (args, api) => api.pointer.scroll(args),
});
