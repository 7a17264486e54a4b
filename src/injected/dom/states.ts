import type { ElementState } from "../../protocol/elements.ts";
import { encloses, focusedElement } from "./tree.ts";

/** A field stays secret after its "show password" button is pressed. */
const secrets = new WeakSet<Element>();

/** Whether its value must never leave the page. */
export function isSecret(element: Element): boolean {
  if (
    getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none" ||
    (element instanceof HTMLInputElement && element.type === "password") ||
    /password/.test(element.getAttribute("autocomplete") ?? "")
  )
    secrets.add(element);
  return secrets.has(element);
}

export const isChecked = (element: Element): boolean =>
  element instanceof HTMLInputElement
    ? element.checked
    : element.ariaChecked === "true" || element.ariaPressed === "true";

export const isDisabled = (element: Element): boolean =>
  element.matches(":disabled") ||
  element.closest('[aria-disabled="true"]') !== null ||
  (element.localName === "a" && element.classList.contains("disabled"));

/** Whether keys that are pressed now would go to it, or to something in it. */
export const hasKeyboard = (element: Element): boolean => document.hasFocus() && encloses(element, focusedElement());

const STATES: [ElementState, (element: Element) => boolean][] = [
  ["checked", isChecked],
  ["disabled", isDisabled],
  ["focused", (element) => focusedElement() === element],
  [
    "expanded",
    (element) => element.ariaExpanded === "true" || (element.localName === "summary" && element.matches("[open] > *")),
  ],
  [
    "selected",
    (element) =>
      element.ariaSelected === "true" ||
      (element instanceof HTMLOptionElement && element.selected) ||
      /^(page|true)$/.test(element.ariaCurrent ?? ""),
  ],
];

export const statesOf = (element: Element): ElementState[] =>
  STATES.filter(([, applies]) => applies(element)).map(([state]) => state);
