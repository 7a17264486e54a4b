import { constants, crc32, deflateRawSync } from "node:zlib";
import type { Frame } from "../../base/geometry.ts";
import type { Size } from "../../protocol/desktop.ts";
import { Shrinker } from "./shrink.ts";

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

function encodeStrip(rowAt: (y: number) => Int32Array, width: number, top: number, rows: number, scratch: Uint8Array) {
  const [out, rowBytes] = [new DataView(scratch.buffer), width * 3 + 1];
  let adler = 1;
  for (let row = 0; row < rows; row++)
    adler = joinAdler(adler, writeRow(rowAt(top + row), out, row * rowBytes), rowBytes);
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
  /** The sizes of the screen and the picture for which the strips were made. */
  private sizes = "";
  private shrinker: Shrinker | undefined;

  /**
   * Encodes the strips that changed, of those within the screen's first `readyRows`. `rowVersions` must rise whenever
   * a row does, and for all rows with the size. `size` is the picture's, which is no larger than the screen.
   */
  update(frame: Frame, rowVersions: Uint32Array, size: Size = frame, readyRows = frame.height): void {
    this.prepare(frame, size);
    const { shrinker, strips } = this;
    const { data, width } = frame;
    const rowAt = (y: number) =>
      shrinker?.row(frame, y) ?? new Int32Array(data.buffer, data.byteOffset + y * width * 4, width);
    for (let top = 0, index = 0; top < size.height; top += STRIP_ROWS, index++) {
      const bottom = Math.min(size.height, top + STRIP_ROWS);
      const [from, to] = shrinker?.sourceOf(top, bottom) ?? [top, bottom];
      if (to > readyRows) return;
      const version = Math.max(...rowVersions.subarray(from, to));
      if (strips[index]?.version !== version)
        strips[index] = { version, ...encodeStrip(rowAt, size.width, top, bottom - top, this.scratch) };
    }
  }

  encode(frame: Frame, rowVersions: Uint32Array, size: Size = frame): Buffer {
    this.update(frame, rowVersions, size);
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32BE(this.strips.reduce((sum, { adler, length }) => joinAdler(sum, adler, length), 1));
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
    header.writeUInt32BE(size.width, 0);
    header.writeUInt32BE(size.height, 4);
    const image = chunk("IDAT", ZLIB_HEADER, ...this.strips.map(({ deflated }) => deflated), LAST_BLOCK, checksum);
    return Buffer.concat([SIGNATURE, chunk("IHDR", header), image, chunk("IEND")]);
  }

  private prepare({ width, height }: Size, size: Size): void {
    const sizes = String([width, height, size.width, size.height]);
    if (sizes === this.sizes) return;
    [this.sizes, this.strips] = [sizes, []];
    const needed = (size.width * 3 + 1) * STRIP_ROWS + 1;
    if (this.scratch.length < needed) this.scratch = new Uint8Array(needed);
    this.shrinker = size.width < width || size.height < height ? new Shrinker({ width, height }, size) : undefined;
  }
}
