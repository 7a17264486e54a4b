import { z } from "zod";
import { ACTIONS, MAX_DURATION_S } from "../api/computer/actions.ts";
import { checkComputerRequest } from "../api/computer/computer.ts";
import { LONGEST_SIDE } from "../api/computer/space.ts";
import type { Box, Point } from "../base/geometry.ts";
import { defineTool } from "../pipeline/tool.ts";
import { instance, pixel } from "./parameters.ts";

// Lists of a fixed length, since some clients refuse a schema with a tuple.
const point = z
  .array(pixel)
  .length(2)
  .transform(([x = 0, y = 0]): Point => [x, y]);
const corners = z
  .array(pixel)
  .length(4)
  .transform(([left = 0, top = 0, right = 0, bottom = 0]): Box => [left, top, right, bottom]);

export const computer = defineTool({
  name: "computer",
  description: `Use the mouse and keyboard of a private display, and see it. Start an app with launch_app first. Screenshots are scaled to a longest side of ${LONGEST_SIDE}, and coordinates are in their pixels, also after a zoom; window_info is in screen pixels. Without a coordinate, clicks and scrolls happen at the pointer. Keys are as in "Return" or "ctrl+s".`,
  input: {
    action: z.enum(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]),
    coordinate: point.optional().describe("[x, y]"),
    start_coordinate: point.optional(),
    text: z.string().optional().describe("The text, the keys, or modifiers to hold during a click, drag or scroll"),
    key: z.string().optional().describe("Modifiers to hold, as in text"),
    scroll_direction: z.enum(["up", "down", "left", "right"]).optional(),
    scroll_amount: pixel.pipe(z.number().min(1)).optional().describe("Wheel notches"),
    repeat: z.int().min(1).max(100).optional(),
    duration: z.number().min(0).optional().describe("Seconds"),
    region: corners.optional().describe("[x0, y0, x1, y1]"),
    instance,
  },
  check: checkComputerRequest,
  waitsMs: ({ action, duration = 0 }) =>
    ACTIONS[action].needs.includes("duration") ? Math.min(duration, MAX_DURATION_S) * 1000 : 0,
  run: (args, api) => api.computer.run(args),
});
