// Selects cells of a sheet by typing their address into its name box.
import { type CellRange, rangeName, sizeOf } from "../../base/content/cell-range.ts";
import { until } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";
import type { Ref } from "../atspi/bus.ts";
import { has } from "../atspi/roles.ts";
import type { Sheet } from "../atspi/tables/sheet.ts";
import type { Actor } from "../elements/actor.ts";
import { KEYS } from "../input/keys.ts";

const TO_NAME_BOX = [KEYSYM.Control_L, KEYSYM.Shift_L, KEYSYM.F5];
const ANSWER = { ms: 2000 };

export async function requireNotEditing(sheet: Sheet, name: string): Promise<void> {
  if (!(await sheet.isEditing())) return;
  const fix = 'End that with press_keys("Return"), or drop it with "Escape".';
  throw new Failure("refused", `another entry is being typed into the sheet, so ${name} was left alone`, fix);
}

/** The sheet's window must have the keyboard. The view scrolls to the range's first cell, which gets the cursor. */
export async function goTo(actor: Actor, sheet: Sheet, range: CellRange): Promise<void> {
  const { bus, nameBox, grid } = sheet;
  const name = rangeName(range);
  await requireNotEditing(sheet, name);
  const hasFocus = async (ref: Ref) => has(await bus.states(ref), "focused");
  if (nameBox) await actor.press([TO_NAME_BOX]);
  if (!nameBox || !(await until(() => hasFocus(nameBox), ANSWER)))
    throw new Failure(
      "refused",
      `${name} is reached by the sheet's name box, which is hidden`,
      "Show the formula bar.",
    );
  await actor.press([KEYS.SelectAll]);
  await actor.type(`${name}\n`);
  const last = { row: range.bottom, column: range.right };
  const isThere = async () => {
    if (await hasFocus(nameBox)) return false;
    // Frozen rows and columns are tables of their own, and the tree has only the one with the cursor.
    if (!(await hasFocus(grid.node.ref))) {
      const named = await sheet.namedRange();
      return named !== undefined && rangeName(named) === name;
    }
    return has(await bus.states(await grid.cell(last)), sizeOf(range) === 1 ? "focused" : "selected");
  };
  if (!(await until(isThere, ANSWER)))
    throw new Failure("refused", `the sheet did not select ${name}`, "Look at the screen: its cells may be protected.");
}
