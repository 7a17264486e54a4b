import type { ElementState } from "../../protocol/elements.ts";
import { encloses, focusedElement } from "./tree.ts";

/** A field stays secret after its "show password" button is pressed. */
const secrets = new WeakSet<Element>();

/** Whether its value must never leave the page. */
export function isSecret(element: Element, style = getComputedStyle(element)): boolean {
  if (
    style.getPropertyValue("-webkit-text-security") !== "none" ||
    (element instanceof HTMLInputElement && element.type === "password") ||
    // Drop-downs say this only to keep the browser's own suggestions away.
    (/password/.test(element.getAttribute("autocomplete") ?? "") && element.role !== "combobox")
  )
    secrets.add(element);
  return secrets.has(element);
}

export const isChecked = (element: Element): boolean =>
  element instanceof HTMLInputElement
    ? element.checked
    : element.ariaChecked === "true" || element.ariaPressed === "true";

function looksDisabled(element: Element): boolean {
  const { cursor, pointerEvents } = getComputedStyle(element);
  const isCalled = [...element.classList].some((name) => /(^|[-_])disabled$/i.test(name));
  return isCalled && (cursor === "not-allowed" || pointerEvents === "none");
}

export const isDisabled = (element: Element): boolean =>
  element.matches(":disabled") ||
  element.closest('[aria-disabled="true"]') !== null ||
  // A control that the page draws has only the attribute, or a class and the look.
  element.matches('[role][disabled]:not([disabled="false"]), a.disabled') ||
  (element.matches("[class*=disabled i]") && looksDisabled(element));

/** Whether keys that are pressed now would go to it, or to something in it. */
export const hasKeyboard = (element: Element): boolean => document.hasFocus() && encloses(element, focusedElement());

export const isMixed = (element: Element) =>
  element instanceof HTMLInputElement
    ? element.type === "checkbox" && element.indeterminate
    : element.ariaChecked === "mixed" || element.ariaPressed === "mixed";

/** Undefined for what neither opens nor shuts. */
function isExpanded(element: Element): boolean | undefined {
  if (element.localName === "summary") return element.matches("[open] > *");
  const popover = element instanceof HTMLButtonElement && element.popoverTargetElement;
  if (popover) return popover.matches(":popover-open");
  const stated = element.ariaExpanded;
  return stated === "true" || (stated === "false" ? false : undefined);
}

/** A required field that is empty counts only once somebody has changed it, or tried to send its form. */
function isInvalid(element: Element & { validity?: ValidityState }): boolean {
  if (!/^(false|)$/.test(element.ariaInvalid ?? "")) return true;
  const { validity } = element;
  return validity?.valid === false && element.matches(validity.valueMissing ? ":user-invalid" : ":invalid");
}

const isReadOnly = (element: Element & { readOnly?: boolean }) =>
  element.ariaReadOnly === "true" ||
  (element.readOnly === true && !element.matches("[type=checkbox], [type=radio], [type=range]"));

const STATES: [ElementState, (element: Element) => boolean][] = [
  ["checked", (element) => isChecked(element) && !isMixed(element)],
  ["mixed", isMixed],
  ["disabled", isDisabled],
  ["focused", (element) => focusedElement() === element],
  ["expanded", (element) => isExpanded(element) === true],
  ["collapsed", (element) => isExpanded(element) === false],
  [
    "selected",
    (element) =>
      element.ariaSelected === "true" ||
      (element instanceof HTMLOptionElement && element.selected) ||
      /^(page|true)$/.test(element.ariaCurrent ?? ""),
  ],
  ["required", (element) => element.ariaRequired === "true" || ("required" in element && element.required === true)],
  ["invalid", isInvalid],
  ["readonly", isReadOnly],
  [
    "multiple",
    (element) => element.ariaMultiSelectable === "true" || ("multiple" in element && element.multiple === true),
  ],
];

export const statesOf = (element: Element): ElementState[] =>
  STATES.filter(([, applies]) => applies(element)).map(([state]) => state);
