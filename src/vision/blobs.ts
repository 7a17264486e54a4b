// Finds the marks on a screen (letters, icons, borders) by their edges, whatever the colours.
import type { Box } from "../base/geometry.ts";
import type { Plane } from "./plane.ts";

export interface Blob {
  box: Box;
  pixels: number;
  /** How many of its pixels touch a long straight line, which is itself no blob. */
  ruled: number;
}

const EDGE_STEP = 28;
const NEIGHBOURHOOD = 7;
/** A straight run this long is a border or a table's rule, and would join all that it touches. */
const RULE_LENGTH = 56;
const [INK, RULE, SEEN] = [1, 2, 3];

/** Of two pixels with a sharp step between them, the ink is the one less like the surroundings. */
function inkOf({ width, height, data }: Plane): Uint8Array {
  const stride = width + 1;
  const sums = new Uint32Array(stride * (height + 1));
  for (let y = 0; y < height; y++) {
    for (let x = 0, row = 0, at = (y + 1) * stride + 1; x < width; x++, at++) {
      row += data[y * width + x] as number;
      sums[at] = (sums[at - stride] as number) + row;
    }
  }
  const meanAround = (x: number, y: number): number => {
    const [left, right] = [Math.max(0, x - NEIGHBOURHOOD), Math.min(width, x + NEIGHBOURHOOD + 1)];
    const [top, bottom] = [Math.max(0, y - NEIGHBOURHOOD), Math.min(height, y + NEIGHBOURHOOD + 1)];
    const lower = (sums[bottom * stride + right] as number) - (sums[bottom * stride + left] as number);
    const upper = (sums[top * stride + right] as number) - (sums[top * stride + left] as number);
    return ((lower - upper) >>> 0) / ((right - left) * (bottom - top));
  };
  const ink = new Uint8Array(data.length);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const here = data[at] as number;
      const left = x ? (data[at - 1] as number) : here;
      const above = y ? (data[at - width] as number) : here;
      const across = Math.abs(here - left) > EDGE_STEP;
      const down = Math.abs(here - above) > EDGE_STEP;
      if (!across && !down) continue;
      const mean = meanAround(x, y);
      if (across) ink[Math.abs(here - mean) >= Math.abs(left - mean) ? at : at - 1] = INK;
      if (down) ink[Math.abs(here - mean) >= Math.abs(above - mean) ? at : at - width] = INK;
    }
  }
  return ink;
}

function markRules(ink: Uint8Array, width: number): void {
  const above = new Uint16Array(width);
  const mark = (last: number, length: number, step: number) => {
    for (let count = length === RULE_LENGTH ? length : 1; count--; ) ink[last - count * step] = RULE;
  };
  for (let at = 0; at < ink.length; ) {
    for (let x = 0, run = 0; x < width; x++, at++) {
      if (!ink[at]) {
        run = above[x] = 0;
        continue;
      }
      const column = (above[x] as number) + 1;
      above[x] = column;
      if (++run >= RULE_LENGTH) mark(at, run, 1);
      if (column >= RULE_LENGTH) mark(at, column, width);
    }
  }
}

export function findBlobs(plane: Plane): Blob[] {
  const { width, height } = plane;
  const ink = inkOf(plane);
  markRules(ink, width);
  const blobs: Blob[] = [];
  for (let seed = ink.indexOf(INK); seed >= 0; seed = ink.indexOf(INK, seed)) {
    let [left, top, right, bottom, pixels, ruled] = [width, height, 0, 0, 0, 0];
    const pending = [seed];
    ink[seed] = SEEN;
    for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
      const x = at % width;
      const y = (at - x) / width;
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y);
      pixels++;
      let touches = 0;
      for (let row = Math.max(0, y - 1); row <= Math.min(height - 1, y + 1); row++) {
        const last = row * width + Math.min(width - 1, x + 1);
        for (let near = row * width + Math.max(0, x - 1); near <= last; near++) {
          if (ink[near] === RULE) touches = 1;
          if (ink[near] !== INK) continue;
          ink[near] = SEEN;
          pending.push(near);
        }
      }
      ruled += touches;
    }
    blobs.push({ box: [left, top, right - left + 1, bottom - top + 1], pixels, ruled });
  }
  return blobs;
}
