import { sleep } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import type { Box, Point } from "../../base/geometry.ts";
import { SETTLE } from "../../perception/settle.ts";
import type { Action } from "../action.ts";
import type { Call } from "../call.ts";
import { WHEEL } from "../desktop/pointer.ts";
import { parseChords, parseModifiers } from "../keys/chords.ts";
import { requireTypable } from "../keys/typable.ts";
import { frameOf, type Picture } from "../screen/capture.ts";
import { pictureOf, Space, scaled } from "./space.ts";

export const MAX_DURATION_S = 300;
const MAX_ZOOM = 4;
const MAX_CHORDS = 1000;

export interface Given {
  coordinate?: Point;
  start_coordinate?: Point;
  text?: string;
  key?: string;
  scroll_direction?: keyof typeof WHEEL;
  scroll_amount?: number;
  repeat?: number;
  /** In seconds. */
  duration?: number;
  /** Two corners. */
  region?: Box;
}
type Name = keyof Given;

/** Each action gives some of these. */
export type Reply = {
  detail?: string;
  window?: string | null;
  keys?: string[];
  x?: number;
  y?: number;
  coordinate?: Point;
  width?: number;
  height?: number;
  region?: Box;
  image_size?: number[];
  settled?: boolean;
  picture?: Picture;
};

/** Only `act` sends input, and so waits for its turn. */
type Work = { look(call: Call): Promise<Reply> } | { act(call: Call, action: Action): Promise<Reply> };

interface Verb {
  needs: Name[];
  takes: Name[];
  /** Checks the arguments, and returns what carries the action out. Those in `needs` must be there. */
  plan(given: Given): Work;
}

function verb<Needed extends Name = never>(
  { needs = [], takes = [] }: { needs?: Needed[]; takes?: Name[] },
  plan: (given: Given & Required<Pick<Given, Needed>>) => Work,
): Verb {
  return { needs, takes, plan };
}

/** Versions of the tool name the keys to hold in one or the other. */
const MODIFIERS: Name[] = ["text", "key"];
const modifiersOf = ({ text = "", key = "" }: Given) => [...new Set([...parseModifiers(text), ...parseModifiers(key)])];

const spaceOf = async (call: Call) => new Space(await call.ask("size", {}));

/** A coordinate in screen pixels. Without one, where the pointer is. */
async function pointOf(call: Call, coordinate: Point | undefined): Promise<Point> {
  return coordinate ? (await spaceOf(call)).toScreen(coordinate) : (await call.ask("windows", {})).pointer;
}

const where = (coordinate: Point | undefined) => (coordinate ? `at ${coordinate}` : "at the pointer");
const millisecondsOf = (call: Call, duration: number) => call.clamp("duration", duration, 0, MAX_DURATION_S) * 1000;

const click = (button: number, count: number) =>
  verb({ takes: ["coordinate", ...MODIFIERS] }, (given) => {
    const modifiers = modifiersOf(given);
    return {
      async act(call, action) {
        await action.perform("click", { point: await pointOf(call, given.coordinate), button, count, modifiers });
        return { detail: `clicked button ${button} ${where(given.coordinate)}${count > 1 ? ` ${count} times` : ""}` };
      },
    };
  });

const leftButton = (down: boolean) =>
  verb({ takes: ["coordinate"] }, ({ coordinate }) => ({
    async act(call, action) {
      await action.perform("leftButton", { point: await pointOf(call, coordinate), down });
      return { detail: `${down ? "pressed" : "released"} the left button ${where(coordinate)}` };
    },
  }));

async function screenshot(call: Call, region?: Box): Promise<Reply> {
  const space = await spaceOf(call);
  const box = region && space.boxOnScreen(region);
  const { stable } = await call.ask("settle", SETTLE.beforeScreenshot);
  const frame = frameOf(await call.ask("capture", { region: box }));
  const size = scaled(frame, box ? MAX_ZOOM : 1);
  const picture = await pictureOf(frame, size);
  const { width, height } = box ? space.size : size;
  return { width, height, region, image_size: [size.width, size.height], settled: stable, picture };
}

export const ACTIONS = {
  screenshot: verb({}, () => ({ look: (call) => screenshot(call) })),
  zoom: verb({ needs: ["region"] }, ({ region }) => {
    if (region[2] > region[0] && region[3] > region[1]) return { look: (call) => screenshot(call, region) };
    throw new Failure("usage", `the region ${region} is empty`, "Give the top left corner, then the bottom right one.");
  }),
  left_click: click(1, 1),
  right_click: click(3, 1),
  middle_click: click(2, 1),
  double_click: click(1, 2),
  triple_click: click(1, 3),
  left_click_drag: verb({ needs: ["coordinate"], takes: ["start_coordinate", ...MODIFIERS] }, (given) => {
    const modifiers = modifiersOf(given);
    return {
      async act(call, action) {
        const [from, to] = [await pointOf(call, given.start_coordinate), await pointOf(call, given.coordinate)];
        await action.perform("drag", { from, to, button: 1, steps: 10, modifiers });
        return { detail: `dragged from ${given.start_coordinate ?? "the pointer"} to ${given.coordinate}` };
      },
    };
  }),
  mouse_move: verb({ needs: ["coordinate"] }, ({ coordinate }) => ({
    async act(call, action) {
      await action.perform("move", { point: await pointOf(call, coordinate) });
      return { detail: `moved to ${coordinate}` };
    },
  })),
  left_mouse_down: leftButton(true),
  left_mouse_up: leftButton(false),
  cursor_position: verb({}, () => ({
    async look(call) {
      const [x, y] = (await spaceOf(call)).fromScreen(await pointOf(call, undefined));
      return { x, y, coordinate: [x, y] };
    },
  })),
  scroll: verb({ needs: ["scroll_direction", "scroll_amount"], takes: ["coordinate", ...MODIFIERS] }, (given) => {
    const modifiers = modifiersOf(given);
    return {
      async act(call, action) {
        const notches = call.clamp("scroll_amount", given.scroll_amount, 1, 100);
        const point = await pointOf(call, given.coordinate);
        await action.perform("scroll", { point, button: WHEEL[given.scroll_direction], notches, modifiers });
        return { detail: `scrolled ${given.scroll_direction} by ${notches}` };
      },
    };
  }),
  type: verb({ needs: ["text"] }, (given) => {
    const text = requireTypable(given.text);
    return {
      async act(_, action) {
        const { window } = await action.perform("type", { text });
        return { detail: `typed ${[...text].length} characters`, window };
      },
    };
  }),
  key: verb({ needs: ["text"], takes: ["repeat"] }, ({ text, repeat = 1 }) => {
    const { words, chords } = parseChords(text);
    if (chords.length * repeat > MAX_CHORDS)
      throw new Failure("usage", `there are more than ${MAX_CHORDS} chords`, "Press them in several calls.");
    return {
      async act(_, action) {
        const { window } = await action.perform("press", {
          chords: Array.from({ length: repeat }, () => chords).flat(),
        });
        return { detail: `pressed ${chords.length * repeat} chords`, keys: words, window };
      },
    };
  }),
  hold_key: verb({ needs: ["text", "duration"] }, ({ text, duration }) => {
    const { words, chords } = parseChords(text);
    if (chords.length > 1) throw new Failure("usage", "hold_key holds one chord", 'Join its keys with +, as in "w+d".');
    return {
      async act(call, action) {
        const holdMs = millisecondsOf(call, duration);
        const { window } = await action.perform("press", { chords, holdMs });
        return { detail: `held ${words[0]} for ${holdMs / 1000} s`, keys: words, window };
      },
    };
  }),
  wait: verb({ needs: ["duration"] }, ({ duration }) => ({
    async look(call) {
      const ms = millisecondsOf(call, duration);
      await sleep(ms, call.signal);
      return { detail: `waited ${ms / 1000} s` };
    },
  })),
};
