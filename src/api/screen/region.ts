import { Failure, quote } from "../../base/errors.ts";
import type { Box, Point } from "../../base/geometry.ts";

/** `x,y,w,h`, with any brackets and spaces. Empty is the whole screen. */
export function parseRegion(text: string): Box | undefined {
  if (text.trim() === "") return undefined;
  const parts = text
    .slice(0, 200)
    .trim()
    .replace(/^[[(]|[\])]$/g, "")
    .trim()
    .split(/\s*[,\s]\s*/);
  const numbers = parts.map((part) => (/^-?\d+(\.\d+)?$/.test(part) ? Math.round(Number(part)) : Number.NaN));
  const [x = 0, y = 0, width = 0, height = 0] = numbers;
  if (text.length <= 200 && numbers.length === 4 && numbers.every(Number.isFinite) && width > 0 && height > 0)
    return [x, y, width, height];
  throw new Failure(
    "usage",
    `${quote(text)} is not a region`,
    'Give "x,y,width,height" in screen pixels, such as "0,0,400,300".',
  );
}

export const corners = (box: Box | undefined): Point[] =>
  box
    ? [
        [box[0], box[1]],
        [box[0] + box[2] - 1, box[1] + box[3] - 1],
      ]
    : [];
