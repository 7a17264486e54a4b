// What the last scan listed each element as, and where a click gets to a control.
import type { Box } from "../../base/geometry.ts";
import type { ElementType } from "../../protocol/elements.ts";
import { boxesOf } from "../dom/boxes.ts";
import { closest, labelsOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { declaredType } from "./controls.ts";

interface Listing {
  /** Set where it is a control. */
  type?: ElementType;
  /** The nodes of each of its runs of text. */
  runs: Map<number, Text[]>;
}

const listings = new WeakMap<Element, Listing>();

export function listingOf(element: Element): Listing {
  const listing = listings.get(element) ?? { runs: new Map() };
  listings.set(element, listing);
  return listing;
}

/** The type that a control declares, or that a scan has inferred for it. */
export const controlType = (element: Element): ElementType | undefined =>
  declaredType(element) ?? listings.get(element)?.type;

/** Whether a click on `top` goes to this control, and not to another one inside it. */
export function clickGoesTo(control: Element, top: Element | null): boolean {
  const takesClick = (one: Element) =>
    one === control || (!control.matches("select, [contenteditable]") && controlType(one) !== undefined);
  if (closest(top, takesClick) === control) return true;
  const label = closest(top, (one) => one instanceof HTMLLabelElement || declaredType(one) !== undefined);
  return label instanceof HTMLLabelElement && label.control === control;
}

/** Where a control can be clicked: its own boxes, then each label's, for one that is styled out of sight. */
export function clickAreas(control: Element): Box[][] {
  const labels = labelsOf(control).filter((label) => isRendered(label));
  // A transparent input is often laid over a drawing of one, and takes the clicks.
  const heedOpacity = !(control instanceof HTMLInputElement || control instanceof HTMLSelectElement);
  const own = isRendered(control, heedOpacity) ? [boxesOf(control).filter((box) => box[2] > 2 && box[3] > 2)] : [];
  return [...own, ...labels.map(boxesOf)].filter((boxes) => boxes.length > 0);
}
