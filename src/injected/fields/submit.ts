// Submits a field's form, and tells what the browser made of that. guest/elements/submit-page.ts is the other half.
import { shorten } from "../../base/text.ts";
import { PAGE_MS } from "../../base/timeouts.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { hasKeyboard } from "../dom/states.ts";
import { MAX_LABEL } from "../dom/text.ts";
import { waitFor } from "../dom/wait.ts";
import { nameOf } from "../names/name.ts";
import { fieldKindOf } from "./kinds.ts";
import { focus } from "./steps.ts";

/** `invalid` names the first field that kept the form from being submitted. */
let attempt: { submitted?: boolean; invalid?: string } = {};

function formOf(number: number): HTMLFormElement | null | undefined {
  const field = elementByNumber(number);
  return field && "form" in field && field.form instanceof HTMLFormElement ? field.form : field?.closest("form");
}

function note({ type, target }: Event): void {
  if (type === "submit") attempt.submitted = true;
  else if (target instanceof Element) {
    const message = "validationMessage" in target ? target.validationMessage : "invalid";
    attempt.invalid ??= shorten(`${nameOf(target, true).label}: ${message}`, MAX_LABEL);
  }
}

/** Begins an attempt. False where the form's own button stays disabled, which keeps Return from submitting it. */
export function prepareSubmit(number: number): Promise<boolean> {
  return waitFor(() => {
    const form = formOf(number);
    attempt = {};
    // On the form itself, since these events do not leave a shadow root.
    for (const type of ["submit", "invalid"]) form?.addEventListener(type, note, true);
    const button = [...(form?.elements ?? [])].find((one) => "type" in one && one.type === "submit");
    return !button?.matches(":disabled");
  }, PAGE_MS.validation);
}

/** Gives the focus back to a field that has been left. */
export const refocus = (number: number): void => focus(elementByNumber(number));

/** Whether Return would go to a field, and how many lines it holds. */
export function typingState(number: number): { focused: boolean; lines: number } {
  const field = elementByNumber(number);
  const value = (field && fieldKindOf(field)?.value(field)) ?? "";
  return { focused: field !== undefined && hasKeyboard(field), lines: value.split("\n").length };
}

/** False where the field is in no form. */
export function submitForm(number: number): boolean {
  const form = formOf(number);
  form?.requestSubmit();
  return Boolean(form);
}

export const submitAttempt = () => attempt;
