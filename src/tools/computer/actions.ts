import { z } from "zod";
import type { Call } from "../../api/call.ts";
import { grab } from "../../api/capture.ts";
import { parseChords, parseModifiers } from "../../api/keys/chords.ts";
import { typable } from "../../api/keys/typable.ts";
import { QUIET_MS } from "../../api/observe.ts";
import { sleep } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import type { Box, Point } from "../../base/geometry.ts";
import { pixel, type Reply } from "../../pipeline/tool.ts";
import { WHEEL } from "../desktop/pointer.ts";
import { pictureOf, Space, scaled } from "./space.ts";

export const MAX_DURATION_S = 300;
const MAX_ZOOM = 4;
const SETTLE_LIMIT_MS = 1000;
const MAX_CHORDS = 1000;

const numbers = <List>(length: number) =>
  z
    .array(pixel)
    .length(length)
    .transform((list) => list as List);

export const PARAMETERS = {
  coordinate: numbers<Point>(2).optional().describe("[x, y]"),
  start_coordinate: numbers<Point>(2).optional(),
  text: z.string().optional().describe("The text, the keys, or modifiers to hold during a click, drag or scroll"),
  scroll_direction: z.enum(["up", "down", "left", "right"]).optional(),
  scroll_amount: pixel.pipe(z.number().min(1)).optional().describe("Wheel notches"),
  repeat: z.int().min(1).max(100).optional(),
  duration: z.number().min(0).optional().describe("Seconds"),
  region: numbers<Box>(4).optional().describe("[x0, y0, x1, y1]"),
};
export type Given = z.output<z.ZodObject<typeof PARAMETERS>>;
type Name = keyof Given;

export interface Action {
  needs: Name[];
  takes: Name[];
  /** Whether it sends input, and so waits for its turn. */
  acts: boolean;
  /** Checks the arguments, and returns what carries the action out. */
  plan(given: Given): (call: Call) => Promise<Reply>;
}

function action<Needed extends Name = never>(
  { needs = [], takes = [], acts = true }: { needs?: Needed[]; takes?: Name[]; acts?: boolean },
  plan: (given: Given & Required<Pick<Given, Needed>>) => (call: Call) => Promise<Reply>,
): Action {
  return { needs, takes, acts, plan: plan as Action["plan"] };
}

const spaceOf = async (call: Call) => new Space(await call.ask("size", {}));

/** A coordinate in screen pixels. Without one, where the pointer is. */
async function pointOf(call: Call, coordinate: Point | undefined): Promise<Point> {
  return coordinate ? (await spaceOf(call)).toScreen(coordinate) : (await call.ask("windows", {})).pointer;
}

const where = (coordinate: Point | undefined) => (coordinate ? `at ${coordinate}` : "at the pointer");
const millisecondsOf = (call: Call, duration: number) => call.clamp("duration", duration, 0, MAX_DURATION_S) * 1000;

const click = (button: number, count: number) =>
  action({ takes: ["coordinate", "text"] }, ({ coordinate, text = "" }) => {
    const modifiers = parseModifiers(text);
    return async (call) => {
      await call.ask("click", { point: await pointOf(call, coordinate), button, count, modifiers });
      return { detail: `clicked button ${button} ${where(coordinate)}${count > 1 ? ` ${count} times` : ""}` };
    };
  });

const leftButton = (down: boolean) =>
  action({ takes: ["coordinate"] }, ({ coordinate }) => async (call) => {
    await call.ask("leftButton", { point: await pointOf(call, coordinate), down });
    return { detail: `${down ? "pressed" : "released"} the left button ${where(coordinate)}` };
  });

/** Actions here have no `observe`, so it is the look after one that waits for the screen to settle. */
async function look(call: Call, region?: Box): Promise<Reply> {
  const space = await spaceOf(call);
  const box = region && space.boxOnScreen(region);
  const { stable } = await call.ask("still", { quietMs: QUIET_MS, timeoutMs: SETTLE_LIMIT_MS, threshold: 0 });
  const frame = await grab(call, box);
  const size = scaled(frame, box ? MAX_ZOOM : 1);
  const picture = await pictureOf(frame, size);
  const { width, height } = box ? space.size : size;
  return { width, height, region, image_size: [size.width, size.height], settled: stable, picture };
}

export const ACTIONS = {
  screenshot: action({ acts: false }, () => (call) => look(call)),
  zoom: action({ needs: ["region"], acts: false }, ({ region }) => {
    if (region[2] > region[0] && region[3] > region[1]) return (call) => look(call, region);
    throw new Failure("usage", `the region ${region} is empty`, "Give the top left corner, then the bottom right one.");
  }),
  left_click: click(1, 1),
  right_click: click(3, 1),
  middle_click: click(2, 1),
  double_click: click(1, 2),
  triple_click: click(1, 3),
  left_click_drag: action({ needs: ["coordinate"], takes: ["start_coordinate", "text"] }, (given) => {
    const modifiers = parseModifiers(given.text ?? "");
    return async (call) => {
      const [from, to] = [await pointOf(call, given.start_coordinate), await pointOf(call, given.coordinate)];
      await call.ask("drag", { from, to, button: 1, steps: 10, modifiers });
      return { detail: `dragged from ${given.start_coordinate ?? "the pointer"} to ${given.coordinate}` };
    };
  }),
  mouse_move: action({ needs: ["coordinate"] }, ({ coordinate }) => async (call) => {
    await call.ask("move", { point: await pointOf(call, coordinate) });
    return { detail: `moved to ${coordinate}` };
  }),
  left_mouse_down: leftButton(true),
  left_mouse_up: leftButton(false),
  cursor_position: action({ acts: false }, () => async (call) => {
    const [x, y] = (await spaceOf(call)).fromScreen(await pointOf(call, undefined));
    return { x, y, coordinate: [x, y] };
  }),
  scroll: action({ needs: ["scroll_direction", "scroll_amount"], takes: ["coordinate", "text"] }, (given) => {
    const modifiers = parseModifiers(given.text ?? "");
    return async (call) => {
      const notches = call.clamp("scroll_amount", given.scroll_amount, 1, 100);
      const point = await pointOf(call, given.coordinate);
      await call.ask("scroll", { point, button: WHEEL[given.scroll_direction], notches, modifiers });
      return { detail: `scrolled ${given.scroll_direction} by ${notches}` };
    };
  }),
  type: action({ needs: ["text"] }, (given) => {
    const text = typable.parse(given.text);
    return async (call) => {
      const { window } = await call.ask("type", { text });
      return { detail: `typed ${[...text].length} characters`, window };
    };
  }),
  key: action({ needs: ["text"], takes: ["repeat"] }, ({ text, repeat = 1 }) => {
    const { words, chords } = parseChords(text);
    if (chords.length * repeat > MAX_CHORDS)
      throw new Failure("usage", `there are more than ${MAX_CHORDS} chords`, "Press them in several calls.");
    return async (call) => {
      const { window } = await call.ask("press", { chords: Array.from({ length: repeat }, () => chords).flat() });
      return { detail: `pressed ${chords.length * repeat} chords`, keys: words, window };
    };
  }),
  hold_key: action({ needs: ["text", "duration"] }, ({ text, duration }) => {
    const { words, chords } = parseChords(text);
    if (chords.length > 1) throw new Failure("usage", "hold_key holds one chord", 'Join its keys with +, as in "w+d".');
    return async (call) => {
      const holdMs = millisecondsOf(call, duration);
      const { window } = await call.ask("press", { chords, holdMs });
      return { detail: `held ${words[0]} for ${holdMs / 1000} s`, keys: words, window };
    };
  }),
  wait: action({ needs: ["duration"], acts: false }, ({ duration }) => async (call) => {
    const ms = millisecondsOf(call, duration);
    await sleep(ms, call.signal);
    return { detail: `waited ${ms / 1000} s` };
  }),
};
