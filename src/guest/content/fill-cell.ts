// Fills a cell of a native table, or every cell of a range in a sheet.

import { cellName, sizeOf } from "../../base/content/cell-range.ts";
import { until } from "../../base/deadline.ts";
import { notAField, notFocused, readOnly } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import { requireOneLine } from "../../base/field-values.ts";
import { isOnlyFormatted } from "../../base/formatted.ts";
import { KEYSYM, keysymOf } from "../../protocol/keysyms.ts";
import type { Ref } from "../atspi/bus.ts";
import { AppFrozen } from "../atspi/errors.ts";
import { has } from "../atspi/roles.ts";
import { mayBeFormatted } from "../atspi/tables/copied.ts";
import { CUT, isErrorValue, isSameFormula } from "../atspi/tables/formulas.ts";
import { type Position, positionsIn } from "../atspi/tables/grid.ts";
import { Sheet } from "../atspi/tables/sheet.ts";
import type { Actor } from "../elements/actor.ts";
import type { FillOutcome } from "../elements/target.ts";
import { KEYS } from "../input/keys.ts";
import type { CellTarget, FoundCells } from "./cell-target.ts";
import { requireNotEditing } from "./go-to.ts";
import { requireUnblocked, takeKeyboard } from "./holder.ts";
import type { ContentParts } from "./selection.ts";
import { shownRows } from "./shown-text.ts";

const MAX_FILLED = 100_000;
/** Of a larger range, half as many from each end are read back. */
const MAX_CHECKED = 1000;
const ENTERED = { ms: 3000 };
const INTO_ALL_SELECTED = [KEYSYM.Alt_L, KEYSYM.Return];

type Checked = Pick<FillOutcome, "verified" | "value">;

/** The cell must have the cursor, so that the formula bar shows it. */
async function checkFirst(
  parts: ContentParts,
  actor: Actor,
  sheet: Sheet,
  found: FoundCells,
  value: string,
): Promise<Checked> {
  const { grid, position } = found;
  const cell = await grid.cell(position);
  if (!cell) return { verified: null, value: undefined };
  const [text, told] = await Promise.all([grid.textOf(cell), sheet.formulaIn(cell)]);
  const rows = told || mayBeFormatted(text) ? await shownRows(parts, sheet, found) : undefined;
  const shown = rows?.[0]?.[0] ?? text;
  const isValue = (held: string | undefined) => held !== undefined && isOnlyFormatted(value, held);
  if (!told) return { verified: isValue(text) || isValue(shown) || isValue(await sheet.input()), value: shown };
  const [error, ...more] = (rows ?? []).flat().filter(isErrorValue);
  if (error)
    actor.warnings.push(`The formula gives the error ${error}${more.length ? `, in ${more.length + 1} cells` : ""}.`);
  const formula = told.endsWith(CUT) ? await sheet.input() : told;
  return { verified: formula === undefined ? null : isSameFormula(value, formula), value: shown };
}

/** Each other cell of a range must hold a formula, whose references differ, or else the first one's text. */
async function checkOthers(actor: Actor, sheet: Sheet, { grid, range, position }: FoundCells, isFormula: boolean) {
  const all = positionsIn(range).slice(1);
  const some = all.length > MAX_CHECKED ? [...all.slice(0, MAX_CHECKED / 2), ...all.slice(-MAX_CHECKED / 2)] : all;
  const first = await grid.textAt(position);
  const holds = async (at: Position) => {
    const cell = await grid.cell(at);
    return isFormula ? Boolean(cell && (await sheet.formulaIn(cell))) : (await grid.textOf(cell)) === first;
  };
  const wrong = some[(await Promise.all(some.map(holds))).indexOf(false)];
  if (wrong) actor.warnings.push(`${cellName(wrong.row, wrong.column)} was not filled. Its row may be filtered out.`);
  if (some !== all) actor.warnings.push(`Only the first and last ${MAX_CHECKED / 2} cells were read back.`);
  return !wrong;
}

async function fillSheet(
  parts: ContentParts,
  actor: Actor,
  target: CellTarget,
  found: FoundCells,
  cell: Ref,
  value: string,
): Promise<Checked> {
  const { name } = target;
  const { grid, range } = found;
  const sheet = new Sheet(grid);
  const isRange = sizeOf(range) > 1;
  if (sizeOf(range) > MAX_FILLED)
    throw new Failure("usage", `${name} has more than ${MAX_FILLED} cells`, "Fill it a part at a time.");
  const [states] = await Promise.all([grid.bus.states(cell), requireNotEditing(sheet, name)]);
  requireUnblocked(found, name);
  if (!has(states, "editable")) throw readOnly(name);
  await takeKeyboard(parts, found, name);
  if (isRange) await target.select(found);
  else await Promise.all([sheet.clearSelection(), sheet.moveCursor(cell)]);
  const hasKeys = async () =>
    has(await grid.bus.states(cell), "focused") && has(await grid.bus.states(grid.node.ref), "focused");
  if (!(await until(hasKeys, ENTERED))) throw notFocused(name);
  // After the text, Delete drops what Calc has offered to complete it with. Alone, it empties the cells.
  const end = value === "" ? [] : [isRange ? INTO_ALL_SELECTED : KEYS.Return];
  await actor.press([...Array.from(value, (character) => [keysymOf(character)]), KEYS.Delete, ...end]);
  return checkEntry(parts, actor, sheet, found, cell, value).catch((cause) => {
    if (!(cause instanceof AppFrozen)) throw cause;
    actor.warnings.push("It was typed, but the app is too busy for it to be read back.");
    return { verified: null, value: undefined };
  });
}

async function checkEntry(
  parts: ContentParts,
  actor: Actor,
  sheet: Sheet,
  found: FoundCells,
  cell: Ref,
  value: string,
): Promise<Checked> {
  const isRange = sizeOf(found.range) > 1;
  const dialog = async () => (await parts.scene.stack()).modalOver(found.layer)?.window?.title;
  await until(async () => !(await sheet.isEditing()) || (await dialog()) !== undefined, ENTERED);
  if (!isRange) await sheet.moveCursor(cell);
  let checked = await checkFirst(parts, actor, sheet, found, value);
  const title = checked.verified ? undefined : await until(dialog, { ms: 500 });
  if (title) {
    actor.warnings.push(`The entry has opened the dialog ${quote(title)}. Answer that.`);
    return { ...checked, verified: false };
  }
  if (isRange && !(await checkOthers(actor, sheet, found, value.startsWith("="))))
    checked = { ...checked, verified: false };
  return checked;
}

/** Qt opens a cell's editor with F2. GTK does so at a second, slow click. Neither says which cells have one. */
async function fillList(
  actor: Actor,
  target: CellTarget,
  found: FoundCells,
  cell: Ref,
  value: string,
): Promise<Checked> {
  const { grid, position, range } = found;
  if (sizeOf(range) > 1)
    throw new Failure(
      "usage",
      `${target.name} is a range, which only a spreadsheet fills`,
      "Fill each cell by itself.",
    );
  const isNumbered = await grid.hasAddresses();
  // A cell with no text may be a checkbox, which each click would turn.
  if (!isNumbered && (await grid.textOf(cell)) === "") throw notAField(target.name);
  const tableHasFocus = async () => has(await grid.bus.states(grid.node.ref), "focused");
  await target.select(found);
  if (await tableHasFocus()) await (isNumbered ? actor.press([[KEYSYM.F2]]) : actor.clickAfresh(target));
  if (!(await until(async () => !(await tableHasFocus()), { ms: 1000 }))) throw readOnly(target.name);
  await actor.press([KEYS.SelectAll]);
  await actor.type(value);
  await actor.press([KEYS.Return]);
  const holds = await until(async () => isOnlyFormatted(value, await grid.textAt(position)), { ms: 1000 });
  return { verified: holds ?? false, value: await grid.textAt(position) };
}

export async function fillCell(
  parts: ContentParts,
  actor: Actor,
  target: CellTarget,
  value: string,
): Promise<FillOutcome> {
  requireOneLine(target.name, value);
  const found = await target.find();
  const cell = await found.grid.cell(found.position);
  if (!cell) throw notAField(target.name);
  const checked = await (found.grid.isSheet
    ? fillSheet(parts, actor, target, found, cell, value)
    : fillList(actor, target, found, cell, value));
  // A cell takes its value with Return, so that has been pressed.
  return { ...checked, label: target.label, submit: async () => {} };
}
