// Sliders that the page draws itself. They are moved by arrow keys, since many act only when a key or drag has ended.
import { notAField } from "../../base/element-errors.ts";
import { wantedNumber } from "../../base/field-values.ts";
import type { FieldKind, Steps } from "./kind.ts";
import { isConcealed } from "./stand-in.ts";
import { announceChange, byScript, focusWithoutClick, MAX_KEYS, repeat, requireKeyboard } from "./steps.ts";

const MAX_ROUNDS = 8;
/** From further away than this many steps, an input is first assigned a value beside the wanted one. */
const FAR_STEPS = 20;

/** Presses arrow keys until the slider is there, or stops moving. */
async function* moveByKeys(wanted: number, read: () => number): Steps {
  // The first key shows how far one key moves it, and which way.
  let [now, perKey] = [read(), 0];
  for (let round = 0; round < MAX_ROUNDS && Math.abs(wanted - now) > Math.abs(perKey) / 2; round++) {
    const right = perKey ? Math.round((wanted - now) / perKey) : Math.sign(wanted - now);
    const count = Math.min(MAX_KEYS, Math.abs(right));
    yield { do: "press", keys: repeat(right > 0 ? "Right" : "Left", count), sets: true };
    const after = read();
    if (after === now) break;
    [now, perKey] = [after, (after - now) / count / Math.sign(right)];
  }
}

export const ariaSlider: FieldKind = {
  matches: ({ role }) => role === "slider",
  type: () => "slider",
  value: (field) => field.ariaValueNow ?? undefined,
  async *fill(field, { value, name }) {
    if (field.ariaValueNow === null) throw notAField(name);
    const wanted = wantedNumber(name, value);
    yield* focusWithoutClick(field);
    await requireKeyboard(field, name);
    yield* moveByKeys(wanted, () => Number(field.ariaValueNow));
    return String(wanted);
  },
};

/** A range input that is clipped away, with a drawing in its place. */
export const drawnRange: FieldKind<HTMLInputElement> = {
  matches: ({ inputType }, element) => inputType === "range" && isConcealed(element),
  type: () => "slider",
  value: (field) => field.value,
  async *fill(field, { value, name }) {
    const wanted = wantedNumber(name, value);
    yield* focusWithoutClick(field);
    await requireKeyboard(field, name);
    const step = Number(field.step || 1);
    const away = wanted - field.valueAsNumber;
    // With `step="any"`, no number of keys need get there.
    if (!step || Math.abs(away) > FAR_STEPS * step) {
      yield* byScript(() => {
        field.value = String(wanted - Math.sign(away) * (step || 0));
        announceChange(field);
      });
    }
    yield* moveByKeys(wanted, () => field.valueAsNumber);
    return String(wanted);
  },
};
