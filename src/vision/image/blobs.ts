// Finds blobs: connected groups of edge pixels, such as letters, icons and borders, whatever their colours.
import type { Box } from "../../base/geometry.ts";
import type { GrayImage } from "./gray.ts";

export interface Blob {
  box: Box;
  pixels: number;
  /** How many of its pixels touch a rule: a long straight line, which is itself no blob. */
  rulePixels: number;
  /** Whether it touches the end of such a line, as a corner does and a letter beside a border does not. */
  touchesRuleEnd: boolean;
  /** How much of the outline of its box it follows: near 1 for a rectangle. */
  rim: number;
}

const EDGE_STEP = 18;
const SAME_SHADE = 4;
/** The surroundings of a pixel are 25 samples. */
const SAMPLE_RADIUS = 6;
const STRIDE = 3;
/** A straight run this long is a border or a table's rule, and would join all that it touches. */
const RULE_LENGTH = 56;
/** More tiny blobs than this in a square of 32 pixels are a dither or noise, and grouping them would take seconds. */
const MAX_SPECKS = 20;
const INK = 1;
const RULE = 2;
const SEEN = 3;

/** By how many samples one shade is commoner than another around a pixel. */
function shadeMajority({ width, height, data }: GrayImage, x: number, y: number, one: number, other: number): number {
  const left = x < SAMPLE_RADIUS ? x % STRIDE : x - SAMPLE_RADIUS;
  const right = Math.min(x + SAMPLE_RADIUS, width - 1);
  const bottom = Math.min(y + SAMPLE_RADIUS, height - 1);
  let count = 0;
  for (let row = y < SAMPLE_RADIUS ? y % STRIDE : y - SAMPLE_RADIUS; row <= bottom; row += STRIDE) {
    for (let at = row * width + left; at <= row * width + right; at += STRIDE) {
      const shade = (data[at] ?? 0) + SAME_SHADE;
      count += +((shade - one) >>> 0 <= 2 * SAME_SHADE) - +((shade - other) >>> 0 <= 2 * SAME_SHADE);
    }
  }
  return count;
}

/** Of two pixels with a sharp step between them, the ink is the one whose shade is rarer around there. */
function inkOf(image: GrayImage): Uint8Array {
  const { width, height, data } = image;
  const ink = new Uint8Array(data.length);
  const mark = (x: number, y: number, at: number, other: number) => {
    const ahead = shadeMajority(image, x, y, data[at] ?? 0, data[other] ?? 0);
    if (ahead <= 1) ink[at] = INK;
    if (ahead >= -1) ink[other] = INK;
  };
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const here = data[at] ?? 0;
      if (x && Math.abs(here - (data[at - 1] ?? 0)) > EDGE_STEP) mark(x, y, at, at - 1);
      if (y && Math.abs(here - (data[at - width] ?? 0)) > EDGE_STEP) mark(x, y, at, at - width);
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
      const column = (above[x] ?? 0) + 1;
      above[x] = column;
      if (++run >= RULE_LENGTH) mark(at, run, 1);
      if (column >= RULE_LENGTH) mark(at, column, width);
    }
  }
}

export function findBlobs(image: GrayImage): Blob[] {
  const { width, height } = image;
  const ink = inkOf(image);
  markRules(ink, width);
  const ruleThrough = (at: number, step: number) => ink[at - step] === RULE && ink[at + step] === RULE;
  const blobs: Blob[] = [];
  const specks = new Uint16Array(((width >> 5) + 1) * ((height >> 5) + 1));
  const squareOf = ([x, y]: Box) => (y >> 5) * ((width >> 5) + 1) + (x >> 5);
  const isSpeck = (box: Box) => box[2] < 5 && box[3] < 5;
  const isNoise = (box: Box) => isSpeck(box) && (specks[squareOf(box)] ?? 0) > MAX_SPECKS;
  for (let seed = ink.indexOf(INK); seed >= 0; seed = ink.indexOf(INK, seed)) {
    let [left, top, right, bottom, rulePixels, outer] = [width, height, 0, 0, 0, 0];
    let touchesRuleEnd = false;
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
            touchesRuleEnd ||= !ruleThrough(near, 1) && !ruleThrough(near, width);
          }
          if (ink[near] !== INK) continue;
          ink[near] = SEEN;
          members.push(near);
        }
      }
      rulePixels += touches;
    }
    for (const at of members) {
      if (Math.min((at % width) - left, right - (at % width)) < 2) outer++;
      else if (at < (top + 2) * width || at >= (bottom - 1) * width) outer++;
    }
    const box: Box = [left, top, right - left + 1, bottom - top + 1];
    if (isSpeck(box)) specks[squareOf(box)] = (specks[squareOf(box)] ?? 0) + 1;
    if (!isNoise(box))
      blobs.push({ box, pixels: members.length, rulePixels, touchesRuleEnd, rim: outer / (2 * (box[2] + box[3])) });
  }
  return blobs.filter(({ box }) => !isNoise(box));
}
