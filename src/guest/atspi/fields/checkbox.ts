import { until } from "../../../base/deadline.ts";
import { cannotUncheck } from "../../../base/element-errors.ts";
import { wantedState } from "../../../base/field-values.ts";
import { ROLE, roles, statesOf } from "../roles.ts";
import type { NativeFieldKind } from "./kind.ts";

const CHANGE_MS = 1000;
const RADIOS = roles("radioButton", "radioMenuItem");
const OTHERS = roles("checkBox", "checkMenuItem", "switch", "toggleButton");

/** A checkbox, switch, radio button or toggle button. */
export const checkbox: NativeFieldKind = {
  matches: ({ role }) => RADIOS.has(role) || OTHERS.has(role),
  type: ({ role }) => (RADIOS.has(role) ? "radio" : role === ROLE.toggleButton ? "button" : "checkbox"),
  async fill(field, value) {
    const { role } = field.element.node;
    const wanted = wantedState(field.name, value);
    const read = async () => {
      const states = statesOf(await field.states(), role);
      return states.includes("mixed") ? "mixed" : String(states.includes("checked"));
    };
    const [before, expected] = [await read(), String(wanted)];
    if (before === expected) return { expected, read };
    if (!wanted && RADIOS.has(role)) throw cannotUncheck(field.name);
    await field.click();
    const changed = async () => [await read()].find((now) => now !== before);
    const after = await until(changed, { ms: CHANGE_MS, signal: field.signal });
    // A box with three states may be two clicks from the one that is wanted.
    if (after && after !== expected && [before, after].includes("mixed")) await field.click();
    return { expected, read };
  },
};
