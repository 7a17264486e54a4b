// Reading what a widget shows as chosen.
import { shareInside } from "../../../base/geometry.ts";
import { boxOf } from "../../dom/boxes.ts";
import { tidy } from "../../dom/text.ts";
import { closest, encloses, parentOf, queryAll } from "../../dom/tree.ts";
import { isRendered } from "../../dom/visibility.ts";
import { isOwnControl } from "../stand-in.ts";

export const idsIn = (element: Element | null, ...attributes: string[]): string[] =>
  attributes.flatMap((name) => element?.getAttribute(name)?.split(" ") ?? []).filter(Boolean);

/** Whether an element is a choice that a widget holds, marked up as a selected option, and no option to choose from. */
export function isChip(element: Element, widget: Element): boolean {
  const row = parentOf(element);
  if (element.role !== "option" || element.ariaSelected !== "true" || !row || !encloses(widget, row)) return false;
  const lists = [widget, ...queryAll("[aria-controls], [aria-owns]", widget)].flatMap((one) =>
    idsIn(one, "aria-controls", "aria-owns"),
  );
  return (
    !closest(element, ({ id }) => lists.includes(id)) &&
    [...row.children].every((other) => other.role !== "option" || other.ariaSelected === "true") &&
    shareInside(boxOf(element.getBoundingClientRect()), boxOf(widget.getBoundingClientRect())) > 0.9
  );
}

/** A choice that is marked up as a button, with its text and the cross that removes it. */
const isRemovable = (element: Element) =>
  element.matches("[role=button]:not(button):has(> span + svg)") && element.textContent.trim() !== "";

/** The texts that a widget shows as chosen, each with the element that it is in. */
export function shownChoices(widget: Element): { text: string; holder: Element }[] {
  const hints = queryAll("input", widget).flatMap((input) => idsIn(input, "aria-describedby"));
  /** Its placeholder, its list, what it announces, and the signs on its buttons. */
  const isAside = (one: Element) =>
    hints.includes(one.id) ||
    (one !== widget &&
      encloses(widget, one) &&
      (/^(listbox|log|status)$/.test(one.role ?? "") ||
        one.ariaLive !== null ||
        one.localName === "svg" ||
        (isOwnControl(one, widget) && !isRemovable(one))));
  const { bottom } = widget.getBoundingClientRect();
  const isChoice = (holder: Element) => {
    // A list with no role hangs below its widget.
    if (holder.getBoundingClientRect().top >= bottom - 1) return false;
    const aside = closest(holder, isAside);
    return !aside || isChip(aside, widget);
  };
  return [widget, ...queryAll("*", widget)]
    .filter((one) => isRendered(one) && isChoice(one))
    .flatMap((holder) =>
      [...holder.childNodes].flatMap((node) => (node instanceof Text ? { text: tidy(node.data), holder } : [])),
    )
    .filter(({ text }) => !/^[×✕✖▾▼,]?$/.test(text));
}
