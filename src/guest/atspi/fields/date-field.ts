// Qt's date and time fields. They are spin buttons whose keys go to one part at a time, so their text is set whole.
import { Failure, quote } from "../../../base/errors.ts";
import { KEYS } from "../../input/keys.ts";
import { readText } from "../text.ts";
import { dayIn, firstPart, isIso, isSameDate, showsDate, writeLike } from "./date-format.ts";
import type { NativeField, Setting } from "./kind.ts";
import { focus } from "./text-field.ts";

async function typePart(field: NativeField, index: number, digits: string): Promise<void> {
  // Arriving by Tab selects a part.
  await field.press(KEYS.Home, KEYS.Tab, KEYS.ShiftTab, ...Array.from({ length: index }, () => KEYS.Tab));
  await field.type(digits);
}

/** Finds what comes first in `1/2/03` by what that part takes: only a year takes 45, and no month takes 28. */
async function probeFirstPart(field: NativeField, read: () => Promise<string | undefined>) {
  for (const [digits, part] of [
    ["45", "year"],
    ["28", "day"],
  ] as const) {
    await typePart(field, 0, digits);
    if ((await read())?.startsWith(digits)) return part;
  }
  return "month";
}

export async function fillDate(field: NativeField, shown: string, value: string): Promise<Setting> {
  const { bus } = field;
  const { ref } = field.element.node;
  const read = () => readText(bus, ref);
  if (isIso(value) && writeLike(shown, value, firstPart(shown) ?? "day") === undefined) {
    const error = `${field.name} shows ${quote(shown)}, and ${quote(value)} cannot be written in that form`;
    throw new Failure("usage", error, "Pass the value in the form that it shows.");
  }
  await focus(field);
  const isTimeAlone = isIso(value) && !value.includes("-");
  const first = firstPart(shown) ?? (showsDate(shown) && !isTimeAlone ? await probeFirstPart(field, read) : "day");
  const expected = (isIso(value) && writeLike(shown, value, first)) || value;
  await bus.call(ref, "EditableText.SetTextContents", "s", expected);
  // Qt puts back the last day that was typed, if that is a later one.
  const day = !isTimeAlone && dayIn(expected, first);
  if (day) await typePart(field, day.index, day.digits);
  // It checks its text when it is left, which Tab does only from its last part.
  await field.press(KEYS.End, KEYS.Tab);
  return { expected, read, means: (text) => isSameDate(text, expected), refocus: () => field.press(KEYS.ShiftTab) };
}
