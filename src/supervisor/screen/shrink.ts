import type { Frame } from "../../base/geometry.ts";
import type { Size } from "../../protocol/desktop.ts";

// Red and blue are summed in one word, and green in another. With weights in 256ths, each sum has 8 bits to grow into.
const RED_BLUE = 0xff00ff;
const GREEN = 0x00ff00;
const WHOLE = 256;

/** Rounds the two sums to a pixel. */
const pixelOf = (redBlue: number, green: number) =>
  (((redBlue + 0x800080) >> 8) & RED_BLUE) | (((green + 0x8000) >> 8) & GREEN);

/** Along one side: each pixel of the picture is a mean of `span` pixels of the screen, from its `first` on. */
interface Coverage {
  span: number;
  first: Int32Array;
  /** `span` for each pixel of the picture. They add up to `WHOLE`, and some may be 0. */
  weights: Int32Array;
}

function coverage(screen: number, picture: number): Coverage {
  const step = screen / picture;
  const span = Math.min(screen, Math.ceil(step) + (Number.isInteger(step) ? 0 : 1));
  const first = Int32Array.from({ length: picture }, (_, at) => Math.min(screen - span, Math.floor(at * step)));
  const weights = Int32Array.from({ length: picture * span }, (_, index) => {
    const at = Math.floor(index / span);
    const source = (first[at] as number) + (index % span);
    const coveredBefore = (edge: number) => Math.round(WHOLE * Math.min(1, Math.max(0, edge / step - at)));
    return coveredBefore(source + 1) - coveredBefore(source);
  });
  return { span, first, weights };
}

/** Shrinks a row to the length of `result`. */
function narrow(row: Int32Array, { span, first, weights }: Coverage, result: Int32Array): void {
  for (let x = 0, index = 0; x < result.length; x++) {
    let redBlue = 0;
    let green = 0;
    for (let at = first[x] as number, end = at + span; at < end; at++, index++) {
      const pixel = row[at] as number;
      const weight = weights[index] as number;
      redBlue = (redBlue + Math.imul(pixel & RED_BLUE, weight)) | 0;
      green = (green + Math.imul(pixel & GREEN, weight)) | 0;
    }
    result[x] = pixelOf(redBlue, green);
  }
}

/** Joins the rows from the pixel `start` on, one for each weight, into one. */
function joinRows(pixels: Int32Array, start: number, weights: Int32Array, result: Int32Array): void {
  const width = result.length;
  for (let x = 0; x < width; x++) {
    let redBlue = 0;
    let green = 0;
    for (let index = 0, at = start + x; index < weights.length; index++, at += width) {
      const pixel = pixels[at] as number;
      const weight = weights[index] as number;
      redBlue = (redBlue + Math.imul(pixel & RED_BLUE, weight)) | 0;
      green = (green + Math.imul(pixel & GREEN, weight)) | 0;
    }
    result[x] = pixelOf(redBlue, green);
  }
}

/** Makes a smaller picture of a screen, row by row. Each of its pixels is the mean of the area that it covers. */
export class Shrinker {
  private readonly across: Coverage;
  private readonly down: Coverage;
  private readonly columns: Int32Array;
  private readonly result: Int32Array;

  constructor(screen: Size, picture: Size) {
    this.across = coverage(screen.width, picture.width);
    this.down = coverage(screen.height, picture.height);
    this.columns = new Int32Array(screen.width);
    this.result = new Int32Array(picture.width);
  }

  /** The rows of the screen behind these of the picture. Each `bottom` is the row after the last. */
  sourceOf(top: number, bottom: number): [top: number, bottom: number] {
    const { first, span } = this.down;
    return [first[top] as number, (first[bottom - 1] as number) + span];
  }

  /** The array is used again for the next row. */
  row({ data, width, height }: Frame, y: number): Int32Array {
    const pixels = new Int32Array(data.buffer, data.byteOffset, width * height);
    const { first, span, weights } = this.down;
    joinRows(pixels, (first[y] as number) * width, weights.subarray(y * span, (y + 1) * span), this.columns);
    narrow(this.columns, this.across, this.result);
    return this.result;
  }
}
