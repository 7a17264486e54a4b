// Reads the `value` of a fill as one kind of field needs it. `name` is what an error calls the field.
import { Failure, quote } from "./errors.ts";

export const readNumber = (value: string): number | undefined =>
  value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : undefined;

export function wantedState(name: string, value: string): boolean {
  if (/^(1|true|yes|on|checked)$/i.test(value.trim())) return true;
  if (/^(0|false|no|off|unchecked)$/i.test(value.trim())) return false;
  throw new Failure(
    "usage",
    `${name} is a checkbox or radio button, and ${quote(value)} is not one of its values`,
    'Pass "true" or "false".',
  );
}

export function wantedNumber(name: string, value: string): number {
  const number = readNumber(value);
  if (number !== undefined) return number;
  throw new Failure(
    "usage",
    `${name} is a slider, and ${quote(value)} is not a number`,
    'Pass one such as "40" or "0.5".',
  );
}

export function requireOneLine(name: string, value: string): void {
  if (!/[\n\t]/.test(value)) return;
  throw new Failure(
    "usage",
    `${name} holds one line, and the value has a line break or tab`,
    "Remove it. To press Return afterwards, pass submit=true.",
  );
}

/** The items of a JSON list of texts or numbers; undefined for any other text. */
export function readList(value: string): string[] | undefined {
  try {
    const items: unknown = JSON.parse(value);
    const isPlain = Array.isArray(items) && items.every((item) => /^(string|number)$/.test(typeof item));
    return isPlain ? items.map(String) : undefined;
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    return undefined;
  }
}
