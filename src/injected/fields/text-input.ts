import { requireOneLine } from "../../base/field-values.ts";
import { isOnlyFormatted } from "../../base/formatted.ts";
import { isSecret } from "../dom/states.ts";
import { closest, focusedElement, queryAll } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { isInputButton } from "../names/name.ts";
import type { FieldKind, Setting } from "./kind.ts";
import { replaceText } from "./steps.ts";

const LANGUAGE = /^[a-z]{2,3}(-[a-z]{2})?$/i;

function decimalSignOf(field: HTMLInputElement): string {
  const language = field.closest("[lang]")?.getAttribute("lang") ?? "";
  // A number input's value has a point in every language.
  return field.type !== "number" && LANGUAGE.test(language) && (0.5).toLocaleString(language).includes(",") ? "," : ".";
}

/** The boxes over which typing has spread, as for a one-time code: from the field to the one that now has the focus. */
function boxesFrom(field: HTMLInputElement): HTMLInputElement[] {
  const last = focusedElement();
  const group =
    last !== field &&
    last instanceof HTMLInputElement &&
    closest(field, (one) => queryAll("input", one).includes(last));
  if (!group) return [field];
  const inputs = queryAll("input", group)
    .filter((one) => one instanceof HTMLInputElement)
    .filter((one) => isRendered(one));
  // Later boxes of the same size count too, since what is left in them is part of the code.
  const isPart = (one: HTMLInputElement, at: number) =>
    at <= inputs.indexOf(last) || (one.maxLength > 0 && one.maxLength === field.maxLength);
  return [field, ...inputs.filter((one, at) => at > inputs.indexOf(field) && isPart(one, at))];
}

/** A spin button that the page draws shows a number beyond its limits until it is left, and does not take it. */
const isOutOfRange = ({ value, ariaValueMin, ariaValueMax }: HTMLInputElement) =>
  value !== "" &&
  (Number(value) < Number.parseFloat(`${ariaValueMin}`) || Number(value) > Number.parseFloat(`${ariaValueMax}`));

/** How an input is read back after `wanted` was typed into it. */
export function typedSetting(field: HTMLInputElement, wanted: string): Setting {
  let boxes = [field];
  const isWanted = (held: string) =>
    held === wanted || (!isSecret(field) && isOnlyFormatted(wanted, held, decimalSignOf(field)));
  const joined = () => boxes.map(({ value }) => value).join("");
  return {
    holds() {
      if (isOutOfRange(field)) return false;
      if (boxes.length === 1 && isWanted(field.value)) return true;
      const spread = boxesFrom(field);
      if (spread.length > 1) boxes = spread;
      return isWanted(joined());
    },
    value: () => (boxes.some((box) => isSecret(box)) ? undefined : joined()),
    keyboard: () => boxes.find((box) => box === focusedElement()),
    warning: () =>
      field.ariaExpanded === "true" ? "Its list of suggestions is open, and none has been chosen." : undefined,
  };
}

/** An `<input>` that takes a line of text. */
export const textInput: FieldKind<HTMLInputElement> = {
  matches: ({ tag }, element) => tag === "input" && !isInputButton(element),
  type: () => "input",
  value: (field) => field.value,
  onReturn: "submits",
  async *fill(field, request) {
    requireOneLine(request.name, request.value);
    return typedSetting(field, yield* replaceText(field, request));
  },
};
