// The two learned detectors: PaddleOCR's for text on any background, and OmniParser's for controls.
import { area, type Box, type Frame, intersect, shareInside } from "../../base/geometry.ts";
import { grown, mapBox } from "../image/grid.ts";
import type { Icon } from "../reading.ts";
import { IMAGENET_BGR, imageTensor, roundUp, UNIT_RGB } from "./image-tensor.ts";
import type { Model, Tensor } from "./onnx.ts";

/** Both networks halve their input five times. */
const SIDE_STEP = 32;
const LEAST_TEXT_SCORE = { pixel: 0.3, line: 0.6 };
const LEAST_ICON_SCORE = 0.01;
const MAX_ICONS = 600;

function scaled(frame: Frame, zoom: number): { size: [number, number]; canvas: [number, number] } {
  const size: [number, number] = [Math.ceil(frame.width * zoom), Math.ceil(frame.height * zoom)];
  return { size, canvas: [roundUp(size[0], SIDE_STEP), roundUp(size[1], SIDE_STEP)] };
}

const inFrame = (box: Box, zoom: number, { width, height }: Frame): Box | undefined =>
  intersect(
    mapBox(box, (value) => Math.round(value / zoom)),
    [0, 0, width, height],
  );

/** The model marks the shrunken core of each line. This finds the cores, and grows them back. */
function textBoxes({ data, dims }: Tensor<Float32Array>): Box[] {
  const width = dims[3] ?? 0;
  const seen = new Uint8Array(data.length);
  const boxes: Box[] = [];
  for (let seed = 0; seed < data.length; seed++) {
    if (seen[seed] || (data[seed] ?? 0) < LEAST_TEXT_SCORE.pixel) continue;
    const members = [seed];
    let [left, right, last, scores] = [width, 0, seed, 0];
    seen[seed] = 1;
    for (const at of members) {
      const x = at % width;
      [left, right, last] = [Math.min(left, x), Math.max(right, x), Math.max(last, at)];
      scores += data[at] ?? 0;
      for (const near of [at - width, at + width, x ? at - 1 : at, x < width - 1 ? at + 1 : at]) {
        if (seen[near] !== 0 || (data[near] ?? 0) < LEAST_TEXT_SCORE.pixel) continue;
        seen[near] = 1;
        members.push(near);
      }
    }
    const top = Math.floor(seed / width);
    const core: Box = [left, top, right - left + 1, Math.floor(last / width) - top + 1];
    if (core[3] < 3 || scores / members.length < LEAST_TEXT_SCORE.line) continue;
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

/** YOLO's output is five rows: centre x, centre y, width, height and score. Of boxes that overlap, the best stays. */
export function iconBoxes({ data, dims }: Tensor<Float32Array>): Icon[] {
  const count = dims[2] ?? 0;
  const candidates: Icon[] = [];
  for (let at = 0; at < count; at++) {
    const confidence = data[4 * count + at] ?? 0;
    if (!(confidence >= LEAST_ICON_SCORE)) continue;
    const [x, y, width, height] = mapBox([0, 1, 2, 3], (row) => data[row * count + at] ?? 0);
    candidates.push({ box: [x - width / 2, y - height / 2, width, height], confidence });
  }
  const kept: Icon[] = [];
  for (const icon of candidates.sort((a, b) => b.confidence - a.confidence)) {
    const overlaps = ({ box }: Icon) => Math.max(shareInside(box, icon.box), shareInside(icon.box, box)) > 0.7;
    if (!kept.some(overlaps) && kept.push(icon) === MAX_ICONS) break;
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
