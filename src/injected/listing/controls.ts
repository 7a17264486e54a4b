// Which elements are controls by their tag or role, and what is listed about a control.
import { fold, shorten } from "../../base/text.ts";
import type { ElementType, Traits } from "../../protocol/elements.ts";
import { isSecret, statesOf } from "../dom/states.ts";
import { tidy } from "../dom/text.ts";
import { fieldKindOf, markupOf } from "../fields/kinds.ts";
import { declaredName } from "../names/accessible.ts";
import { firstLine } from "../names/first-line.ts";
import { headline, nameOf } from "../names/name.ts";

const MAX_VALUE = 300;
const CARD_HEIGHT = 120;

/** The roles of controls that are not fields. */
const ROLES = new Map<string, ElementType>([
  ["button", "button"],
  ["link", "link"],
  ["tab", "tab"],
  ["option", "item"],
  ["menuitem", "item"],
  ["treeitem", "item"],
]);

export function declaredType(element: Element): ElementType | undefined {
  const markup = markupOf(element);
  const type = fieldKindOf(element, markup)?.type(element) ?? ROLES.get(markup.role);
  if (type) return type;
  const { localName } = element;
  // An input that is no field is a button.
  if (localName === "button" || localName === "summary" || markup.inputType) return "button";
  if (localName === "option") return "item";
  return localName === "a" && (element.hasAttribute("href") || element.hasAttribute("xlink:href")) ? "link" : undefined;
}

/** The kind of field that a control is. One that only looks like a slider is taken to have that role. */
export const fieldKindAs = (element: Element, type: ElementType | undefined) =>
  fieldKindOf(element, { ...markupOf(element), ...(type === "slider" && { role: "slider" }) });

/** A large control that no tag or role declares. It is named by its heading, and its text is listed piece by piece. */
export const isCard = (element: Element): boolean =>
  element.clientHeight > CARD_HEIGHT && !declaredType(element) && !declaredName(element) && headline(element) !== "";

/** A long value starts a little before the query, where that lies past its beginning. */
function shortValue(value: string, query: string): string {
  const at = query && value.length > MAX_VALUE ? fold(value).indexOf(query) : 0;
  const isCut = at > 0 && at + query.length >= MAX_VALUE;
  return shorten(isCut ? `…${tidy(value).slice(Math.max(0, at - 50))}` : value, MAX_VALUE);
}

export function traitsOf(element: Element, type: ElementType, query = "", names = nameOf): Traits {
  const kind = fieldKindAs(element, type);
  const checkable = type === "checkbox" || type === "radio";
  // A checkbox that the page draws itself has its label inside it.
  const isField = kind !== undefined && (!checkable || element instanceof HTMLInputElement);
  const { label, naming, hints, value: caption } = names(element, isField);
  const states = statesOf(element);
  const value = checkable || (type === "input" && isSecret(element)) ? undefined : kind ? kind.value(element) : caption;
  const wordless = naming === "guess" && !kind;
  return {
    type: wordless && /^(item|text)$/.test(type) ? "icon" : type,
    label: !naming && !kind && isCard(element) ? headline(element) : label || (wordless ? "icon" : ""),
    naming,
    hints: hints.length ? hints : undefined,
    value: value === undefined ? undefined : shortValue(value, query),
    states: states.length ? states : undefined,
    options: kind?.options?.(element),
    opensMenu: /^(true|menu)$/.test(element.ariaHasPopup ?? "") || undefined,
  };
}

/** Adds the name that a person reads on a control, where a query is just that: its first line, or an unnamed drop-down's text. */
export function withReadName(element: Element, traits: Traits, query: string): Traits {
  const { type, label, naming, value = "", hints = [] } = traits;
  const isUnnamedSelect = type === "select" && naming !== undefined && !(element instanceof HTMLSelectElement);
  const shown = isUnnamedSelect ? value : /^(item|link|button)$/.test(type) ? label : "";
  if (!query || !fold(shown).startsWith(query)) return traits;
  const name = fold(shown) === query ? shown : firstLine(element);
  return name !== label && fold(name) === query ? { ...traits, hints: [...hints, name] } : traits;
}

/** A control's label, unless that is only a placeholder or a guess. */
export function trustedLabel(element: Element, type: ElementType): string | undefined {
  const { label, naming } = traitsOf(element, type);
  return naming ? undefined : label;
}
