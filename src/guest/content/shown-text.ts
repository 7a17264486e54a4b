// Calc's tree gives a number without its format: 4640.78 for $4,640.78. The text that is shown can be had only from a
// selection, through X's PRIMARY. So only a caller that has the turn at the input may use this, and the selection is put back.

import { type CellRange, sizeOf } from "../../base/content/cell-range.ts";
import { parseCopied } from "../atspi/tables/copied.ts";
import type { Sheet } from "../atspi/tables/sheet.ts";
import type { InWindow } from "./holder.ts";
import type { ContentParts } from "./selection.ts";

const MAX_INDEX = 2 ** 31 - 1;

/** Undefined where it is too long, or the app does not offer it. */
export async function selectedRows({ clipboard }: ContentParts, { stack, layer }: InWindow) {
  const window = stack.layers.find(({ id }) => id === layer)?.window;
  const selection = window && (await clipboard.selectionOf(window.id));
  return selection && !selection.cut ? parseCopied(selection.text) : undefined;
}

/** The rows of a range as they are shown. The range is selected, or else it is one cell and none is selected. */
export async function shownRows(parts: ContentParts, sheet: Sheet, found: InWindow & { range: CellRange }) {
  const { bus, grid } = sheet;
  const { range } = found;
  if (sizeOf(range) > 1) return selectedRows(parts, found);
  const index = range.top * grid.columns + range.left;
  if (index > MAX_INDEX) return undefined;
  await bus.call(grid.node.ref, "Selection.SelectChild", "i", index);
  return selectedRows(parts, found).finally(() => sheet.clearSelection());
}
