// Finds the fields that have no text to be found by: checkboxes, and text fields that are empty.
import { type Box, shareInside } from "../../base/geometry.ts";
import type { GrayImage } from "../image/gray.ts";
import { grown } from "../image/grid.ts";

const SAME_SHADE = 3;
const EDGE_STEP = 18;
const CHECKBOX = { least: 9, most: 24 };
const FIELD = { lowest: 13, highest: 48, narrowest: 40 };
/** How far from a field's ends its caret, its rounded corners and its border may lie. */
const MARGIN = 8;
/** A field is nearly white, or in a dark theme nearly black. Grey bars are buttons and tracks. */
const isPaper = (shade: number) => shade >= 245 || shade <= 60;

/** The shades in a box, row by row. What lies outside the image is NaN, and so passes no comparison. */
function shadesIn({ width, height, data }: GrayImage, [x, y, across, down]: Box): number[] {
  return Array.from({ length: across * down }, (_, at) => {
    const [column, row] = [x + (at % across), y + Math.floor(at / across)];
    return column < 0 || row < 0 || column >= width || row >= height ? Number.NaN : (data[row * width + column] ?? 0);
  });
}

const isEven = (shades: number[], within: number) => shades.every((one) => Math.abs(one - (shades[0] ?? 0)) <= within);

/** The four sides of a box, each one pixel thick and without `corner` pixels at its ends. */
const sidesOf = ([x, y, width, height]: Box, corner: number): Box[] => [
  [x + corner, y, width - 2 * corner, 1],
  [x + corner, y + height - 1, width - 2 * corner, 1],
  [x, y + corner, 1, height - 2 * corner],
  [x + width - 1, y + corner, 1, height - 2 * corner],
];

/** Whether a blob is a small square frame that stands by itself. A letter is rounder, or has neighbours. */
export function isCheckbox(screen: GrayImage, box: Box): boolean {
  const [, , width, height] = box;
  if (height < CHECKBOX.least || height > CHECKBOX.most || Math.abs(width - height) > 1) return false;
  const isPlain = (around: Box, corner: number) =>
    sidesOf(around, corner).every((side) => isEven(shadesIn(screen, side), EDGE_STEP));
  // A filled square is a legend's or a palette's.
  return (
    isPlain(box, height < 14 ? 1 : 2) &&
    isPlain(grown(box, 2), 0) &&
    !isEven(shadesIn(screen, grown(box, -1)).concat(shadesIn(screen, sidesOf(box, 2)[0] ?? box)), EDGE_STEP)
  );
}

/** Whether a plain area is a field: closed on all sides, by a border that is not a table's rule. */
function isEmptyField(screen: GrayImage, [x, y, width, height]: Box, paper: number): boolean {
  const differs = (shade: number) => Math.abs(shade - paper) > SAME_SHADE;
  const isEdge = (box: Box) => shadesIn(screen, box).some((shade) => Math.abs(shade - paper) > EDGE_STEP);
  const [inner, middle] = [width - 2 * MARGIN, y + (height >> 1)];
  const [above, below]: [Box, Box] = [
    [x + MARGIN, y - 1, inner, 1],
    [x + MARGIN, y + height, inner, 1],
  ];
  const goesOn = (column: number) =>
    shadesIn(screen, [column, y - 1, 1, 1]).every(differs) && !shadesIn(screen, [column, y + 1, 1, 1]).some(differs);
  return (
    [above, below].every((side) => shadesIn(screen, side).every(differs)) &&
    isEdge([x + MARGIN, y - 2, 1, 2]) &&
    isEdge([x - MARGIN, middle, MARGIN, 1]) &&
    isEdge([x + width, middle, MARGIN, 1]) &&
    !goesOn(x - MARGIN) &&
    !goesOn(x + width + MARGIN) &&
    !shadesIn(screen, [x + MARGIN, y, width - MARGIN, height]).some(differs)
  );
}

/** Each is found by its top row: a long run of one shade, below another shade. */
export function findEmptyFields(screen: GrayImage): Box[] {
  const { width, height, data } = screen;
  const found: Box[] = [];
  for (let y = 1; y < height - FIELD.lowest; y++) {
    for (let x = 0, start = 0; x <= width; x++) {
      const paper = data[y * width + start] ?? 0;
      if (x < width && data[y * width + x] === paper) continue;
      const [left, length, middle] = [start, x - start, y * width + ((start + x) >> 1)];
      start = x;
      if (length < FIELD.narrowest || !isPaper(paper) || data[middle - width] === paper) continue;
      let rows = 1;
      while (rows <= FIELD.highest && data[middle + rows * width] === paper) rows++;
      const box: Box = [left, y, length, rows];
      if (rows < FIELD.lowest || rows > FIELD.highest || length < 2 * rows) continue;
      if (isEmptyField(screen, box, paper) && !found.some((other) => shareInside(box, other) > 0.5)) found.push(box);
    }
  }
  return found;
}
