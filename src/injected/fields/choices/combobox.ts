import { shownText } from "../../dom/text.ts";
import { isInputButton } from "../../names/name.ts";
import type { FieldKind } from "../kind.ts";
import { standInOf } from "../stand-in.ts";
import { DrawnList } from "./drawn-list.ts";
import { listIn, onlyValue } from "./options.ts";
import { shownChoices } from "./shown-choices.ts";

/** An input that is hidden in its widget is marked `aria-readonly` to say that it does not search. */
const isReadOnlyDropDown = (input: Element) =>
  (input.hasAttribute("readonly") || (input.ariaReadOnly === "true" && standInOf(input) !== undefined)) &&
  (input.role === "combobox" || input.ariaHasPopup === "listbox") &&
  !isInputButton(input);

/** What an input holds; or what its widget shows, where it is hidden in that. */
export function choiceOf(input: HTMLInputElement): string {
  const widget = input.value === "" && standInOf(input);
  return widget
    ? shownChoices(widget)
        .map(({ text }) => text)
        .join(", ")
    : input.value;
}

/** A drop-down list that the page draws itself, and that cannot be typed into. */
export const combobox: FieldKind = {
  matches: ({ tag, role }, element) => (tag === "input" ? isReadOnlyDropDown(element) : role === "combobox"),
  type: (field) => (field instanceof HTMLInputElement ? "input" : "select"),
  value: (field) => (field instanceof HTMLInputElement ? choiceOf(field) : shownText(field)),
  isReadOnly: (field) => field.ariaReadOnly === "true" && !standInOf(field),

  async *fill(field, request) {
    const list = new DrawnList(field, standInOf(field) ?? field);
    const values = listIn(request.value);
    if (values && values.length !== 1) return yield* list.chooseAll(values, request);
    const chosen = yield* list.choose(onlyValue(request));
    // An option may say more than the field then does, such as a description.
    const holds = () => list.shows(chosen) || (!chosen.match && list.shows({ ...chosen, text: request.value }));
    return { holds, match: chosen.match };
  },
};
