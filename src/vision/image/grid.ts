import { type Box, intersect } from "../../base/geometry.ts";

const CELL = 32;
const MAX_COLUMNS = 4096;

export const right = (box: Box): number => box[0] + box[2];
export const bottom = (box: Box): number => box[1] + box[3];

export const grown = ([x, y, width, height]: Box, across: number, down = across): Box => [
  x - across,
  y - down,
  width + 2 * across,
  height + 2 * down,
];

/** The same arithmetic on each of a box's four numbers. */
export const mapBox = ([x, y, width, height]: Box, change: (value: number) => number): Box => [
  change(x),
  change(y),
  change(width),
  change(height),
];

/** The part of a box that lies in an image. It is empty where none does. */
export const clipped = (box: Box, { width, height }: { width: number; height: number }): Box =>
  intersect(box, [0, 0, width, height]) ?? [0, 0, 0, 0];

function eachCell(box: Box, visit: (key: number) => void): void {
  for (let row = Math.floor(box[1] / CELL); row * CELL < bottom(box); row++) {
    for (let column = Math.floor(box[0] / CELL); column * CELL < right(box); column++)
      visit(row * MAX_COLUMNS + column);
  }
}

/** Finds the items near a box without visiting all: a photo has tens of thousands of blobs. */
export class Grid<Item> {
  private readonly cells = new Map<number, Item[]>();

  static of(boxes: Box[]): Grid<Box> {
    const grid = new Grid<Box>();
    for (const box of boxes) grid.add(box, box);
    return grid;
  }

  add(box: Box, item: Item): void {
    eachCell(box, (key) => {
      const cell = this.cells.get(key);
      if (!cell) this.cells.set(key, [item]);
      else if (cell.at(-1) !== item) cell.push(item);
    });
  }

  /** Every item that was added with a box that meets this one, and some others. */
  near(box: Box): Item[] {
    const items = new Set<Item>();
    eachCell(box, (key) => {
      for (const item of this.cells.get(key) ?? []) items.add(item);
    });
    return [...items];
  }
}
