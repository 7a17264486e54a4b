// Finds controls in pixels with the small network that training/ makes.
import { area, type Box, type Frame, intersect } from "../../base/geometry.ts";
import { toGray } from "../image/gray.ts";
import { clipped, Grid, mapBox } from "../image/grid.ts";
import type { Model } from "../models/onnx.ts";
import type { Icon } from "../reading.ts";

/**
 * The network's outputs for each cell of 8 pixels, which the distances to the control's four sides follow. A parse
 * takes only its icons: on real apps, geometry finds more of the fields.
 */
const KINDS = ["icon", "button", "field", "checkbox", "checkbox checked", "radio", "radio checked"] as const;
const STRIDE = 8;
const LEAST_CHANCE = 0.5;
const SMALLEST_FRAME = 16;
/** Above 4K it would take seconds, and hundreds of megabytes. */
const MAX_PIXELS = 3840 * 2400;

/** Neighbouring cells tell of the same control, and the surest is believed. */
function distinct(cells: Icon[]): Icon[] {
  const taken = new Grid<Box>();
  return cells
    .sort((a, b) => b.confidence - a.confidence)
    .filter(({ box }) => {
      const shared = (other: Box) => area(intersect(other, box) ?? [0, 0, 0, 0]) / Math.min(area(other), area(box));
      if (taken.near(box).some((other) => shared(other) > 0.4)) return false;
      taken.add(box, box);
      return true;
    });
}

export async function detect(model: Model, frame: Frame, kind: (typeof KINDS)[number]): Promise<Icon[]> {
  const { width, height } = frame;
  if (Math.min(width, height) < SMALLEST_FRAME || width * height > MAX_PIXELS) return [];
  const { data, dims } = await model.run({ data: new Float32Array(toGray(frame).data), dims: [1, 1, height, width] });
  const [, , rows = 0, columns = 0] = dims;
  const output = (plane: number, at: number) => data[plane * rows * columns + at] ?? 0;
  const cells: Icon[] = [];
  for (let at = 0, plane = KINDS.indexOf(kind); at < rows * columns; at++) {
    const confidence = output(plane, at);
    if (confidence < LEAST_CHANCE || KINDS.some((_, other) => output(other, at) > confidence)) continue;
    const [left = 0, top = 0, right = 0, bottom = 0] = [0, 1, 2, 3].map((side) => output(KINDS.length + side, at));
    const [x, y] = [((at % columns) + 0.5) * STRIDE, (Math.floor(at / columns) + 0.5) * STRIDE];
    const box = clipped(mapBox([x - left, y - top, left + right, top + bottom], Math.round), frame);
    if (area(box) > 0) cells.push({ box, confidence });
  }
  return distinct(cells);
}
