import { Failure } from "../../../base/errors.ts";
import { KEYS } from "../../input/keys.ts";
import { has, ROLE } from "../roles.ts";
import { readParagraphs } from "../text.ts";
import type { NativeFieldKind } from "./kind.ts";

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
    if (before) await field.press(KEYS.SelectAll);
    if (before || value) await field.type(value);
    return { expected: value, read };
  },
};
