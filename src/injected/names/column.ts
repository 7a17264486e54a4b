// The header of the column that a field stands in.
import { shownText } from "../dom/text.ts";

const CELL = "td, th, [role=cell], [role=gridcell]";
const ROW = "tr, [role=row]";
const TABLE = "table, [role=table], [role=grid], [role=treegrid]";
const HEADER = "thead > tr > *, th:not([scope=row]), [role=columnheader]";
/** Headers are looked for in this many rows from the top. */
const HEADER_ROWS = 4;

/** The rows at the top of a table that hold only headers, but for empty corners. */
function headerRows(table: Element): Element[] {
  const rows: Element[] = [];
  const walker = document.createTreeWalker(table, NodeFilter.SHOW_ELEMENT);
  for (let seen = 0; seen < HEADER_ROWS && walker.nextNode(); ) {
    const row = walker.currentNode;
    if (!(row instanceof Element) || !row.matches(ROW)) continue;
    seen++;
    const isEmpty = (cell: Element) => !cell.textContent?.trim() && !cell.querySelector("input, select, textarea");
    if ([...row.children].every((cell) => cell.matches(HEADER) || isEmpty(cell))) rows.push(row);
  }
  return rows.filter((row) => row.closest(TABLE) === table);
}

/** The lowest header above the field's cell. Going by where cells are drawn allows for spans and hidden columns. */
export function columnHeader(field: Element): string {
  const cell = field.closest(CELL);
  const table = cell?.closest(TABLE);
  if (!cell || !table) return "";
  const { left, right, top } = cell.getBoundingClientRect();
  const rows = headerRows(table);
  if (rows.some((row) => row.contains(cell))) return "";
  const headers = rows.flatMap((row) => [...row.children]);
  const header = headers.findLast((one) => {
    const box = one.getBoundingClientRect();
    // One that spans the whole table is its title.
    const isTitle = one.parentElement?.childElementCount === 1 && cell.parentElement?.childElementCount !== 1;
    return !isTitle && box.left <= left + 2 && box.right >= right - 2 && box.top !== top;
  });
  return header ? shownText(header) : "";
}
