// Cells' addresses, as spreadsheets write them. The injected script uses these too.

/** Rows and columns count from 0, and both ends belong to the range. */
export interface CellRange {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

const ADDRESS = /^\$?([A-Z]{1,3})\$?([1-9]\d{0,7})$/i;

export const columnName = (column: number): string =>
  (column < 26 ? "" : columnName(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

export const cellName = (row: number, column: number): string => `${columnName(column)}${row + 1}`;

export const oneCell = (row: number, column: number): CellRange => ({
  top: row,
  left: column,
  bottom: row,
  right: column,
});

export const heightOf = ({ top, bottom }: CellRange): number => bottom - top + 1;
export const widthOf = ({ left, right }: CellRange): number => right - left + 1;
export const sizeOf = (range: CellRange): number => heightOf(range) * widthOf(range);

export function rangeName(range: CellRange): string {
  const first = cellName(range.top, range.left);
  return sizeOf(range) === 1 ? first : `${first}:${cellName(range.bottom, range.right)}`;
}

function parseCell(text: string): { row: number; column: number } | undefined {
  const [, letters, digits] = ADDRESS.exec(text.trim()) ?? [];
  if (!letters) return undefined;
  const column = [...letters.toUpperCase()].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(digits) - 1, column: column - 1 };
}

/** `B10`, or two opposite corners as in `A1:D20`. Undefined for any other text. */
export function parseRange(text: string): CellRange | undefined {
  const corners = text.split(":").map(parseCell);
  const [from, to] = [corners[0], corners.at(-1)];
  if (!from || !to || corners.length > 2) return undefined;
  return {
    top: Math.min(from.row, to.row),
    left: Math.min(from.column, to.column),
    bottom: Math.max(from.row, to.row),
    right: Math.max(from.column, to.column),
  };
}

/** The part of a range that a table of this size has; undefined where that is nothing. */
export function clipRange(range: CellRange, rows: number, columns: number): CellRange | undefined {
  const clipped = { ...range, bottom: Math.min(range.bottom, rows - 1), right: Math.min(range.right, columns - 1) };
  return heightOf(clipped) > 0 && widthOf(clipped) > 0 ? clipped : undefined;
}

/** The whole numbers from `first` to `last`. */
export const span = (first: number, last: number): number[] =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => first + at);
