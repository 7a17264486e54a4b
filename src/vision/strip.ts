import { hash } from "node:crypto";
import { type Box, intersect } from "../base/geometry.ts";
import { cut, type Plane } from "./plane.ts";

/** A piece of one text line, dark on white whatever its colours were. */
export interface Strip extends Plane {
  /** Where it was cut. */
  box: Box;
  /** Equal for equal pixels, wherever they are. */
  key: string;
  /** How far apart ink and background were, from 0 to 255. */
  contrast: number;
  /** The share of its rim that is not background: high in a photo. */
  clutter: number;
}

export function stripAt(screen: Plane, [x, y, w, h]: Box): Strip {
  const box = intersect([x - 1, y - 1, w + 2, h + 2], [0, 0, screen.width, screen.height]) as Box;
  const { width, height, data } = cut(screen, box);
  const rim: number[] = [];
  for (let column = 0; column < width; column++) rim.push(data[column] as number, data.at(-1 - column) as number);
  for (let at = 0; at < data.length; at += width) rim.push(data[at] as number, data[at + width - 1] as number);
  const background = Uint8Array.from(rim).sort()[rim.length >> 1] as number;
  let [darkest, lightest, balance] = [255, 0, 0];
  for (const value of data) {
    darkest = Math.min(darkest, value);
    lightest = Math.max(lightest, value);
    balance += value - background;
  }
  const range = (balance < 0 ? darkest : lightest) - background || 1;
  for (let at = 0; at < data.length; at++) {
    data[at] = 255 - Math.max(0, Math.round((255 * ((data[at] as number) - background)) / range));
  }
  const contrast = Math.abs(range);
  const clutter = rim.filter((value) => Math.abs(value - background) > contrast / 5).length / rim.length;
  return { width, height, data, box, contrast, clutter, key: `${width} ${hash("sha1", data, "base64")}` };
}
