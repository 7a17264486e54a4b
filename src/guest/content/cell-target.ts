import { type CellRange, oneCell, rangeName, sizeOf } from "../../base/content/cell-range.ts";
import { until } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { afterScrolling, disabled, gone } from "../../base/element-errors.ts";
import { Failure } from "../../base/errors.ts";
import { type Box, intersect } from "../../base/geometry.ts";
import type { Ref } from "../atspi/bus.ts";
import type { Place } from "../atspi/content/contents.ts";
import { boxOf } from "../atspi/node.ts";
import { has, isDisabled, stateBits } from "../atspi/roles.ts";
import { readAddressKey } from "../atspi/tables/cells.ts";
import { Grid, type Position } from "../atspi/tables/grid.ts";
import { searchColumns } from "../atspi/tables/search.ts";
import { Sheet } from "../atspi/tables/sheet.ts";
import { readName } from "../atspi/text.ts";
import type { Actor, Press } from "../elements/actor.ts";
import type { Clickable, ClickPoint } from "../elements/target.ts";
import { goTo } from "./go-to.ts";
import { findHolder, type Held, pointIn, requireUnblocked, takeKeyboard } from "./holder.ts";
import { clickableBox, scrollToCell } from "./scroll-grid.ts";
import { type ContentParts, SHIFT_CLICK } from "./selection.ts";

const SEARCH_MS = 5000;
/** A sheet's cell that lies more rows or columns away is gone to by its address, which moves the cursor too. */
const FAR = 1200;

export interface FoundCells extends Held {
  grid: Grid;
  range: CellRange;
  /** The range's first cell. */
  position: Position;
}

/** A cell of a native table, in view or not: one that is known by its address, or by its text and its row's. */
export class CellTarget implements Clickable {
  private constructor(
    private readonly parts: ContentParts,
    private readonly actor: Actor,
    private readonly table: string,
    private readonly known: CellRange | NonNullable<Place["cell"]>,
    readonly name: string,
  ) {}

  static byKey(parts: ContentParts, actor: Actor, key: string, name: string): CellTarget | undefined {
    const address = readAddressKey(key);
    if (address) return new CellTarget(parts, actor, address.table, address.range, name);
    const place = parts.scene.trees?.native.contents.places.get(key);
    return place?.cell && new CellTarget(parts, actor, place.holder, place.cell, name);
  }

  get isOfList(): boolean {
    return "texts" in this.known;
  }

  get label(): string {
    return "label" in this.known ? this.known.label : rangeName(this.known);
  }

  async find(): Promise<FoundCells> {
    const { known, name } = this;
    const held = await findHolder(this.parts, this.actor, this.table, name);
    const grid = await Grid.of(held.native.bus, held.node);
    if (!grid) throw gone(name);
    const range = "texts" in known ? oneCell(await this.rowOf(grid, known), known.column) : known;
    if (range.bottom >= grid.rows || range.right >= grid.columns) throw gone(name);
    return { ...held, grid, range, position: { row: range.top, column: range.left } };
  }

  async locate(): Promise<ClickPoint> {
    return this.pointAt(await this.find());
  }

  /** A range is selected, and another button is then pressed on its first cell. */
  async click(press: Press): Promise<ClickPoint> {
    const { actor, known, name } = this;
    if ("texts" in known) return actor.click(this, press);
    if (sizeOf(known) === 1) return this.clickOne(press);
    if (press.modifiers.length > 0 || press.count > 1)
      throw new Failure("usage", `${name} is a range, which takes no \`modifiers\` or \`count\``, "Click its corners.");
    const found = await this.find();
    await this.select(found);
    if (press.button !== 1) return actor.click(this, press);
    const box = await clickableBox(found.grid, found.position);
    return { point: pointIn(found, box ?? found.node.visible, name), label: this.label };
  }

  async select(found: FoundCells): Promise<void> {
    const { actor, name } = this;
    const { grid, range } = found;
    await takeKeyboard(this.parts, found, name);
    if (grid.isSheet) return goTo(actor, new Sheet(grid), range);
    const corner = (position: Position): Clickable => ({ name, locate: () => this.pointAt({ ...found, position }) });
    await actor.clickAfresh(corner(found.position));
    if (sizeOf(range) > 1) await actor.click(corner({ row: range.bottom, column: range.right }), SHIFT_CLICK);
  }

  /** A sheet says where its cursor is, so a plain click is checked. */
  private async clickOne(press: Press): Promise<ClickPoint> {
    const { actor, name } = this;
    const found = await this.find();
    const { grid, position } = found;
    const clicked = actor.click({ name, locate: () => this.pointAt(found) }, press);
    if (!grid.isSheet || press.button !== 1 || press.count > 1 || press.modifiers.length > 0) return clicked;
    const at = await clicked.catch((cause) => {
      if (cause instanceof Failure && cause.details.cause === "offscreen") return undefined;
      throw cause;
    });
    if (!at) {
      // The tree gives no place for a cell of a frozen row or column.
      await this.select(found);
      actor.warnings.push("It is frozen or hidden, so it was selected by its address and not clicked.");
      return { point: pointIn(found, grid.node.visible, name), label: this.label };
    }
    const hasCursor = async () => has(await grid.bus.states(await grid.cell(position)), "focused");
    // The click has happened, so an app that is too busy to answer is no failure.
    const moved = await until(hasCursor, { ms: 1000 }).catch(dropped("checking a click on a cell", "unknown"));
    if (moved === "unknown") actor.warnings.push("The app is busy, so where its cursor went is not known.");
    else if (!moved)
      actor.warnings.push("The cursor has not moved to it. A chart may lie over it, or a formula was being typed.");
    return at;
  }

  /** A list's rows move as it is sorted, filtered and added to. */
  private async rowOf(grid: Grid, { row, column, texts, isUnique }: NonNullable<Place["cell"]>): Promise<number> {
    const fits = async (at: number) => {
      const now = await Promise.all(texts.map((one) => grid.textAt({ row: at, column: one.column })));
      return texts.every(({ text }, index) => text === now[index]);
    };
    if (row < grid.rows && (await fits(row))) return row;
    const { column: searched = column, text } = texts.find((one) => one.text) ?? {};
    const end = performance.now() + SEARCH_MS;
    const goesOn = async () => performance.now() < end;
    const { found } = await searchColumns(grid, [searched], grid.whole, (one) => one === text, goesOn);
    // Another cell of the row, such as its size or its progress, may have changed.
    const fitting =
      isUnique && found.length === 1 && searched === column
        ? [true]
        : await Promise.all(found.map((one) => fits(one.row)));
    const [only, another] = found.filter((_, at) => fitting[at]);
    if (!only || another) throw gone(this.name);
    return only.row;
  }

  private async pointAt(found: FoundCells): Promise<ClickPoint> {
    const { name, label } = this;
    const { grid, position } = found;
    requireUnblocked(found, name);
    const cell = await grid.cell(position);
    const states = cell && (await grid.bus.call<number[]>(cell, "Accessible.GetState"));
    if (!cell || !states) throw gone(name);
    if (isDisabled(stateBits(states)) || isDisabled(grid.node.states)) throw disabled(name);
    const inView = await clickableBox(grid, position);
    try {
      const box = inView ?? (await this.bringIntoView(found));
      const point = pointIn(found, box && (await this.partOf(grid, position, box)), name);
      return { point, label, scrolled: !inView };
    } catch (cause) {
      throw inView ? cause : afterScrolling(cause);
    }
  }

  private async bringIntoView(found: FoundCells): Promise<Box | undefined> {
    const { actor, name } = this;
    const { grid, position } = found;
    const view = grid.isSheet ? await grid.inView() : undefined;
    if (view && Math.max(Math.abs(position.row - view.top), Math.abs(position.column - view.left)) > FAR) {
      await this.select({ ...found, range: oneCell(position.row, position.column) });
      actor.warnings.push("It lay far away and was gone to by its address, so what was selected before no longer is.");
      return clickableBox(grid, position);
    }
    return scrollToCell(actor, grid, position, pointIn(found, grid.node.visible, name));
  }

  /** Where a GTK cell is made of parts, such as a checkbox and a name, the box of the one that was meant. */
  private async partOf(grid: Grid, position: Position, box: Box): Promise<Box> {
    const { known } = this;
    const cell = "texts" in known && (await grid.cell(position));
    const parts = (cell && (await grid.bus.call<Ref[]>(cell, "Accessible.GetChildren"))) || [];
    const boxes = parts.map(async (part, at) => {
      const isMeant =
        "texts" in known &&
        (known.part === undefined ? (await readName(grid.bus, part)) === known.label : known.part === at);
      const own = isMeant && (await boxOf(grid.bus, part, grid.node.space));
      return own && intersect(own, box);
    });
    return (await Promise.all(boxes)).find(Boolean) || box;
  }
}
