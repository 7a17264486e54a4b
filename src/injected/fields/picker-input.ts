import { gone } from "../../base/element-errors.ts";
import { Failure, quote } from "../../base/errors.ts";
import { readNumber } from "../../base/field-values.ts";
import { nextTask } from "../dom/wait.ts";
import type { FieldKind } from "./kind.ts";
import { announceChange, byScript, focusWithoutClick } from "./steps.ts";

/** Each input type, with an example of its format. */
const FORMATS = new Map([
  ["date", "2026-03-31"],
  ["time", "14:30"],
  ["month", "2026-03"],
  ["week", "2026-W14"],
  ["datetime-local", "2026-03-31T14:30"],
  ["color", "#ff8800"],
  ["range", "40"],
]);

/** The value as an input of this type would hold it; undefined where it would throw that away. */
function normalize(type: string, value: string): string | undefined {
  if (type === "range") return readNumber(value)?.toString();
  if (type === "color") return /^#[\da-f]{6}$/i.test(value) ? value.toLowerCase() : undefined;
  const trial = Object.assign(document.createElement("input"), { type });
  trial.value = value.trim();
  return trial.value || value === "" ? trial.value : undefined;
}

/** A date, time, colour or range. Its value is assigned, since no keys can set it in every locale. */
export const pickerInput: FieldKind<HTMLInputElement> = {
  matches: ({ inputType }) => FORMATS.has(inputType),
  type: (field) => (field.type === "range" ? "slider" : "input"),
  value: (field) => field.value,
  async *fill(field, { value, name }) {
    const normal = normalize(field.type, value);
    if (normal === undefined) {
      const error = `${quote(value)} is no value for ${name}, of type ${field.type}`;
      throw new Failure("usage", error, `Write it like "${FORMATS.get(field.type)}".`);
    }
    yield* focusWithoutClick(field);
    await nextTask();
    if (!field.isConnected) throw gone(name);
    yield* byScript(() => {
      field.value = normal;
      announceChange(field);
    });
    return normal;
  },
};
