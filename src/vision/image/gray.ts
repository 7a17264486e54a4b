import type { Box, Frame } from "../../base/geometry.ts";

/** One byte a pixel, rows from the top. */
export interface GrayImage {
  width: number;
  height: number;
  data: Uint8Array;
}

export function toGray({ width, height, data }: Frame): GrayImage {
  const gray = new Uint8Array(width * height);
  for (let to = 0, at = 0; to < gray.length; to++, at += 4) {
    gray[to] = ((data[at] ?? 0) * 29 + (data[at + 1] ?? 0) * 150 + (data[at + 2] ?? 0) * 77) >> 8;
  }
  return { width, height, data: gray };
}

/** A copy of the pixels in `box`, which must lie inside the image. */
export function cropGray(image: GrayImage, [x, y, width, height]: Box): GrayImage {
  const data = new Uint8Array(width * height);
  for (let row = 0; row < height; row++) {
    const start = (y + row) * image.width + x;
    for (let column = 0; column < width; column++) data[row * width + column] = image.data[start + column] ?? 0;
  }
  return { width, height, data };
}

export function padded(image: GrayImage, across: number, down: number, value: number): GrayImage {
  const [width, height] = [image.width + 2 * across, image.height + 2 * down];
  const data = new Uint8Array(width * height).fill(value);
  for (let row = 0; row < image.height; row++) {
    data.set(image.data.subarray(row * image.width, (row + 1) * image.width), (row + down) * width + across);
  }
  return { width, height, data };
}

const catmullRom = (t: number): number =>
  t < 1 ? (1.5 * t - 2.5) * t * t + 1 : t < 2 ? ((2.5 - 0.5 * t) * t - 4) * t + 2 : 0;

/** Resamples each row to `length` pixels and writes it as a column, so that two passes resize an image. */
function resampleRows({ width, height, data }: GrayImage, length: number): GrayImage {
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
      total += weights[tap] ?? 0;
    }
    for (let row = 0, at = first; row < height; row++, at += width) {
      let sum = 0;
      for (let tap = 0; tap < taps; tap++) sum += (data[at + tap] ?? 0) * (weights[tap] ?? 0);
      out[to * height + row] = sum / total;
    }
  }
  return { width: height, height: length, data: new Uint8Array(out.buffer) };
}

/** Bicubic. A screen has hundreds of tiny crops, for which a call into sharp costs more than the work. */
export const resized = (image: GrayImage, width: number, height: number): GrayImage =>
  resampleRows(resampleRows(image, Math.max(1, Math.round(width))), Math.max(1, Math.round(height)));
