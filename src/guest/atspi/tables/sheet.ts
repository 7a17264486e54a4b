// What a spreadsheet has beside its cells: a cursor, a selection, scroll bars and a formula bar.
import { type CellRange, parseRange } from "../../../base/content/cell-range.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import type { FormulaBar } from "../node.ts";
import { has, ROLE } from "../roles.ts";
import { readParagraphs, readText } from "../text.ts";
import { type Accessible, ancestors, descendants } from "../tree.ts";
import { formulaOf } from "./formulas.ts";
import type { Grid } from "./grid.ts";

const paneOf = (table: Accessible) => ancestors(table).find(({ role }) => role === ROLE.scrollPane);

export const scrollBarsOf = (table: Accessible): Accessible[] =>
  paneOf(table)?.children.filter(({ role }) => role === ROLE.scrollBar) ?? [];

export function formulaBarOf(table: Accessible): FormulaBar {
  if (table.formulaBar) return table.formulaBar;
  const bar = paneOf(table)?.parent?.children.find(({ role }) => role === ROLE.toolBar);
  const inBar = bar ? [...descendants(bar)] : [];
  return {
    nameBox: inBar.find(({ role, states }) => role === ROLE.text && has(states, "editable"))?.ref,
    inputLine: inBar.find(({ role }) => role === ROLE.paragraph)?.parent?.ref,
  };
}

export class Sheet {
  readonly bus: AccessibilityBus;
  readonly nameBox: Ref | undefined;
  private readonly inputLine: Ref | undefined;

  constructor(readonly grid: Grid) {
    this.bus = grid.bus;
    ({ nameBox: this.nameBox, inputLine: this.inputLine } = formulaBarOf(grid.node));
  }

  /**
   * A range outside which every cell is empty; undefined where that cannot be told. No call gives the used cells, but
   * each scroll bar ends one screenful after the last of them, or after the view.
   */
  async bounds(view: CellRange | undefined): Promise<CellRange | undefined> {
    const [down, across] = await Promise.all([this.barRange(true), this.barRange(false)]);
    if (!view || !down || !across) return undefined;
    // Frozen rows and columns come before a bar's start.
    const last = ([at, end]: [number, number], first: number, final: number, count: number) =>
      Math.min(count - 1, Math.max(final, end + Math.max(0, first - at) - (final - first - 2)));
    const { rows, columns } = this.grid;
    return {
      top: 0,
      left: 0,
      bottom: last(down, view.top, view.bottom, rows),
      right: last(across, view.left, view.right, columns),
    };
  }

  /** It ends in `CUT` where only its start is told. The formula bar has all of the one at the cursor. */
  async formulaIn(cell: Ref): Promise<string | undefined> {
    return formulaOf((await this.bus.call<Record<string, string>>(cell, "Accessible.GetAttributes"))?.Formula);
  }

  /** What the formula bar shows; undefined where it is hidden. */
  async input(): Promise<string | undefined> {
    return this.inputLine && readParagraphs(this.bus, this.inputLine);
  }

  /** The selected range, or the cell at the cursor, by the name box. Undefined where that is hidden or has a name. */
  async namedRange(): Promise<CellRange | undefined> {
    return parseRange((this.nameBox && (await readText(this.bus, this.nameBox))) ?? "");
  }

  /** How many cells are selected. The cursor alone selects none. */
  async selectedCount(): Promise<number> {
    const { ref } = this.grid.node;
    const [count = 0, all] = await Promise.all([
      this.bus.get<number>(ref, "Selection.NSelectedChildren"),
      // Their number does not fit the reply where whole rows or the whole sheet are selected.
      this.bus.call<boolean>(ref, "Table.IsSelected", "ii", this.grid.rows - 1, this.grid.columns - 1),
    ]);
    return all || count < 0 ? Number.POSITIVE_INFINITY : count;
  }

  /** While a cell is being edited, its editor is a second child of the document. */
  async isEditing(): Promise<boolean> {
    const children =
      (await this.bus.call<Ref[]>(this.grid.node.parent?.ref ?? ["", ""], "Accessible.GetChildren")) ?? [];
    const others = children.filter((child) => child[1] !== this.grid.node.ref[1]);
    const states = await Promise.all(others.map((child) => this.bus.states(child)));
    const roles = await Promise.all(others.map((child) => this.bus.call<number>(child, "Accessible.GetRole")));
    return others.some((_, at) => roles[at] === ROLE.panel && has(states[at] ?? 0, "editable"));
  }

  /** Moves the cursor, with no scrolling and no change to the selection. */
  async moveCursor(cell: Ref): Promise<void> {
    await this.bus.call(cell, "Component.GrabFocus");
  }

  async clearSelection(): Promise<void> {
    await this.bus.call(this.grid.node.ref, "Selection.ClearSelection");
  }

  private async barRange(vertical: boolean): Promise<[at: number, end: number] | undefined> {
    const bar = scrollBarsOf(this.grid.node).findLast(({ states }) => has(states, "vertical") === vertical);
    const [at, end] = await Promise.all(
      ["Value.CurrentValue", "Value.MaximumValue"].map((name) => bar && this.bus.get<number>(bar.ref, name)),
    );
    return at === undefined || end === undefined ? undefined : [at, end];
  }
}
