// Lifts an icon's picture off its background, into the form that the namer takes. Training uses this very code.
import { area, type Box, type Frame } from "../../base/geometry.ts";
import { type GrayImage, resized } from "../image/gray.ts";
import { bottom, clipped, grown, right } from "../image/grid.ts";
import { menuMark } from "./menu-mark.ts";

export const GLYPH_SIDE = 24;
export const GLYPH_BYTES = 2 * GLYPH_SIDE * GLYPH_SIDE;
const SMALLEST = 7;
/** A larger step between neighbouring pixels is an edge, and a smaller one a gradient. */
const EDGE_STEP = 16;
const FAINTEST_INK = 24;
const SMALLEST_FRAME = 20;

export interface Glyph {
  /** Where its ink lies. */
  box: Box;
  /**
   * Two square planes, scaled to the icon's own contrast so that its colour and theme do not matter: how far each
   * pixel is from the background, and how much lighter or darker, with 128 as neither.
   */
  planes: Uint8Array;
}

/** Whether the outline of a box crosses no edge. */
function isPlainRing({ width, data }: Frame, [x, y, across, down]: Box): boolean {
  const isEven = (start: number, count: number, step: number) => {
    for (let at = start * 4, left = count - 1; left > 0; left--, at += step * 4) {
      for (let byte = at; byte < at + 3; byte++) {
        if (Math.abs((data[byte] ?? 0) - (data[byte + step * 4] ?? 0)) > EDGE_STEP) return false;
      }
    }
    return true;
  };
  const corner = y * width + x;
  return (
    isEven(corner, across, 1) &&
    isEven(corner + (down - 1) * width, across, 1) &&
    isEven(corner, down, width) &&
    isEven(corner + across - 1, down, width)
  );
}

/** The outermost plain ring that lies from `least` to `most` pixels inside a box. */
function plainRing(frame: Frame, box: Box, least: number, most: number): Box | undefined {
  for (let inset = least; inset <= most; inset++) {
    const ring = clipped(grown(box, -inset), frame);
    if (Math.min(ring[2], ring[3]) < 3) break;
    if (isPlainRing(frame, ring)) return ring;
  }
  return undefined;
}

/** Whether a plain background runs all around a box, as it does not in a photo. The box may be a little off. */
export const isOnPlain = (frame: Frame, box: Box): boolean => plainRing(frame, box, -4, 1) !== undefined;

/** Each row's background is what the ring has at its two ends, which follows a button's gradient. */
function differences({ width, data }: Frame, [x, y, across, down]: Box) {
  const [ink, light] = [new Float32Array(across * down), new Float32Array(across * down)];
  for (let row = 0, to = 0; row < down; row++) {
    const first = ((y + row) * width + x) * 4;
    const last = first + (across - 1) * 4;
    const paper = (byte: number) => ((data[first + byte] ?? 0) + (data[last + byte] ?? 0)) / 2;
    const [paperBlue, paperGreen, paperRed] = [paper(0), paper(1), paper(2)];
    for (let at = first; at <= last; at += 4, to++) {
      const blue = (data[at] ?? 0) - paperBlue;
      const green = (data[at + 1] ?? 0) - paperGreen;
      const red = (data[at + 2] ?? 0) - paperRed;
      ink[to] = Math.sqrt((blue * blue + green * green + red * red) / 3);
      light[to] = (blue + green + red) / 3;
    }
  }
  return { ink, light };
}

/** With `bare`, it is the glyph without its menu's mark, or undefined if it has none. */
function glyphWithin(frame: Frame, ring: Box, bare = false): Glyph | undefined {
  const { ink, light } = differences(frame, ring);
  let peak = 0;
  for (const value of ink) if (value > peak) peak = value;
  if (peak < FAINTEST_INK) return undefined;
  const least = Math.max(12, peak / 5);
  const mark = bare ? menuMark(ring[2], ring[3], (at) => (ink[at] ?? 0) >= least) : [];
  if (bare && mark.length === 0) return undefined;
  for (const at of mark) ink[at] = light[at] = 0;
  let [left, top, rightmost, lowest, lightness] = [ring[2], ring[3], 0, 0, 0];
  for (let y = 0, at = 0; y < ring[3]; y++) {
    for (let x = 0; x < ring[2]; x++, at++) {
      if ((ink[at] ?? 0) < least) continue;
      left = Math.min(left, x);
      rightmost = Math.max(rightmost, x);
      top = Math.min(top, y);
      lowest = y;
      lightness += light[at] ?? 0;
    }
  }
  const [width, height] = [rightmost - left + 1, lowest - top + 1];
  if (Math.max(width, height) < SMALLEST) return undefined;

  const planes = new Uint8Array(GLYPH_BYTES).fill(128, GLYPH_BYTES / 2);
  const zoom = (GLYPH_SIDE - 2) / Math.max(width, height);
  const draw = (plane: number, values: Float32Array, zero: number, gain: number) => {
    const image: GrayImage = { width, height, data: new Uint8Array(width * height) };
    for (let y = 0, to = 0; y < height; y++) {
      const start = (top + y) * ring[2] + left;
      for (let x = 0; x < width; x++) image.data[to++] = zero + (values[start + x] ?? 0) * gain + 0.5;
    }
    const { data, ...size } = resized(image, width * zoom, height * zoom);
    const corner = ((GLYPH_SIDE - size.height) >> 1) * GLYPH_SIDE + ((GLYPH_SIDE - size.width) >> 1);
    for (let y = 0; y < size.height; y++) {
      planes.set(data.subarray(y * size.width, (y + 1) * size.width), plane + corner + y * GLYPH_SIDE);
    }
  };
  draw(0, ink, 0, 255 / peak);
  draw(GLYPH_BYTES / 2, light, 128, (lightness < 0 ? -127 : 127) / peak);
  return { box: [ring[0] + left, ring[1] + top, width, height], planes };
}

/** Whether one box lies in the middle of another with room around it, as an icon on its button does. */
function isFramed(inner: Box, outer: Box): boolean {
  const across = inner[0] - outer[0] - (right(outer) - right(inner));
  const down = inner[1] - outer[1] - (bottom(outer) - bottom(inner));
  return Math.abs(across) <= outer[2] / 6 && Math.abs(down) <= outer[3] / 6 && area(inner) < 0.55 * area(outer);
}

/**
 * What a box shows. Then what that holds, if it may be a button's face, and the same without a menu's mark. Empty where
 * no background is plain.
 */
export function glyphsIn(frame: Frame, box: Box): Glyph[] {
  const ring = plainRing(frame, box, -1, Math.min(box[2], box[3]) / 4);
  const outer = ring && glyphWithin(frame, ring);
  if (!outer) return [];
  const side = Math.min(outer.box[2], outer.box[3]);
  // A square ring fits in a disc from 15% inwards.
  const face = side >= SMALLEST_FRAME ? plainRing(frame, outer.box, 2, 0.18 * side + 1) : undefined;
  const inner = face && glyphWithin(frame, face);
  const bare = glyphWithin(frame, ring, true);
  return [outer, ...(inner && isFramed(inner.box, outer.box) ? [inner] : []), ...(bare ? [bare] : [])];
}
