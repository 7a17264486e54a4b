import { KEYS } from "../../input/keys.ts";
import { ROLE } from "../roles.ts";
import type { NativeFieldKind } from "./kind.ts";
import { replaceText, typedSetting } from "./text-field.ts";

export const spinButton: NativeFieldKind = {
  matches: ({ role }) => role === ROLE.spinButton,
  type: () => "input",
  content: async (node, { text }) => ({ value: await text(node) }),
  async fill(field, value) {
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
