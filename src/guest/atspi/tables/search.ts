// Goes through a table's cells for a text, as far as time allows.
import { type CellRange, span, widthOf } from "../../../base/content/cell-range.ts";
import type { Searched } from "../content/depth.ts";
import { type Grid, type Position, positionsIn } from "./grid.ts";

const BATCH = 400;

export type TextAt = Position & { text: string };

export const textsAt = (grid: Grid, positions: Position[]): Promise<TextAt[]> =>
  Promise.all(positions.map(async (position) => ({ ...position, text: await grid.textAt(position) })));

/** The cells of some columns whose text passes a test. `goesOn` is asked before each batch of calls. */
export async function searchColumns(
  grid: Grid,
  columns: number[],
  { bottom }: CellRange,
  passes: (text: string) => boolean,
  goesOn: () => Promise<boolean>,
  skipped?: CellRange,
): Promise<Searched<TextAt>> {
  const found: TextAt[] = [];
  const step = Math.ceil(BATCH / columns.length);
  for (let top = 0; top <= bottom && columns.length > 0; top += step) {
    if (!(await goesOn())) return { found, complete: false };
    const positions = span(top, Math.min(bottom, top + step - 1))
      .flatMap((row) => columns.map((column) => ({ row, column })))
      .filter((position) => !skipped || !isIn(skipped, position));
    found.push(...(await textsAt(grid, positions)).filter(({ text }) => passes(text)));
  }
  return { found, complete: true };
}

export const isIn = ({ top, left, bottom, right }: CellRange, { row, column }: Position): boolean =>
  row >= top && row <= bottom && column >= left && column <= right;

/** The texts of a range, row by row. */
export async function readRows(grid: Grid, range: CellRange): Promise<string[][]> {
  const cells = await textsAt(grid, positionsIn(range));
  const width = widthOf(range);
  return span(0, cells.length / width - 1).map((row) =>
    cells.slice(row * width, (row + 1) * width).map(({ text }) => text),
  );
}
