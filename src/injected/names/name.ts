import { fold, shorten } from "../../base/text.ts";
import type { Traits } from "../../protocol/elements.ts";
import { firstText, MAX_LABEL, shownText, shownWithout, tidy } from "../dom/text.ts";
import { labelsOf } from "../dom/tree.ts";
import { contentName, declaredName, holdsValue } from "./accessible.ts";
import { columnHeader } from "./column.ts";
import {
  appearance,
  framedEditorName,
  groupText,
  guessName,
  iconName,
  ownGroupName,
  panelName,
  unlinkedLabel,
  words,
} from "./guess.ts";
import { textsOnShape } from "./shape.ts";

const DEFAULT_CAPTIONS: Record<string, string> = { submit: "Submit", reset: "Reset" };
/** The types of input that say what a field is for. */
const TELLING_TYPES = /^(date|time|datetime-local|month|week|color|email|password|search|url|file)$/;
const MAX_CAPTION = 80;
const HINT_ATTRIBUTES = ["placeholder", "aria-placeholder", "data-placeholder", "title", "alt"];

export const isInputButton = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && /^(button|submit|reset|image)$/.test(element.type);

export type Name = Pick<Traits, "label" | "naming" | "value"> & { hints: string[] };

/** Whether a text has a letter or digit. */
export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** Without the names that are empty, repeated or the label itself. */
function named(label: string, others: string[], naming?: Name["naming"]): Name {
  const hints = [...new Set(others)].filter((other) => other && other !== label);
  return { label: shorten(label, MAX_LABEL), hints: hints.map((hint) => shorten(hint, MAX_LABEL)), naming };
}

/** The declared name, and then the other ways in which a person may read it. */
function declaredNames(element: Element): string[] {
  const name = declaredName(element);
  const labels = labelsOf(element);
  if (labels.length === 0 && !element.hasAttribute("aria-labelledby")) return [name];
  // A label is shown with the parts that are hidden from screen readers, such as a required field's star.
  const shown = tidy(labels.map((label) => shownWithout(label, holdsValue)).join(" "));
  return [
    name || shown,
    shown,
    tidy(element.ariaLabel),
    element.hasAttribute("aria-labelledby") ? declaredName(element, true) : "",
  ];
}

const tooltipOf = (element: Element) => firstText(HINT_ATTRIBUTES, (name) => element.getAttribute(name));

/** A field's content is its value, not its name. */
function fieldName(field: Element): Name {
  const [declared = "", ...others] = declaredNames(field);
  const tooltip = tooltipOf(field);
  const framed = framedEditorName(field);
  if (declared || framed) return named(declared || framed, [...others, framed, tooltip]);
  const [unlinked, column] = [unlinkedLabel(field), columnHeader(field)];
  const written = unlinked || (field.getAttribute("placeholder") ? "" : groupText(field));
  const own = tidy(field.getAttribute("title")) || tooltip;
  if (own) return named(own, [written, column, tooltip], "hint");
  if (unlinked) return named(unlinked, [column]);
  if (column) return named(column, [written || guessedLabel(field, true)], "context");
  if (written) return named(written, []);
  const guess = guessedLabel(field, true);
  const isEditor = field.matches("[contenteditable=true]");
  const group = ownGroupName(field) || (isEditor && panelName(field) && `${panelName(field)} editor`);
  if (group) return named(group, [guess], "context");
  // An editor's classes are its library's, and say nothing of it.
  return isEditor && !field.id ? named("editor", [guess], "guess") : named(guess, [], "guess");
}

/** A control's label, which is the browser's name for it where it has one, and the other names that it answers to. */
export function nameOf(element: Element, isField: boolean): Name {
  if (isField) return fieldName(element);
  const [declared = "", ...others] = declaredNames(element);
  const caption = isInputButton(element)
    ? firstText(["value", "alt"], (name) => element.getAttribute(name)) || DEFAULT_CAPTIONS[element.type] || ""
    : undefined;
  const content = declared ? "" : (caption ?? contentName(element));
  // Most controls hold one piece of text, and need no second look at their styles.
  const isPlain =
    content !== "" &&
    element.firstChild === element.lastChild &&
    !element.firstElementChild?.firstElementChild &&
    content === element.textContent.trim();
  const shown =
    caption ?? (isPlain ? content : shownText(element) || tidy(textsOnShape(element).map(shownText).join(" ")));
  const tooltip = tooltipOf(element);
  if (declared) {
    // What is written on it, where its name does not say that: "Python 3" on a button named "Switch kernel".
    const adds =
      hasWords(shown) && shown.length > 1 && shown.length <= MAX_CAPTION && !fold(declared).includes(fold(shown));
    return { ...named(declared, [...others, shown, tooltip]), value: adds ? shown : undefined };
  }
  // A badge's count, or a cross, says little without its icon.
  const withIcon = (text: string) =>
    text && !/\p{L}/u.test(text) ? tidy(`${tooltip || iconName(element)} ${text}`) : text;
  const guess = shown || tooltip ? "" : guessedLabel(element, false);
  const label = hasWords(content) ? content : withIcon(content) || tooltip || withIcon(shown);
  return label ? named(label, [content, withIcon(shown), shown, tooltip, guess]) : named(guess, [], "guess");
}

function guessedLabel(element: Element, isField: boolean): string {
  if (isField) {
    const kind = element instanceof HTMLInputElement && TELLING_TYPES.test(element.type) ? words(element.type) : "";
    return words(element.getAttribute("name") || element.id) || guessName(element) || kind;
  }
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
