import { KEYS } from "../../input/keys.ts";
import { ROLE } from "../roles.ts";
import { readText } from "../text.ts";
import { ancestors } from "../tree.ts";
import { entryOf } from "./combo-box.ts";
import type { NativeFieldKind } from "./kind.ts";
import { choose } from "./options.ts";
import { focus, replaceText, typedSetting } from "./text-field.ts";

/** The entry of a combo box, which is listed in its place. An option is chosen from the list, and other text is typed. */
export const editableCombo: NativeFieldKind = {
  matches(node) {
    const combo = node.role === ROLE.text && ancestors(node).find(({ role }) => role === ROLE.comboBox);
    return combo ? entryOf(combo) === node : false;
  },
  type: () => "input",
  content: async (node, { text }) => ({ value: await text(node) }),

  async fill(field, value) {
    const read = () => readText(field.bus, field.element.node.ref);
    if (field.element.options?.includes(value)) {
      await focus(field);
      await choose(field, value, () => field.press(KEYS.OpenList));
      return { expected: value, read };
    }
    await replaceText(field, value);
    // This drops the rest of an option that the box has completed the text with.
    if (value) await field.press(KEYS.Delete);
    return typedSetting(field, value);
  },
};
