import type { Box, Frame } from "../base/geometry.ts";

/** One byte a pixel, rows from the top. */
export interface Plane {
  width: number;
  height: number;
  data: Uint8Array;
}

export function brightness({ width, height, data }: Frame): Plane {
  const gray = new Uint8Array(width * height);
  for (let to = 0, at = 0; to < gray.length; to++, at += 4) {
    gray[to] = ((data[at] as number) * 29 + (data[at + 1] as number) * 150 + (data[at + 2] as number) * 77) >> 8;
  }
  return { width, height, data: gray };
}

/** A copy of the pixels in `box`, which must lie inside the plane. */
export function cut(plane: Plane, [x, y, width, height]: Box): Plane {
  const data = new Uint8Array(width * height);
  for (let row = 0; row < height; row++) {
    const start = (y + row) * plane.width + x;
    for (let column = 0; column < width; column++) data[row * width + column] = plane.data[start + column] as number;
  }
  return { width, height, data };
}

export function padded(plane: Plane, across: number, down: number, value: number): Plane {
  const [width, height] = [plane.width + 2 * across, plane.height + 2 * down];
  const data = new Uint8Array(width * height).fill(value);
  for (let row = 0; row < plane.height; row++) {
    data.set(plane.data.subarray(row * plane.width, (row + 1) * plane.width), (row + down) * width + across);
  }
  return { width, height, data };
}

const catmullRom = (t: number): number =>
  t < 1 ? (1.5 * t - 2.5) * t * t + 1 : t < 2 ? ((2.5 - 0.5 * t) * t - 4) * t + 2 : 0;

/** Resamples each row to `length` pixels and writes it as a column, so that two passes resize an image. */
function resampleRows({ width, height, data }: Plane, length: number): Plane {
  const out = new Uint8ClampedArray(length * height);
  const step = width / length;
  const spread = Math.max(1, step);
  const weights = new Float32Array(Math.ceil(4 * spread) + 2);
  for (let to = 0; to < length; to++) {
    const middle = (to + 0.5) * step - 0.5;
    const first = Math.max(0, Math.ceil(middle - 2 * spread));
    const taps = Math.min(width - 1, Math.floor(middle + 2 * spread)) - first + 1;
    let total = 0;
    for (let tap = 0; tap < taps; tap++) {
      weights[tap] = catmullRom(Math.abs(first + tap - middle) / spread);
      total += weights[tap] as number;
    }
    for (let row = 0, at = first; row < height; row++, at += width) {
      let sum = 0;
      for (let tap = 0; tap < taps; tap++) sum += (data[at + tap] as number) * (weights[tap] as number);
      out[to * height + row] = sum / total;
    }
  }
  return { width: height, height: length, data: new Uint8Array(out.buffer) };
}

/** Bicubic. A screen has hundreds of tiny crops, for which a call into sharp costs more than the work. */
export const resized = (plane: Plane, width: number, height: number): Plane =>
  resampleRows(resampleRows(plane, Math.max(1, Math.round(width))), Math.max(1, Math.round(height)));
