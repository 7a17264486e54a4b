// Reads the cells of a native table.
import { type CellRange, cellName, clipRange, heightOf, sizeOf, span, widthOf } from "../../base/content/cell-range.ts";
import { outsideTable } from "../../base/content/errors.ts";
import { Failure } from "../../base/errors.ts";
import { type CellRequest, type Content, MAX_CELLS } from "../../protocol/content.ts";
import { mayBeFormatted, mayShowAs } from "../atspi/tables/copied.ts";
import { CUT } from "../atspi/tables/formulas.ts";
import { type Grid, type Position, positionsIn } from "../atspi/tables/grid.ts";
import { readRows, textsAt } from "../atspi/tables/search.ts";
import { Sheet } from "../atspi/tables/sheet.ts";
import type { Actor } from "../elements/actor.ts";
import { goTo } from "./go-to.ts";
import type { InWindow } from "./holder.ts";
import type { ContentParts } from "./selection.ts";
import { selectedRows } from "./shown-text.ts";

/** For finding a sheet's first cell, and for reading formulas one at a time. */
const SLOW_MS = 5000;
const BATCH = 200;
const UNFORMATTED = "Numbers are given without their formats, which cannot be read";

/** The rows of a range that one call gives. */
function pageOf(range: CellRange, offset: number): CellRange {
  if (widthOf(range) > MAX_CELLS)
    throw new Failure("usage", `a row of ${widthOf(range)} cells is too long`, "Ask for fewer columns with `range`.");
  const top = range.top + offset;
  return { ...range, top, bottom: Math.min(range.bottom, top + Math.floor(MAX_CELLS / widthOf(range)) - 1) };
}

/** A sheet's used cells as they are shown, and where they lie. */
interface Shown {
  rows: string[][];
  top: number;
  left: number;
}

class SheetReader {
  readonly warnings: string[] = [];
  private readonly sheet: Sheet;

  constructor(
    private readonly parts: ContentParts,
    private readonly actor: Actor,
    private readonly grid: Grid,
    private readonly window: InWindow,
  ) {
    this.sheet = new Sheet(grid);
  }

  async read(asked: CellRange | undefined, offset: number): Promise<Content> {
    const { grid, sheet } = this;
    const [bounds, before, count, isEditing] = await Promise.all([
      grid.inView().then((view) => sheet.bounds(view)),
      sheet.namedRange(),
      sheet.selectedCount(),
      sheet.isEditing(),
    ]);
    const { stack, layer } = this.window;
    const isBusy =
      isEditing || stack.modalOver(layer) !== undefined || stack.above(layer).some(({ window }) => !window);
    const comesBack = count === 0 || (before && count === sizeOf(before) && (await this.actor.isActive(layer)));
    const mayTouch = !isBusy && Boolean(comesBack);
    try {
      const shown = mayTouch ? await this.shown(bounds) : undefined;
      const used = shown && {
        top: 0,
        left: 0,
        bottom: shown.top + shown.rows.length - 1,
        right: shown.left + (shown.rows[0]?.length ?? 0) - 1,
      };
      const wanted = asked ?? used ?? bounds;
      if (!wanted) throw new Failure("refused", "the sheet does not tell where its cells end", "Pass a `range`.");
      if (wanted.right < 0) return { cells: { top: 0, left: 0, rows: [], more: false }, warnings: [] };
      const page = pageOf(wanted, offset);
      const texts = await readRows(grid, page);
      const formatted =
        shown &&
        texts.map((row, y) =>
          row.map((_, x) => shown.rows[page.top + y - shown.top]?.[page.left + x - shown.left] ?? ""),
        );
      const agrees =
        formatted && texts.every((row, y) => row.every((text, x) => mayShowAs(text, formatted[y]?.[x] ?? "")));
      const why = isBusy
        ? "while a cell is edited, or a dialog or menu is open"
        : mayTouch
          ? "while rows are filtered out"
          : "without losing the selection";
      if (!agrees && texts.flat().some(mayBeFormatted)) this.warnings.push(`${UNFORMATTED} ${why}.`);
      const formulas = await this.formulas(positionsIn(page), mayTouch ? before : undefined);
      const more = page.bottom < wanted.bottom;
      const rows = agrees ? formatted : asked ? texts : trimmed(texts, more);
      return { cells: { top: page.top, left: page.left, rows, formulas, more }, warnings: this.warnings };
    } finally {
      if (mayTouch && before && count > 0) await goTo(this.actor, sheet, before);
    }
  }

  /** Undefined where it cannot be told which cells the copy stands for. It leaves out the empty ones around them. */
  private async shown(bounds: CellRange | undefined): Promise<Shown | undefined> {
    const { grid, sheet } = this;
    if (!bounds) return undefined;
    const first = await this.firstCell(bounds);
    if (first === "none") return { rows: [], top: 0, left: 0 };
    await grid.bus.call(grid.node.ref, "Selection.SelectAll");
    const rows = await selectedRows(this.parts, this.window).finally(() => sheet.clearSelection());
    const line = rows?.findIndex((row) => row.some(Boolean)) ?? -1;
    if (!rows || !first || line < 0) return undefined;
    const [top, left] = [first.row - line, first.column - (rows[line]?.findIndex(Boolean) ?? 0)];
    // It also leaves out rows that are filtered, so that the sheet then goes on below its end.
    const below = { top: top + rows.length, bottom: top + rows.length, left, right: left + (rows[0]?.length ?? 0) - 1 };
    if (top < 0 || left < 0 || (await textsAt(grid, positionsIn(below))).some(({ text }) => text)) return undefined;
    return { rows, top, left };
  }

  private async firstCell(bounds: CellRange): Promise<Position | "none" | undefined> {
    const end = performance.now() + SLOW_MS;
    for (
      let [top, count] = [0, 1];
      top <= bounds.bottom;
      [top, count] = [top + count, Math.ceil(BATCH / widthOf(bounds))]
    ) {
      if (performance.now() > end) return undefined;
      const found = (await textsAt(this.grid, positionsIn({ ...bounds, top, bottom: top + count - 1 }))).find(
        ({ text }) => text,
      );
      if (found) return found;
    }
    return "none";
  }

  /** A formula with a range in it is told whole only by the formula bar, so the cursor visits it and returns to `cursor`. */
  private async formulas(positions: Position[], cursor: CellRange | undefined): Promise<Record<string, string>> {
    const { grid, sheet } = this;
    const told = positions.map(async (position) => {
      const cell = await grid.cell(position);
      const formula = cell && (await sheet.formulaIn(cell));
      return cell && formula ? [{ name: cellName(position.row, position.column), cell, formula }] : [];
    });
    const found = (await Promise.all(told)).flat();
    const cut = () => found.filter(({ formula }) => formula.endsWith(CUT));
    const home = cursor && cut().length > 0 && (await grid.cell({ row: cursor.top, column: cursor.left }));
    const end = performance.now() + SLOW_MS;
    for (const one of home ? cut() : []) {
      if (performance.now() > end) break;
      await sheet.moveCursor(one.cell);
      const whole = await sheet.input();
      if (whole?.replace(/^\{/, "").startsWith(one.formula.slice(0, -1).replace(/^==/, "="))) one.formula = whole;
    }
    if (home) await sheet.moveCursor(home);
    const [first] = cut();
    if (first)
      this.warnings.push(
        `Formulas that end in ${CUT} are cut short, from ${first.name} on. Read those with \`range\`.`,
      );
    return Object.fromEntries(found.map(({ name, formula }) => [name, formula]));
  }
}

/** Without the empty columns at the right and, unless more follows, the empty rows at the end. */
function trimmed(rows: string[][], more: boolean): string[][] {
  const width = Math.max(1, ...rows.map((row) => row.findLastIndex(Boolean) + 1));
  return rows
    .slice(0, more ? undefined : rows.findLastIndex((row) => row.some(Boolean)) + 1)
    .map((row) => row.slice(0, width));
}

export async function readTable(
  parts: ContentParts,
  actor: Actor,
  grid: Grid,
  window: InWindow,
  request: CellRequest,
): Promise<Content> {
  const { range, offset } = request;
  const wanted = clipRange(range ?? grid.whole, grid.rows, grid.columns);
  if (range && !wanted) throw outsideTable(range, grid.rows, grid.columns);
  if (grid.isSheet) return new SheetReader(parts, actor, grid, window).read(range && wanted, offset);
  if (!wanted || offset >= heightOf(wanted)) return { cells: { top: 0, left: 0, rows: [], more: false }, warnings: [] };
  const page = pageOf(wanted, offset);
  const [rows, titles] = await Promise.all([
    readRows(grid, page),
    Promise.all(span(page.left, page.right).map((column) => grid.titleOf(column))),
  ]);
  const headers = titles.some(Boolean) ? titles : undefined;
  return { cells: { top: page.top, left: page.left, rows, headers, more: page.bottom < wanted.bottom }, warnings: [] };
}
