import { innerText } from "../dom/text.ts";
import type { FieldKind } from "./kind.ts";
import { replaceText } from "./steps.ts";

const ROLES = ["textbox", "searchbox", "spinbutton"];

const isEditable = (element: Element | null) => element instanceof HTMLElement && element.isContentEditable;

/** The outermost element of a `contenteditable` region. */
export const isEditingHost = (element: Element): boolean => isEditable(element) && !isEditable(element.parentElement);

const textOf = (field: Element) => field.ariaValueNow ?? innerText(field).replace(/\n$/, "").replaceAll("\u00a0", " ");

const withoutBlankLines = (text: string) => text.replace(/\n+/g, "\n").trim();

/** A text field that the page draws itself: `contenteditable`, or an element with such a role. */
export const editor: FieldKind = {
  matches: ({ role }, element) => ROLES.includes(role) || isEditingHost(element),
  type: () => "input",
  value: textOf,
  onReturn: "mayBreakLine",
  fill: replaceText,
  // Paragraphs read back with blank lines between them.
  holds: (field, expected) => isEditable(field) && withoutBlankLines(textOf(field)) === withoutBlankLines(expected),
};
