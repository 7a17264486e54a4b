import { shorten } from "../../base/text.ts";
import type { Traits } from "../../protocol/elements.ts";
import { firstText, MAX_LABEL, shownText, tidy } from "../dom/text.ts";
import { declaredName } from "./declared.ts";
import { appearance, groupText, guessName, iconName, unlinkedLabel, words } from "./guess.ts";

const DEFAULT_CAPTIONS: Record<string, string> = { submit: "Submit", reset: "Reset" };
const HINT_ATTRIBUTES = ["placeholder", "aria-placeholder", "data-placeholder", "title", "alt"];

export const isInputButton = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && /^(button|submit|reset|image)$/.test(element.type);

/** Chooses a control's label, and the other names that it answers to. A field's content is its value, not its name. */
export function nameOf(element: Element, isField: boolean): Pick<Traits, "label" | "naming"> & { hints: string[] } {
  const attribute = (name: string) => tidy(element.getAttribute(name));
  const caption = isInputButton(element)
    ? attribute("value") || attribute("alt") || DEFAULT_CAPTIONS[element.type] || ""
    : undefined;
  const shown = isField ? "" : (caption ?? shownText(element));
  const stated =
    declaredName(element) ||
    (isField ? unlinkedLabel(element) || (attribute("placeholder") ? "" : groupText(element)) : "");
  const hint = firstText(HINT_ATTRIBUTES, (name) => element.getAttribute(name));
  const hasLetters = /\p{L}/u.test(shown);
  // A badge's count, or a cross, says little without its icon.
  const content = shown && !hasLetters && !stated ? tidy(`${hint || iconName(element)} ${shown}`) : shown;
  // What a person reads on a control is what an agent will ask for, unless that is only a letter or two.
  const readable = hasLetters && shown.length > 2 && caption === undefined && !(stated && shown.length > MAX_LABEL);
  const label = readable ? shown : stated || content || hint;
  const hints = [...new Set([stated, shown, hint])]
    .filter((other) => other && other !== label)
    .map((other) => shorten(other, MAX_LABEL));
  if (label) return { label: shorten(label, MAX_LABEL), hints, naming: isField && !stated ? "hint" : undefined };
  return { label: shorten(guessedLabel(element, isField), MAX_LABEL), hints, naming: "guess" };
}

function guessedLabel(element: Element, isField: boolean): string {
  if (isField) return words(element.getAttribute("name") || element.id) || guessName(element);
  const name = guessName(element);
  // Siblings with one class are told apart by their colour and shape.
  const alike = [element.previousElementSibling, element.nextElementSibling].some(
    (other) => other?.getAttribute("class") === element.getAttribute("class"),
  );
  return name && !alike ? name : tidy(`${appearance(element)} ${name}`);
}

/** A card's first line. */
export const headline = (element: Element): string =>
  element instanceof HTMLElement ? shorten(firstText(element.innerText.split("\n"), String), MAX_LABEL) : "";
