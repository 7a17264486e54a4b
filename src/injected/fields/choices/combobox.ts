import { boxOf, overlap } from "../../dom/boxes.ts";
import { shownText } from "../../dom/text.ts";
import { labelsOf } from "../../dom/tree.ts";
import { isInputButton } from "../../names/name.ts";
import type { FieldKind } from "../kind.ts";
import { outlineOf, standInOf } from "../stand-in.ts";
import { DrawnList } from "./drawn-list.ts";
import { listIn, onlyValue } from "./options.ts";
import { shownChoices } from "./shown-choices.ts";

/** An input that is hidden in its widget is marked `aria-readonly` to say that it does not search. */
const isReadOnlyDropDown = (input: Element) =>
  (input.hasAttribute("readonly") || (input.ariaReadOnly === "true" && standInOf(input) !== undefined)) &&
  (input.role === "combobox" || input.ariaHasPopup === "listbox") &&
  !isInputButton(input);

/** A button that opens a list, and has a field's label beside the choice that it shows. */
const isListButton = (button: Element) =>
  button.ariaHasPopup === "listbox" && (button.hasAttribute("aria-labelledby") || labelsOf(button).length > 0);

/** What an input holds; or what its widget shows, where it is hidden in that or lies empty over that text. */
export function choiceOf(input: HTMLInputElement): string {
  const widget = input.value === "" ? outlineOf(input) : input;
  if (widget === input) return input.value;
  const box = boxOf(input.getBoundingClientRect());
  const isUnder = (holder: Element) =>
    !holder.closest("[class*=placeholder i]") && overlap(box, boxOf(holder.getBoundingClientRect())) !== undefined;
  const choices = shownChoices(widget).filter(({ holder }) => standInOf(input) || isUnder(holder));
  return choices.map(({ text }) => text).join(", ");
}

/** A drop-down list that the page draws itself, and that cannot be typed into. */
export const combobox: FieldKind = {
  matches: ({ tag, role }, element) =>
    tag === "input" ? isReadOnlyDropDown(element) : role === "combobox" || (tag === "button" && isListButton(element)),
  type: (field) => (field instanceof HTMLInputElement ? "input" : "select"),
  value: (field) => (field instanceof HTMLInputElement ? choiceOf(field) : shownText(field)),
  isReadOnly: (field) => field.ariaReadOnly === "true" && !standInOf(field),

  async *fill(field, request) {
    const isInput = field instanceof HTMLInputElement;
    const list = new DrawnList(field, isInput ? outlineOf(field) : field);
    const value = isInput ? () => field.value || list.held().join(", ") : undefined;
    const values = listIn(request.value);
    // A list of one replaces all choices too, where the widget holds several.
    if (values && (values.length !== 1 || list.held().length > 1 || (yield* list.takesSeveral())))
      return { ...(yield* list.chooseAll(values, request)), value };
    const chosen = yield* list.choose(onlyValue(request));
    // An option may say more than the field then does, such as a description.
    const holds = () => list.shows(chosen) || (!chosen.match && list.shows({ ...chosen, text: request.value }));
    return { holds, value, match: chosen.match };
  },
};
