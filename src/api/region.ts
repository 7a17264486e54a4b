import { z } from "zod";
import { Failure, quote } from "../base/errors.ts";
import { type Box, contains, type Point } from "../base/geometry.ts";
import type { Size } from "../protocol/desktop.ts";

/** `x,y,w,h`, with any brackets and spaces. Empty is the whole screen. */
export function parseRegion(text: string): Box | undefined {
  if (text.trim() === "") return undefined;
  const parts = text
    .slice(0, 200)
    .trim()
    .replace(/^[[(]|[\])]$/g, "")
    .trim()
    .split(/\s*[,\s]\s*/);
  const box = parts.map((part) => (/^-?\d+(\.\d+)?$/.test(part) ? Math.round(Number(part)) : Number.NaN)) as Box;
  if (text.length <= 200 && box.length === 4 && box.every(Number.isFinite) && box[2] > 0 && box[3] > 0) return box;
  throw new Failure(
    "usage",
    `${quote(text)} is not a region`,
    'Give "x,y,width,height" in screen pixels, such as "0,0,400,300".',
  );
}

export const region = z.string().default("").describe("x,y,w,h").transform(parseRegion);

export const corners = (box: Box | undefined): Point[] =>
  box
    ? [
        [box[0], box[1]],
        [box[0] + box[2] - 1, box[1] + box[3] - 1],
      ]
    : [];

export function requireOnScreen(points: Point[], { width, height }: Size, unit = "screen pixels"): void {
  const outside = points.find((point) => !contains([0, 0, width, height], point));
  if (!outside) return;
  const fix = `Keep x from 0 to ${width - 1} and y from 0 to ${height - 1}, in ${unit}.`;
  throw new Failure("usage", `${outside} is outside the ${width}x${height} display`, fix, { width, height });
}
