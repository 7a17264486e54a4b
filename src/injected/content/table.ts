// A table's cells as rows of text, whether it is a `<table>` or is made of ARIA roles.
import { clipRange, heightOf, span, widthOf } from "../../base/content/cell-range.ts";
import { outsideTable } from "../../base/content/errors.ts";
import { type CellRequest, type Content, MAX_CELLS } from "../../protocol/content.ts";
import { isShown, pageText } from "../dom/page-text.ts";
import { isSecret } from "../dom/states.ts";
import { childrenOf, queryAll } from "../dom/tree.ts";

const MAX_CELL_TEXT = 10_000;
const MAX_SPAN = 1000;
const ROW = "tr, [role=row]";
const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";

export const TABLE = "table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]";

/** The shown elements of a kind below `root`, without those in an inner table or in one another. */
function partsOf(root: Element, selector: string): Element[] {
  return childrenOf(root).flatMap((child) => {
    if (!(child instanceof Element) || getComputedStyle(child).display === "none") return [];
    if (child.matches(selector)) return [child];
    // A grid may lay its rows out with a `<table>`.
    return child.matches(TABLE) && root.localName === "table" ? [] : partsOf(child, selector);
  });
}

const spanOf = (cell: Element, axis: "row" | "col") =>
  Math.min(MAX_SPAN, Number(cell.getAttribute(`${axis}span`) ?? cell.getAttribute(`aria-${axis}span`)) || 1);

/** Each cell at its row and column. The other places that a merged cell takes up are null. */
function layOut(rows: Element[]): (Element | null | undefined)[][] {
  const grid = rows.map((): (Element | null | undefined)[] => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of partsOf(row, CELL)) {
      while (grid[top]?.[left] !== undefined) left++;
      for (const line of grid.slice(top, top + spanOf(cell, "row")))
        for (const column of span(left, left + spanOf(cell, "col") - 1))
          line[column] = line === grid[top] && column === left ? cell : null;
    }
  }
  return grid;
}

function textOf(cell: Element | null | undefined): string {
  if (!cell) return "";
  const typed = queryAll("input:not([type=checkbox], [type=radio], [type=hidden], [type=file])", cell)
    .filter((input) => isShown(input) && !isSecret(input))
    .map((input) => (input instanceof HTMLInputElement ? input.value : ""));
  return [pageText(MAX_CELL_TEXT, cell), ...typed].filter(Boolean).join(" ").trim();
}

export function readTable(table: Element, { range, offset }: CellRequest): Content {
  const grid = layOut(partsOf(table, ROW));
  const columns = grid.reduce((most, row) => Math.max(most, row.length), 0);
  const wanted = clipRange(range ?? { top: 0, left: 0, bottom: grid.length, right: columns }, grid.length, columns);
  if (range && !wanted) throw outsideTable(range, grid.length, columns);
  if (!wanted) return { cells: { top: 0, left: 0, rows: [], more: false }, warnings: [] };
  const count = Math.min(heightOf(wanted) - offset, Math.ceil(MAX_CELLS / widthOf(wanted)));
  const top = wanted.top + offset;
  const rows = span(top, top + count - 1).map((row) =>
    span(wanted.left, wanted.right).map((column) => textOf(grid[row]?.[column])),
  );
  const cells = { top, left: wanted.left, rows, more: offset + count < heightOf(wanted) };
  // -1 stands for a number of rows that the page does not know.
  const declared = Number(table.ariaRowCount ?? 0);
  if (declared >= 0 && declared <= grid.length) return { cells, warnings: [] };
  const warning = `The page draws only ${grid.length} of this table's rows, and addresses count those. Scroll it for the others.`;
  return { cells, unknown: true, warnings: [warning] };
}
