// The cells that the walk of a tree leaves out: all of a sheet's, and those of a list that are scrolled away.

import {
  type CellRange,
  clipRange,
  oneCell,
  parseRange,
  rangeName,
  sizeOf,
  span,
} from "../../../base/content/cell-range.ts";
import { showsNumber } from "../../../base/content/numbers.ts";
import type { Box } from "../../../base/geometry.ts";
import { shorten } from "../../../base/text.ts";
import type { Ref } from "../bus.ts";
import { type Depth, isExactly, mentions, type Searched } from "../content/depth.ts";
import type { Described } from "../describe.ts";
import { has, ROLE, statesOf } from "../roles.ts";
import { excerpt, tidy } from "../text.ts";
import type { Accessible } from "../tree.ts";
import { type Grid, type Position, positionsIn } from "./grid.ts";
import { isIn, searchColumns, type TextAt, textsAt } from "./search.ts";
import { Sheet } from "./sheet.ts";

const MAX_IN_VIEW = 4000;
const MAX_MATCHES = 1000;
/** The most rows, and columns, that are listed whole around a match. */
const MAX_ROWS = 200;
const MAX_COLUMNS = 40;
const MAX_LABEL = 200;
const MAX_VALUE = 300;
const ADDRESS_MARK = "\ncell ";

/** The table and the range in the key of a cell that is known by its address. */
export function readAddressKey(key: string): { table: string; range: CellRange } | undefined {
  const [table = "", address = ""] = key.split(ADDRESS_MARK);
  const range = parseRange(address);
  return range && { table, range };
}

/** Lists the cells of one table. */
export class CellLister {
  private view: CellRange | undefined;

  constructor(
    private readonly grid: Grid,
    private readonly depth: Depth,
    private readonly goesOn: () => Promise<boolean>,
  ) {}

  async list(): Promise<Searched<Described>> {
    const { grid, depth } = this;
    const range = parseRange(depth.address ?? "");
    const isAddressed = range && isIn(grid.whole, { row: range.bottom, column: range.right });
    const addressed = isAddressed && (await grid.hasAddresses()) ? [await this.byAddress(range)] : [];
    if (grid.isSheet ? !depth.sheets : depth.sought.length === 0) return { found: addressed, complete: true };
    this.view = await grid.inView();
    const { found, complete } = await (grid.isSheet ? this.ofSheet() : this.ofList());
    return { found: [...found.filter(({ key }) => !key || key !== addressed[0]?.key), ...addressed], complete };
  }

  private async ofSheet(): Promise<Searched<Described>> {
    const { grid, depth } = this;
    const sheet = new Sheet(grid);
    const positions = this.view ? positionsIn(this.view) : [];
    const [inView, cursor] = await Promise.all([textsAt(grid, positions.slice(0, MAX_IN_VIEW)), sheet.namedRange()]);
    const filled = inView.filter(({ text, row, column }) => text || (row === cursor?.top && column === cursor.left));
    const shown = await Promise.all(filled.map((cell) => this.byAddress(oneCell(cell.row, cell.column), cell.text)));
    const isAnswered = depth.stopsAtExact && filled.some(({ text }) => this.isMeant(text));
    const isWhole = positions.length <= MAX_IN_VIEW;
    if (depth.sought.length === 0 || isAnswered) return { found: shown, complete: isWhole };

    const bounds = await sheet.bounds(this.view);
    if (!bounds) return { found: shown, complete: false };
    // The columns that are known to be in use come first, in case time runs out.
    const firstRow = await textsAt(grid, positionsIn({ ...bounds, bottom: 0 }).slice(0, MAX_IN_VIEW));
    const used = new Set([...filled, ...firstRow].filter(({ text }) => text).map(({ column }) => column));
    const search = (columns: number[]) =>
      searchColumns(
        grid,
        columns,
        bounds,
        (text) => mentions(text, depth.sought) || this.isMeant(text),
        this.goesOn,
        this.view,
      );
    const likely = await search([...used].sort((a, b) => a - b));
    const isEnough = depth.stopsAtExact && likely.found.some(({ text }) => this.isMeant(text));
    const rest = await search(isEnough ? [] : span(0, bounds.right).filter((column) => !used.has(column)));
    const { found, complete } = await this.withRows([...likely.found, ...rest.found], [...used]);
    const hidden = found.filter((cell) => cell.text && !(this.view && isIn(this.view, cell)));
    return {
      found: [...shown, ...hidden.map((cell) => this.addressed(oneCell(cell.row, cell.column), cell.text))],
      complete: isWhole && complete && likely.complete && rest.complete,
    };
  }

  /** The sought texts that are a formatted spelling of a sheet's plain number. */
  private spellingsOf(text: string): string[] {
    return this.depth.sought.filter((one) => /[^\d.-]/.test(one) && showsNumber(one, text));
  }

  private isMeant(text: string): boolean {
    return isExactly(text, this.depth.sought) || this.spellingsOf(text).length > 0;
  }

  private async ofList(): Promise<Searched<Described>> {
    const { grid, depth } = this;
    const listed = new Set(grid.node.children.map(({ cell }) => `${cell?.row} ${cell?.column}`));
    const isHidden = ({ row, column }: Position) => !listed.has(`${row} ${column}`);
    if (grid.node.children.filter(({ cell }) => cell).length === sizeOf(grid.whole))
      return { found: [], complete: true };
    const columns = span(0, grid.columns - 1);
    const matches = await searchColumns(grid, columns, grid.whole, (text) => mentions(text, depth.sought), this.goesOn);
    const { found, complete } = await this.withRows(matches.found, columns);
    const elements = found
      .filter((cell) => cell.text && isHidden(cell))
      .map(({ text, ...cell }): Described => {
        const node = { ...this.nodeAt(cell), name: text };
        return { node, type: "item", label: excerpt(text, depth.sought[0] ?? "", MAX_LABEL), interactive: true };
      });
    return { found: elements, complete: complete && matches.complete };
  }

  /** The matches and the rest of their rows, in reading order. Of too many, the exact ones are kept first. */
  private async withRows(matches: TextAt[], columns: number[]): Promise<Searched<TextAt>> {
    const rank = ({ text }: TextAt) => Number(!isExactly(text, this.depth.sought));
    const kept = matches.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_MATCHES);
    const rows = [...new Set(kept.map(({ row }) => row))].slice(0, MAX_ROWS);
    const beside = rows.flatMap((row) => columns.slice(0, MAX_COLUMNS).map((column) => ({ row, column })));
    const cells = [...kept, ...(await textsAt(this.grid, beside))];
    const once = new Map(cells.map((cell) => [`${cell.row} ${cell.column}`, cell]));
    const found = [...once.values()].sort((a, b) => a.row - b.row || a.column - b.column);
    return { found, complete: kept.length === matches.length };
  }

  private async byAddress(range: CellRange, known?: string): Promise<Described> {
    const { grid } = this;
    const ref = await grid.cell({ row: range.top, column: range.left });
    const [text, states, visible] = await Promise.all([
      known ?? grid.textOf(ref),
      grid.bus.states(ref),
      ref && grid.shownBox(ref, grid.node.space),
    ]);
    const isShown = ref && visible && has(states, "showing");
    return this.addressed(range, text, isShown ? { ref, states, visible } : undefined);
  }

  private addressed(range: CellRange, text: string, shown?: { ref: Ref; states: number; visible: Box }): Described {
    const { grid, depth } = this;
    const label = rangeName(range);
    const node = { ...this.nodeAt({ row: range.top, column: range.left }), name: label, ...shown };
    const value = sizeOf(range) === 1 ? excerpt(text, depth.sought[0] ?? "", MAX_VALUE) : undefined;
    const states = shown ? statesOf(shown.states, ROLE.tableCell) : [];
    return {
      node: { ...node, box: shown?.visible ?? node.box },
      key: `atspi ${grid.node.ref.join(" ")}${ADDRESS_MARK}${label}`,
      type: "item",
      label,
      value,
      hints: value && grid.isSheet ? [shorten(tidy(value), MAX_VALUE), ...this.spellingsOf(text)] : undefined,
      states: states.length ? states : undefined,
      interactive: true,
      isCell: true,
    };
  }

  /** A cell out of view. It has no box, so it gets the one that it would have if all cells were of one size. */
  private nodeAt(cell: Position): Accessible {
    const { node: table, rows, columns } = this.grid;
    const view = this.view ?? clipRange({ top: 0, left: 0, bottom: 30, right: 10 }, rows, columns) ?? oneCell(0, 0);
    const [x, y, across, down] = table.box;
    const width = Math.ceil(across / (view.right - view.left + 1));
    const height = Math.max(10, Math.ceil(down / (view.bottom - view.top + 1)));
    const box: Box = [x + (cell.column - view.left) * width, y + (cell.row - view.top) * height, width, height];
    const ref: Ref = [table.ref[0], `${table.ref[1]}/${cell.row}/${cell.column}`];
    const { space } = table;
    const bare = { name: "", states: 0, visible: undefined, index: 0, count: 0, children: [] };
    return { ...bare, ref, role: ROLE.tableCell, box, space, parent: table, cell };
  }
}
