// Finds what has only moved up or down between two pictures, so that a viewer can copy it from the one that it has.
import { type Box, type Frame, union } from "../../base/geometry.ts";
import type { Scrolled } from "../../protocol/viewing.ts";

/** Pictures are compared in cells of this size. */
const [CELL_WIDTH, CELL_HEIGHT] = [32, 16];
/** Short pieces of rows are looked for in the old picture, on a grid with so many to a side. */
const SAMPLES = 12;
const LEAST_VOTES = 4;
/** A piece that is found more often than this is a pattern, and tells nothing. */
const MOST_MATCHES = 8;
/** Each patch costs the viewer a decoding, so more than these are joined. */
const MAX_PATCHES = 24;
const JOINED_ROWS = 64;

const wordsOf = ({ data }: Frame) => new Int32Array(data.buffer, data.byteOffset, data.length / 4);

function isSame(a: Int32Array, from: number, b: Int32Array, to: number, length: number): boolean {
  for (let at = 0; at < length; at++) if (a[from + at] !== b[to + at]) return false;
  return true;
}

/** How far down most of the box has moved. */
function findShift(before: Int32Array, after: Int32Array, width: number, [left, top, across, down]: Box) {
  const votes = new Map<number, number>();
  const length = Math.min(CELL_WIDTH, across);
  for (let sample = 0; sample < SAMPLES ** 2; sample++) {
    const x = left + Math.floor(((across - length) * (sample % SAMPLES)) / (SAMPLES - 1));
    const first = top + Math.floor((down * sample) / SAMPLES ** 2);
    // The first row from there that has changed and is not of one colour.
    for (let y = first; y < Math.min(top + down, first + JOINED_ROWS); y++) {
      const at = y * width + x;
      if (isSame(after, at, after, at + 1, length - 1) || isSame(before, at, after, at, length)) continue;
      const shifts: number[] = [];
      for (let row = top; row < top + down && shifts.length <= MOST_MATCHES; row++)
        if (isSame(before, row * width + x, after, at, length)) shifts.push(y - row);
      if (shifts.length <= MOST_MATCHES) for (const shift of shifts) votes.set(shift, (votes.get(shift) ?? 0) + 1);
      break;
    }
  }
  const [shift, count = 0] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
  return count >= LEAST_VOTES ? shift : undefined;
}

/** Joins neighbouring cells, given row by row, into boxes. */
function joinCells(cells: Box[]): Box[] {
  const runs: Box[] = [];
  for (const cell of cells) {
    const last = runs.at(-1);
    if (last && last[1] === cell[1] && last[0] + last[2] === cell[0]) last[2] += cell[2];
    else runs.push([...cell]);
  }
  const byBottom = new Map<string, Box>();
  for (const [x, y, width, height] of runs) {
    const [, top = y] = byBottom.get(`${x} ${width} ${y}`) ?? [];
    byBottom.delete(`${x} ${width} ${y}`);
    byBottom.set(`${x} ${width} ${y + height}`, [x, top, width, y + height - top]);
  }
  return [...byBottom.values()];
}

/** Few boxes that cover these cells: one for each that is large, and for the rest one for each band of rows. */
function coverCells(cells: Box[]): Box[] {
  const boxes = joinCells(cells).sort((a, b) => b[2] * b[3] - a[2] * a[3]);
  const bands = Map.groupBy(boxes.slice(MAX_PATCHES), ([, y]) => Math.floor(y / JOINED_ROWS));
  return [...boxes.slice(0, MAX_PATCHES), ...bands.values().map((band) => band.reduce(union))];
}

/**
 * Two frames of one size differ only within `changed`. Copying `scrolled`, and then the pixels of `rest`, turns the
 * first into the second. Undefined where nothing has scrolled.
 */
export function findScroll(old: Frame, now: Frame, changed: Box): { scrolled: Scrolled; rest: Box[] } | undefined {
  const [before, after, { width, height }] = [wordsOf(old), wordsOf(now), now];
  const [left, top, across, down] = changed;
  const by = down > 4 * CELL_HEIGHT ? findShift(before, after, width, changed) : undefined;
  if (!by) return undefined;
  const holds = ([x, y, columns, rows]: Box, shift: number) => {
    if (y - shift < 0 || y + rows - shift > height) return false;
    for (let row = y; row < y + rows; row++)
      if (!isSame(before, (row - shift) * width + x, after, row * width + x, columns)) return false;
    return true;
  };
  const moved: Box[] = [];
  const fresh: Box[] = [];
  for (let y = top; y < top + down; y += CELL_HEIGHT) {
    const row: { cell: Box; isMoved: boolean }[] = [];
    for (let x = left; x < left + across; x += CELL_WIDTH) {
      const cell: Box = [x, y, Math.min(CELL_WIDTH, left + across - x), Math.min(CELL_HEIGHT, top + down - y)];
      row.push({ cell, isMoved: holds(cell, by) });
    }
    const isNew = row.map(({ cell, isMoved }) => !isMoved && !holds(cell, 0));
    // A line that is mostly new goes whole, since its gaps cost less than more patches would.
    const isWhole = isNew.filter(Boolean).length > row.length / 4;
    const [first, last] = [isNew.indexOf(true), isNew.lastIndexOf(true)];
    for (const [index, { cell, isMoved }] of row.entries()) {
      if (isNew[index] || (isWhole && index > first && index < last)) fresh.push(cell);
      else if (isMoved) moved.push(cell);
    }
  }
  return { scrolled: { by, boxes: joinCells(moved) }, rest: coverCells(fresh) };
}
