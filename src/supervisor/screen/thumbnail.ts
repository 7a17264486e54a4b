import type { Frame } from "../../base/geometry.ts";
import { PngEncoder } from "./png.ts";
import { Shrinker } from "./shrink.ts";

const LONGEST_SIDE = 360;
/** The low bits of each channel show nothing at this size, and would double the file. */
const KEPT_BITS = 0xf8f8f8;

/** The high bits fill the low ones, so that white stays white. */
const coarse = (pixel: number) => (pixel & KEPT_BITS) | ((pixel >> 5) & 0x070707);

/** A small PNG of a screen. */
export function thumbnailOf(frame: Frame): Uint8Array {
  const { width, height } = frame;
  const side = Math.min(width, height, Math.ceil(Math.max(width, height) / LONGEST_SIDE));
  const small = { width: Math.floor(width / side), height: Math.floor(height / side) };
  const shrinker = new Shrinker(frame, small);
  const pixels = new Int32Array(small.width * small.height);
  for (let y = 0; y < small.height; y++) pixels.set(shrinker.row(frame, y).map(coarse), y * small.width);
  return new PngEncoder().encode({ ...small, data: new Uint8Array(pixels.buffer) }, new Uint32Array(small.height));
}
