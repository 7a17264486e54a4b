import { Failure, quote } from "../../base/errors.ts";
import type { Box, Point } from "../../base/geometry.ts";

const NUMBER = /^-?\d{1,200}(\.\d+)?$/;

/** `x,y,w,h`, with any brackets and spaces. Empty is the whole screen. */
export function parseRegion(text: string): Box | undefined {
  if (text.trim() === "") return undefined;
  const parts = text
    .slice(0, 200)
    .trim()
    .replace(/^[[(]|[\])]$/g, "")
    .trim()
    .split(/\s*[,\s]\s*/);
  const numbers = parts.map((part) => (NUMBER.test(part) ? Math.round(Number(part)) : Number.NaN));
  const [x = 0, y = 0, width = 0, height = 0] = numbers;
  if (text.length <= 200 && numbers.length === 4 && !numbers.some(Number.isNaN) && width > 0 && height > 0)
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

const MAX_PATH_POINTS = 200;

/** `x,y x,y`, with any brackets and separators. Empty is no point. */
export function parsePath(text: string): Point[] {
  const parts = text.slice(0, 40 * MAX_PATH_POINTS).match(/[^\s,;[\]()]+/g) ?? [];
  if (text.length > 40 * MAX_PATH_POINTS || parts.length > 2 * MAX_PATH_POINTS)
    throw new Failure("usage", `the path has more than ${MAX_PATH_POINTS} points`, "Draw it in several drags.");
  if (parts.length % 2 || !parts.every((part) => NUMBER.test(part)))
    throw new Failure("usage", `${quote(text)} is not a path`, 'Give points in screen pixels, such as "10,10 80,40".');
  const at = (index: number) => Math.round(Number(parts[index]));
  return Array.from({ length: parts.length / 2 }, (_, index) => [at(2 * index), at(2 * index + 1)]);
}
