// The two learned detectors: PaddleOCR's for text on any background, and OmniParser's for controls.
import { area, type Box, type Frame, intersect, shareInside } from "../../base/geometry.ts";
import { grown } from "../grid.ts";
import type { Icon } from "../reading.ts";
import { IMAGENET_BGR, imageTensor, roundUp, UNIT_RGB } from "./image-tensor.ts";
import type { Model, Tensor } from "./onnx.ts";

/** Both networks halve their input five times. */
const SIDE_STEP = 32;
const TEXT_ODDS = { pixel: 0.3, line: 0.6 };
const LEAST_ICON_ODDS = 0.01;
const MOST_ICONS = 600;

function scaled(frame: Frame, zoom: number): { size: [number, number]; canvas: [number, number] } {
  const size: [number, number] = [Math.ceil(frame.width * zoom), Math.ceil(frame.height * zoom)];
  return { size, canvas: [roundUp(size[0], SIDE_STEP), roundUp(size[1], SIDE_STEP)] };
}

const inFrame = (box: Box, zoom: number, { width, height }: Frame): Box | undefined =>
  intersect(box.map((value) => Math.round(value / zoom)) as Box, [0, 0, width, height]);

/** The model marks the shrunken core of each line. This finds the cores, and grows them back. */
function textBoxes({ data, dims }: Tensor<Float32Array>): Box[] {
  const width = dims[3] as number;
  const seen = new Uint8Array(data.length);
  const boxes: Box[] = [];
  for (let seed = 0; seed < data.length; seed++) {
    if (seen[seed] || (data[seed] as number) < TEXT_ODDS.pixel) continue;
    const members = [seed];
    let [left, right, last, odds] = [width, 0, seed, 0];
    seen[seed] = 1;
    for (const at of members) {
      const x = at % width;
      [left, right, last] = [Math.min(left, x), Math.max(right, x), Math.max(last, at)];
      odds += data[at] as number;
      for (const near of [at - width, at + width, x ? at - 1 : at, x < width - 1 ? at + 1 : at]) {
        if (seen[near] !== 0 || (data[near] as number) < TEXT_ODDS.pixel) continue;
        seen[near] = 1;
        members.push(near);
      }
    }
    const top = Math.floor(seed / width);
    const core: Box = [left, top, right - left + 1, Math.floor(last / width) - top + 1];
    if (core[3] < 3 || odds / members.length < TEXT_ODDS.line) continue;
    boxes.push(grown(core, (1.4 * area(core)) / (2 * (core[2] + core[3]))));
  }
  return boxes;
}

export async function detectText(model: Model, frame: Frame, zoom: number): Promise<{ box: Box }[]> {
  const { size, canvas } = scaled(frame, zoom);
  const boxes = textBoxes(await model.run(imageTensor(frame, IMAGENET_BGR, size, canvas)));
  return boxes.flatMap((found) => {
    const box = inFrame(found, zoom, frame);
    return box ? [{ box }] : [];
  });
}

/** YOLO's output is five rows: centre x, centre y, width, height and odds. Of boxes that overlap, the likeliest stays. */
export function iconBoxes({ data, dims }: Tensor<Float32Array>): Icon[] {
  const count = dims[2] as number;
  const candidates: Icon[] = [];
  for (let at = 0; at < count; at++) {
    const confidence = data[4 * count + at] as number;
    if (!(confidence >= LEAST_ICON_ODDS)) continue;
    const [x, y, width, height] = [0, 1, 2, 3].map((row) => data[row * count + at]) as Box;
    candidates.push({ box: [x - width / 2, y - height / 2, width, height], confidence });
  }
  const kept: Icon[] = [];
  for (const icon of candidates.sort((a, b) => b.confidence - a.confidence)) {
    const overlaps = ({ box }: Icon) => Math.max(shareInside(box, icon.box), shareInside(icon.box, box)) > 0.7;
    if (!kept.some(overlaps) && kept.push(icon) === MOST_ICONS) break;
  }
  return kept;
}

export async function detectIcons(model: Model, frame: Frame, wanted: number): Promise<Icon[]> {
  const [, , height, width] = model.shape;
  const fixed = typeof width === "number" && typeof height === "number";
  const zoom = fixed ? Math.min(wanted, width / frame.width, height / frame.height) : wanted;
  const { size, canvas } = scaled(frame, zoom);
  const icons = iconBoxes(await model.run(imageTensor(frame, UNIT_RGB, size, fixed ? [width, height] : canvas)));
  return icons.flatMap((icon) => {
    const box = inFrame(icon.box, zoom, frame);
    return box ? [{ ...icon, box }] : [];
  });
}
