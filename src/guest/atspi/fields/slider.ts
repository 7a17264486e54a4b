import { wantedNumber } from "../../../base/field-values.ts";
import type { AccessibilityBus, Ref } from "../bus.ts";
import { ROLE } from "../roles.ts";
import type { NativeFieldKind } from "./kind.ts";

async function readValue(bus: AccessibilityBus, ref: Ref): Promise<string | undefined> {
  const value = await bus.get<number>(ref, "Value.CurrentValue");
  return value === undefined ? undefined : String(Number(value.toFixed(6)));
}

/** A slider, a dial, or one scale of a colour chooser. It is set through the tree, not by input. */
export const slider: NativeFieldKind = {
  matches: ({ role, count }) => role === ROLE.slider || role === ROLE.dial || (role === ROLE.colorChooser && !count),
  type: () => "slider",
  content: async ({ ref }, { bus }) => ({ value: await readValue(bus, ref), draws: "label" }),
  async fill(field, value) {
    const { ref } = field.element.node;
    const wanted = wantedNumber(field.name, value);
    await field.reveal();
    await field.bus.setValue(ref, wanted);
    return { expected: String(wanted), read: () => readValue(field.bus, ref) };
  },
};
