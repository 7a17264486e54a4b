import { until } from "../../../base/deadline.ts";
import { Failure } from "../../../base/errors.ts";
import { KEYS } from "../../input/keys.ts";
import { has, ROLE } from "../roles.ts";
import { readParagraphs, selectedText } from "../text.ts";
import type { NativeField, NativeFieldKind } from "./kind.ts";

const SELECTED_MS = 5000;

/** LibreOffice carries out a shortcut later than it takes the keys that follow, so the selection is waited for. */
async function selectContent(field: NativeField): Promise<void> {
  const { bus, element, name, signal } = field;
  await field.press(KEYS.SelectAll);
  const isSelected = async () =>
    (await Promise.all(element.node.children.map(({ ref }) => selectedText(bus, ref)))).some(Boolean);
  if (await until(isSelected, { ms: SELECTED_MS, signal })) return;
  const error = `the text of ${name} could not be selected, so nothing was typed`;
  throw new Failure("refused", error, "Select it with select_text, and type over it.");
}

/** A cell of a table in a text document. It is named by its address, and holds paragraphs. */
export const documentCell: NativeFieldKind = {
  matches: ({ role, states, children }) =>
    role === ROLE.tableCell && has(states, "editable") && children[0]?.role === ROLE.paragraph,
  type: () => "item",
  content: async ({ ref }, { bus }) => ({ value: await readParagraphs(bus, ref), isCell: true }),
  async fill(field, value) {
    if (value.includes("\t"))
      throw new Failure("usage", `${field.name} is a cell, which a tab would leave`, "Fill each cell by itself.");
    const read = () => readParagraphs(field.bus, field.element.node.ref);
    const before = await read();
    await field.click();
    // In an empty cell, this would select the whole table.
    if (before) await selectContent(field);
    if (before || value) await field.type(value);
    return { expected: value, read };
  },
};
