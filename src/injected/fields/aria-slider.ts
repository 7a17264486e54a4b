import { notAField } from "../../base/element-errors.ts";
import { wantedNumber } from "../../base/field-values.ts";
import type { FieldKind } from "./kind.ts";
import { focusWithoutClick, MAX_KEYS, repeat, requireKeyboard } from "./steps.ts";

const MAX_ROUNDS = 8;

/** A slider that the page draws itself. It is moved by arrow keys, until it is there or stops moving. */
export const ariaSlider: FieldKind = {
  matches: ({ role }) => role === "slider",
  type: () => "slider",
  value: (field) => field.ariaValueNow ?? undefined,
  async *fill(field, { value, name }) {
    if (field.ariaValueNow === null) throw notAField(name);
    const wanted = wantedNumber(name, value);
    yield* focusWithoutClick(field);
    await requireKeyboard(field, name);
    // The first key shows how far one key moves it.
    let [now, perKey] = [Number(field.ariaValueNow), 0];
    for (let round = 0; round < MAX_ROUNDS && Math.abs(wanted - now) > perKey / 2; round++) {
      const count = perKey ? Math.min(MAX_KEYS, Math.round(Math.abs(wanted - now) / perKey)) : 1;
      yield { do: "press", keys: repeat(wanted > now ? "Right" : "Left", count), sets: true };
      const after = Number(field.ariaValueNow);
      if (after === now) break;
      [now, perKey] = [after, Math.abs(after - now) / count];
    }
    return String(wanted);
  },
};
