// Lists a hidden field once, as the widget that is drawn in its place.
import { shareInside } from "../../base/geometry.ts";
import { boxOf, overlap, viewportBox } from "../dom/boxes.ts";
import { closest } from "../dom/tree.ts";
import { isOwnControl, standInOf } from "../fields/stand-in.ts";
import type { Candidate } from "./walk.ts";

const boxAround = (element: Element) => boxOf(element.getBoundingClientRect());

/** Gives each such field its widget's place, and leaves out the controls that are only parts of that widget. */
export function mergeWidgets(found: Candidate[]): Candidate[] {
  const owners = new Map<Element, Candidate>();
  for (const candidate of found) {
    const widget = /^(input|select)$/.test(candidate.type) ? standInOf(candidate.element) : undefined;
    // The page's own field comes before the input that the widget has brought.
    if (widget && !owners.has(widget)) owners.set(widget, candidate);
  }
  if (owners.size === 0) return found;
  for (const [widget, owner] of owners)
    [owner.clip, owner.drawings] = [overlap(boxAround(widget), viewportBox()), [widget]];
  return found.filter((candidate) => {
    const { element, run, type } = candidate;
    const widget = closest(element, (one) => owners.has(one) && owners.get(one) !== candidate);
    const owner = widget && owners.get(widget);
    if (!widget || !owner) return true;
    if (element === owner.element) return false;
    // Text is then left out where the field's value says the same.
    if (run) candidate.within = owner;
    if (run || type === "image" || isOwnControl(element, widget)) return true;
    const isHiddenField = standInOf(element) !== undefined;
    const liesOutside = shareInside(boxAround(element), boxAround(widget)) < 0.5 && element.clientWidth > 0;
    // An editor has fields of its own, such as a box for searching its text.
    const isEditorsField = owner.type === "input" && element.matches("input, textarea:not([readonly])");
    return !isHiddenField && (liesOutside || isEditorsField);
  });
}
