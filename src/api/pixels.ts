import { type Box, intersect, union } from "../base/geometry.ts";
import type { Reading } from "../perception/merge.ts";
import type { PixelRead } from "../vision/read.ts";
import type { Call } from "./call.ts";
import { grab } from "./capture.ts";

/** Reads text and icons in some parts of the screen, or in all of it. Pixels that have not changed are not even fetched. */
export async function readPixels(call: Call, reading: Reading, parts?: Box[]): Promise<PixelRead> {
  const told = await call.told();
  const { width, height, version } = await call.ask("version", { boxes: parts });
  const screen: Box = [0, 0, width, height];
  const areas = (parts ?? [screen]).map((box) => intersect(box, screen)).filter((box) => box !== undefined);
  const key = JSON.stringify([version, areas, reading]);
  if (told.pixels?.key === key) return { ...told.pixels.read, queued_ms: 0, parse_ms: 0, load_seconds: 0 };
  const bounds = areas.reduce(union, areas[0] ?? [0, 0, 1, 1]);
  const shift = ([x, y, ...size]: Box, sign: number): Box => [x + sign * bounds[0], y + sign * bounds[1], ...size];
  const options = { ...reading, areas: areas.map((box) => shift(box, -1)) };
  const found = await call.session.pixels.read(await grab(call, bounds), options, call.signal);
  const read = { ...found, elements: found.elements.map((element) => ({ ...element, box: shift(element.box, 1) })) };
  // A reading that is not finished comes with a warning.
  told.pixels = read.warnings.length ? undefined : { key, read };
  return read;
}
