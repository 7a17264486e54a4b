import type { Frame } from "../../base/geometry.ts";
import { PngEncoder } from "./png.ts";

const LONGEST_SIDE = 360;
/** The low bits of each channel show nothing at this size, and would double the file. */
const KEPT_BITS = 0xf8f8f8;

/** A small PNG of a screen. Each of its pixels is the mean of a square. */
export function thumbnailOf({ width, height, data }: Frame): Uint8Array {
  const side = Math.min(width, height, Math.ceil(Math.max(width, height) / LONGEST_SIDE));
  const small = { width: Math.floor(width / side), height: Math.floor(height / side) };
  const [from, to] = [
    new Int32Array(data.buffer, data.byteOffset, width * height),
    new Int32Array(small.width * small.height),
  ];
  const count = side * side;
  for (let at = 0; at < to.length; at++) {
    const corner = (Math.floor(at / small.width) * width + (at % small.width)) * side;
    let [red, green, blue] = [0, 0, 0];
    for (let row = corner; row < corner + side * width; row += width) {
      for (let index = row; index < row + side; index++) {
        const pixel = from[index] as number;
        red += (pixel >> 16) & 255;
        green += (pixel >> 8) & 255;
        blue += pixel & 255;
      }
    }
    const mean = (((red / count) << 16) | ((green / count) << 8) | (blue / count)) & KEPT_BITS;
    // The high bits fill the low ones, so that white stays white.
    to[at] = mean | ((mean >> 5) & 0x070707);
  }
  return new PngEncoder().encode({ ...small, data: new Uint8Array(to.buffer) }, new Uint32Array(small.height));
}
