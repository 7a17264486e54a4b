import { constants, crc32, deflateRawSync } from "node:zlib";
import type { Frame } from "../../base/geometry.ts";

const STRIP_ROWS = 64;
const ADLER_BASE = 65_521;
const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const ZLIB_HEADER = Buffer.from([0x78, 0x01]);
const LAST_BLOCK = Buffer.from([0x03, 0x00]);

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

/**
 * Writes a row into `out` as RGB, and returns its Adler-32. Screens are mostly text, whose repeated glyphs deflate
 * best with no filter.
 */
function writeRow(pixels: Int32Array, out: DataView, start: number): number {
  out.setUint8(start, 0);
  let low = 1;
  let high = 1;
  for (let column = 0, at = start + 1; column < pixels.length; column++, at += 3) {
    const pixel = pixels[column] as number;
    // The fourth byte is overwritten by the next pixel.
    out.setInt32(at, pixel << 8);
    const red = low + ((pixel >> 16) & 255);
    const green = red + ((pixel >> 8) & 255);
    low = green + (pixel & 255);
    high += red + green + low;
    // Keeps the sum a small integer.
    if (high > 0x3000_0000) high %= ADLER_BASE;
  }
  return (high % ADLER_BASE) * 0x10000 + (low % ADLER_BASE);
}

/** The Adler-32 of two pieces, from that of each and the second one's length. */
function joinAdler(first: number, second: number, length: number): number {
  const before = (first & 0xffff) + ADLER_BASE - 1;
  const high = ((first >>> 16) + (second >>> 16) + before * length) % ADLER_BASE;
  return high * 0x10000 + ((before + (second & 0xffff)) % ADLER_BASE);
}

function encodeStrip({ width, data }: Frame, top: number, rows: number, scratch: Uint8Array) {
  const [out, rowBytes] = [new DataView(scratch.buffer), width * 3 + 1];
  let adler = 1;
  for (let row = 0; row < rows; row++) {
    const pixels = new Int32Array(data.buffer, data.byteOffset + (top + row) * width * 4, width);
    adler = joinAdler(adler, writeRow(pixels, out, row * rowBytes), rowBytes);
  }
  const length = rowBytes * rows;
  // A sync flush ends on a byte boundary, so the strips join into one stream.
  return {
    adler,
    length,
    deflated: deflateRawSync(scratch.subarray(0, length), { level: 2, finishFlush: constants.Z_SYNC_FLUSH }),
  };
}

/** Encodes a screen as PNG in strips, each deflated by itself, so that only those that changed are encoded again. */
export class PngEncoder {
  private strips: Strip[] = [];
  private scratch = new Uint8Array();

  /** Encodes the strips that changed. `rowVersions` must rise whenever a row does, and for all rows with the size. */
  update(frame: Frame, rowVersions: Uint32Array): void {
    const needed = (frame.width * 3 + 1) * STRIP_ROWS + 1;
    if (this.scratch.length < needed) this.scratch = new Uint8Array(needed);
    this.strips = Array.from({ length: Math.ceil(frame.height / STRIP_ROWS) }, (_, index) => {
      const versions = rowVersions.subarray(index * STRIP_ROWS, (index + 1) * STRIP_ROWS);
      const version = versions.reduce((newest, one) => Math.max(newest, one));
      const kept = this.strips[index];
      if (kept?.version === version) return kept;
      return { version, ...encodeStrip(frame, index * STRIP_ROWS, versions.length, this.scratch) };
    });
  }

  encode(frame: Frame, rowVersions: Uint32Array): Buffer {
    this.update(frame, rowVersions);
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32BE(this.strips.reduce((sum, { adler, length }) => joinAdler(sum, adler, length), 1));
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
    header.writeUInt32BE(frame.width, 0);
    header.writeUInt32BE(frame.height, 4);
    const image = chunk("IDAT", ZLIB_HEADER, ...this.strips.map(({ deflated }) => deflated), LAST_BLOCK, checksum);
    return Buffer.concat([SIGNATURE, chunk("IHDR", header), image, chunk("IEND")]);
  }
}
