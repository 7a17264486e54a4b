import { Failure, quote } from "../../base/errors.ts";
import { readSwitch } from "../../base/settings/settings.ts";

/** How long a field may take to show what it was given. */
export const READ_BACK = { ms: 400, every: 20 };

export interface Outcome {
  label: string | undefined;
  verified: boolean | null;
  value: string | undefined;
  /** Submits its form, or throws the reason why that did not happen. */
  submit(): Promise<void>;
}

export function wantedState(name: string, value: string): boolean {
  const wanted = readSwitch(
    value
      .trim()
      .replace(/^checked$/i, "true")
      .replace(/^unchecked$/i, "false"),
  );
  if (wanted !== undefined) return wanted;
  throw new Failure(
    "usage",
    `${name} is a checkbox or radio button, and ${quote(value)} is not one of its values`,
    'Pass "true" or "false".',
  );
}

export function wantedNumber(name: string, value: string): number {
  if (value.trim() !== "" && Number.isFinite(Number(value))) return Number(value);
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

export const cannotUncheck = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} is a radio button, which only the choice of another can clear`,
    'Fill another of its group with "true".',
  );

export const readOnly = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} is read-only, so nothing was typed`,
    "Click it with click_element: it may open a picker.",
  );

export const notFocused = (name: string): Failure =>
  new Failure(
    "refused",
    `${name} was clicked but did not take the focus, so nothing was typed`,
    "Call parse_screen: the click may have opened something.",
  );

export const lostFocus = (): Error =>
  new Error("the field does not have the focus, so Return would have gone elsewhere");

export const notAField = (name: string): Failure =>
  new Failure(
    "usage",
    `${name} is not a field that can be set and read back`,
    "Use click_element, then type_text or press_keys; or drag.",
  );

export const noOption = (name: string, value: string, options: string[]): Failure =>
  new Failure("not-found", `${name} has no single option ${quote(value)}`, "Pass the text of one of `options`.", {
    options,
  });
