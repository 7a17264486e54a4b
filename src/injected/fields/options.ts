// Choosing among options, for the kinds of field that have them.
import { disabled, noOption } from "../../base/element-errors.ts";
import { quote } from "../../base/errors.ts";
import { fold, shorten } from "../../base/text.ts";
import { isDisabled } from "../dom/states.ts";
import { shownText, tidy } from "../dom/text.ts";
import type { FillRequest, Step } from "./kind.ts";

const MAX_OPTIONS = 40;
const MAX_OPTION_TEXT = 80;

export const optionText = (option: Element): string =>
  option instanceof HTMLOptionElement ? tidy(option.label) : shownText(option);

const shortText = (option: Element) => shorten(optionText(option), MAX_OPTION_TEXT);

/** The first options' texts, and how many more there are. */
export function listOptions(options: ArrayLike<Element> & Iterable<Element>): string[] {
  const texts = [...Iterator.from(options).take(MAX_OPTIONS)].map(shortText);
  return options.length > MAX_OPTIONS ? [...texts, `… ${options.length - MAX_OPTIONS} more`] : texts;
}

const isUndisplayed = (element: Element | null) => element !== null && getComputedStyle(element).display === "none";

export const shownOptions = (select: HTMLSelectElement): Element[] =>
  [...select.options].filter((option) => !isUndisplayed(option) && !isUndisplayed(option.closest("optgroup")));

export const selectedText = (select: HTMLSelectElement): string =>
  [...select.selectedOptions].map(optionText).join(", ");

function containing(options: Element[], wanted: string): Element[] {
  const folded = fold(wanted);
  return folded ? options.filter((option) => fold(optionText(option)).includes(folded)) : [];
}

/** The option with this text: exactly, else whatever the case, else by value, else the only one that contains it. */
export function findOption(options: Element[], wanted: string): Element | undefined {
  const folded = fold(wanted);
  const whole =
    options.find((option) => optionText(option) === wanted) ??
    options.find((option) => fold(optionText(option)) === folded) ??
    options.find((option) => "value" in option && option.value === wanted);
  if (whole) return whole;
  const partial = containing(options, wanted);
  return partial.length === 1 ? partial[0] : undefined;
}

const optionName = (option: Element) => `the option ${quote(optionText(option))}`;

/** As `findOption`, but refuses where there is none, or it is disabled. */
export function requireOption(options: Element[], { value, name }: FillRequest): Element {
  const option = findOption(options, value);
  if (option && isDisabled(option)) throw disabled(optionName(option));
  if (option) return option;
  const partial = containing(options, value);
  throw noOption(name, value, (partial.length ? partial : options).slice(0, MAX_OPTIONS).map(shortText));
}

export const clickOption = (option: Element): Step => ({
  do: "click",
  element: option,
  name: optionName(option),
  sets: true,
  rethrow: true,
});
