// Finds the marks on a screen (letters, icons, borders) by their edges, whatever the colours.
import type { Box } from "../../base/geometry.ts";
import type { Plane } from "../plane.ts";

export interface Blob {
  box: Box;
  pixels: number;
  /** How many of its pixels touch a long straight line, which is itself no blob. */
  ruled: number;
  /** Whether it touches the end of such a line, as a corner does and a letter beside a border does not. */
  capsRule: boolean;
  /** How much of the edge of its box it follows: near 1 for a rectangle. */
  rim: number;
}

const EDGE_STEP = 18;
const SAME_SHADE = 4;
/** The surroundings of a pixel are 25 samples. */
const REACH = 6;
const STRIDE = 3;
/** A straight run this long is a border or a table's rule, and would join all that it touches. */
const RULE_LENGTH = 56;
/** More specks than this in a square of 32 pixels are a dither or noise, and grouping them would take seconds. */
const MOST_SPECKS = 20;
const INK = 1;
const RULE = 2;
const SEEN = 3;

/** By how many samples one shade is commoner than another around a pixel. */
function lead({ width, height, data }: Plane, x: number, y: number, one: number, other: number): number {
  const left = x < REACH ? x % STRIDE : x - REACH;
  const right = Math.min(x + REACH, width - 1);
  const bottom = Math.min(y + REACH, height - 1);
  let count = 0;
  for (let row = y < REACH ? y % STRIDE : y - REACH; row <= bottom; row += STRIDE) {
    for (let at = row * width + left; at <= row * width + right; at += STRIDE) {
      const shade = (data[at] as number) + SAME_SHADE;
      count += +((shade - one) >>> 0 <= 2 * SAME_SHADE) - +((shade - other) >>> 0 <= 2 * SAME_SHADE);
    }
  }
  return count;
}

/** Of two pixels with a sharp step between them, the ink is the one whose shade is rarer around there. */
function inkOf(plane: Plane): Uint8Array {
  const { width, height, data } = plane;
  const ink = new Uint8Array(data.length);
  const mark = (x: number, y: number, at: number, other: number) => {
    const ahead = lead(plane, x, y, data[at] as number, data[other] as number);
    if (ahead <= 1) ink[at] = INK;
    if (ahead >= -1) ink[other] = INK;
  };
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const here = data[at] as number;
      if (x && Math.abs(here - (data[at - 1] as number)) > EDGE_STEP) mark(x, y, at, at - 1);
      if (y && Math.abs(here - (data[at - width] as number)) > EDGE_STEP) mark(x, y, at, at - width);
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
  const ruleThrough = (at: number, step: number) => ink[at - step] === RULE && ink[at + step] === RULE;
  const blobs: Blob[] = [];
  const specks = new Uint16Array(((width >> 5) + 1) * ((height >> 5) + 1));
  const squareOf = ([x, y]: Box) => (y >> 5) * ((width >> 5) + 1) + (x >> 5);
  const isSpeck = (box: Box) => box[2] < 5 && box[3] < 5;
  const isNoise = (box: Box) => isSpeck(box) && (specks[squareOf(box)] as number) > MOST_SPECKS;
  for (let seed = ink.indexOf(INK); seed >= 0; seed = ink.indexOf(INK, seed)) {
    let [left, top, right, bottom, ruled, outer] = [width, height, 0, 0, 0, 0];
    let capsRule = false;
    const members = [seed];
    ink[seed] = SEEN;
    for (const at of members) {
      const x = at % width;
      const y = (at - x) / width;
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y);
      let touches = 0;
      for (let row = Math.max(0, y - 1); row <= Math.min(height - 1, y + 1); row++) {
        const last = row * width + Math.min(width - 1, x + 1);
        for (let near = row * width + Math.max(0, x - 1); near <= last; near++) {
          if (ink[near] === RULE) {
            touches = 1;
            capsRule ||= !ruleThrough(near, 1) && !ruleThrough(near, width);
          }
          if (ink[near] !== INK) continue;
          ink[near] = SEEN;
          members.push(near);
        }
      }
      ruled += touches;
    }
    for (const at of members) {
      if (Math.min((at % width) - left, right - (at % width)) < 2) outer++;
      else if (at < (top + 2) * width || at >= (bottom - 1) * width) outer++;
    }
    const box: Box = [left, top, right - left + 1, bottom - top + 1];
    if (isSpeck(box)) specks[squareOf(box)] = (specks[squareOf(box)] as number) + 1;
    if (!isNoise(box))
      blobs.push({ box, pixels: members.length, ruled, capsRule, rim: outer / (2 * (box[2] + box[3])) });
  }
  return blobs.filter(({ box }) => !isNoise(box));
}
