import { constants, crc32, deflateRawSync } from "node:zlib";
import type { Frame } from "../base/geometry.ts";

const STRIP_ROWS = 32;
const ADLER_BASE = 65_521;
const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const ZLIB_HEADER = Buffer.from([0x78, 0x01]);
const LAST_BLOCK = Buffer.from([0x03, 0x00]);
const FILTER_SUB = 1;
const FILTER_UP = 2;

interface Strip {
  version: number;
  deflated: Buffer;
  length: number;
  adler: number;
}

function chunk(type: string, ...parts: Uint8Array[]): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), ...parts, Buffer.alloc(4)]);
  whole.writeUInt32BE(whole.length - 12);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** Filters rows into `out` as RGB, and returns their Adler-32. No row looks at one above the strip. */
function filterStrip({ width, data }: Frame, top: number, rows: number, out: Uint8Array): number {
  const pixels = new Int32Array(data.buffer, data.byteOffset + top * width * 4, rows * width);
  out.fill(0);
  // Most filtered bytes are zero, and Adler-32 is a weighted sum, so only the others need visiting.
  let [low, high] = [1, out.length];
  for (let row = 0; row < rows; row++) {
    const start = row * (width * 3 + 1);
    const filter = row ? FILTER_UP : FILTER_SUB;
    const back = row ? width : 1;
    out[start] = filter;
    low += filter;
    high += filter * (out.length - start);
    for (let column = 0, index = row * width; column < width; column++, index++) {
      const pixel = pixels[index] as number;
      const other = index ? (pixels[index - back] as number) : 0;
      if (pixel === other) continue;
      const at = start + 1 + column * 3;
      const red = ((pixel >> 16) - (other >> 16)) & 255;
      const green = ((pixel >> 8) - (other >> 8)) & 255;
      const blue = (pixel - other) & 255;
      out[at] = red;
      out[at + 1] = green;
      out[at + 2] = blue;
      low += red + green + blue;
      high += (red + green + blue) * (out.length - at) - green - 2 * blue;
    }
  }
  return (high % ADLER_BASE) * 0x10000 + (low % ADLER_BASE);
}

/** Encodes a screen as PNG in strips, each deflated by itself, so that only those that changed are encoded again. */
export class PngEncoder {
  private strips: Strip[] = [];

  /** `rowVersions` must rise whenever a row changes, and for all rows when the size does. */
  encode(frame: Frame, rowVersions: Uint32Array): Buffer {
    const rowBytes = frame.width * 3 + 1;
    const scratch = new Uint8Array(rowBytes * STRIP_ROWS);
    this.strips = Array.from({ length: Math.ceil(frame.height / STRIP_ROWS) }, (_, index) => {
      const versions = rowVersions.subarray(index * STRIP_ROWS, (index + 1) * STRIP_ROWS);
      const version = Math.max(...versions);
      const kept = this.strips[index];
      if (kept?.version === version) return kept;
      const filtered = scratch.subarray(0, rowBytes * versions.length);
      const adler = filterStrip(frame, index * STRIP_ROWS, versions.length, filtered);
      // A sync flush ends on a byte boundary, so the strips join into one stream.
      const deflated = deflateRawSync(filtered, { level: 2, finishFlush: constants.Z_SYNC_FLUSH });
      return { version, deflated, length: filtered.length, adler };
    });
    let [low, high] = [1, 0];
    for (const { adler, length } of this.strips) {
      high = (high + (adler >>> 16) + (low + ADLER_BASE - 1) * length) % ADLER_BASE;
      low = (low + (adler & 0xffff) + ADLER_BASE - 1) % ADLER_BASE;
    }
    const checksum = Buffer.from([high >> 8, high & 255, low >> 8, low & 255]);
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
    header.writeUInt32BE(frame.width, 0);
    header.writeUInt32BE(frame.height, 4);
    const image = chunk("IDAT", ZLIB_HEADER, ...this.strips.map(({ deflated }) => deflated), LAST_BLOCK, checksum);
    return Buffer.concat([SIGNATURE, chunk("IHDR", header), image, chunk("IEND")]);
  }
}
