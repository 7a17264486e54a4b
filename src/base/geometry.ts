export type Point = [x: number, y: number];
export type Box = [x: number, y: number, width: number, height: number];

/** Pixels as an X server sends them: rows from the top, 4 bytes a pixel in the order blue, green, red, unused. */
export interface Frame {
  width: number;
  height: number;
  data: Uint8Array;
}

export const area = (box: Box): number => box[2] * box[3];

export const center = ([x, y, width, height]: Box): Point => [Math.floor(x + width / 2), Math.floor(y + height / 2)];

export const contains = ([x, y, width, height]: Box, [px, py]: Point): boolean =>
  px >= x && py >= y && px < x + width && py < y + height;

export function intersect(a: Box, b: Box): Box | undefined {
  const x = Math.max(a[0], b[0]);
  const y = Math.max(a[1], b[1]);
  const width = Math.min(a[0] + a[2], b[0] + b[2]) - x;
  const height = Math.min(a[1] + a[3], b[1] + b[3]) - y;
  return width > 0 && height > 0 ? [x, y, width, height] : undefined;
}

export function union(a: Box, b: Box): Box {
  const x = Math.min(a[0], b[0]);
  const y = Math.min(a[1], b[1]);
  return [x, y, Math.max(a[0] + a[2], b[0] + b[2]) - x, Math.max(a[1] + a[3], b[1] + b[3]) - y];
}

/** The share of `inner`, from 0 to 1, that lies in `outer`. */
export function shareInside(inner: Box, outer: Box): number {
  const common = intersect(inner, outer);
  return common ? area(common) / area(inner) : 0;
}

/** A copy of the pixels in `box`, which must lie inside the frame. */
export function crop(frame: Frame, [x, y, width, height]: Box): Frame {
  const data = new Uint8Array(width * height * 4);
  for (let row = 0; row < height; row++) {
    const start = ((y + row) * frame.width + x) * 4;
    data.set(frame.data.subarray(start, start + width * 4), row * width * 4);
  }
  return { width, height, data };
}

/** The size of a picture at the `wanted` scale, or at the largest one below it that keeps within `longestSide`. */
export function scaled({ width, height }: Pick<Frame, "width" | "height">, wanted: number, longestSide: number) {
  const fitting = longestSide / Math.max(width, height);
  // Three decimals, so that the scale that is reported is the one that was used.
  const scale = wanted <= fitting ? wanted : Math.floor(fitting * 1000) / 1000;
  const side = (length: number) => Math.max(1, Math.round(length * scale));
  return { scale, width: side(width), height: side(height) };
}
