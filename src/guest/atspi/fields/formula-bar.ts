import { requireOneLine } from "../../../base/field-values.ts";
import { KEYS } from "../../input/keys.ts";
import { ROLE } from "../roles.ts";
import { readParagraphs } from "../text.ts";
import { ancestors } from "../tree.ts";
import type { NativeFieldKind } from "./kind.ts";

/** Calc's formula bar: a panel of paragraphs, in a toolbar. What is typed there enters the cell with Return. */
export const formulaBar: NativeFieldKind = {
  matches: (node) =>
    node.role === ROLE.panel &&
    node.children[0]?.role === ROLE.paragraph &&
    ancestors(node).some(({ role }) => role === ROLE.toolBar),
  type: () => "input",
  content: async ({ ref }, { bus }) => ({ value: await readParagraphs(bus, ref) }),
  async fill(field, value) {
    requireOneLine(field.name, value);
    await field.click();
    await field.press(KEYS.SelectAll);
    await field.type(value);
    // This drops an entry that Calc has offered to complete it with.
    await field.press(KEYS.Delete);
    const read = () => readParagraphs(field.bus, field.element.node.ref);
    return { expected: value, read, submit: () => field.press(KEYS.Return) };
  },
};
