import { KEYS } from "../../input/keys.ts";
import { has, ROLE } from "../roles.ts";
import { fillDate } from "./date-field.ts";
import { showsDateOrTime } from "./date-format.ts";
import type { NativeFieldKind } from "./kind.ts";
import { replaceText, typedSetting } from "./text-field.ts";

/** One this wide may have its name on it, as GIMP's do. */
const NAMED_WIDTH = 140;

export const spinButton: NativeFieldKind = {
  // In Swing and GTK 4, its text is a child.
  matches: ({ role, parent }) => role === ROLE.spinButton || (role === ROLE.text && parent?.role === ROLE.spinButton),
  type: () => "input",
  content: async (node, { text }) => ({
    value: await text(node),
    draws: node.box[2] >= NAMED_WIDTH ? "label" : undefined,
  }),
  async fill(field, value) {
    const { value: shown = "", node } = field.element;
    if (!has(node.states, "editable") && showsDateOrTime(shown)) return fillDate(field, shown, value);
    await replaceText(field, value);
    // It takes its text as its value only when it is left.
    await field.press(KEYS.Tab);
    return {
      ...(await typedSetting(field, value)),
      // It may add decimals, a currency or a unit.
      means: (text) => Number.parseFloat(text.replace(/^[^\d-]+/, "")) === Number(value),
      refocus: () => field.press(KEYS.ShiftTab),
    };
  },
};
