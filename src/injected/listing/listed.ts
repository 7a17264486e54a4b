// What the last scan listed each element as, and where a click gets to a control.
import type { Box } from "../../base/geometry.ts";
import type { ElementType } from "../../protocol/elements.ts";
import { boxesOf } from "../dom/boxes.ts";
import { isDisabled } from "../dom/states.ts";
import { closest, encloses, labelsOf } from "../dom/tree.ts";
import { isRendered, mayBeSeen } from "../dom/visibility.ts";
import { landsOnWidget, standInOf } from "../fields/stand-in.ts";
import { declaredType } from "./controls.ts";
import { drawingsOf, isClippedAway } from "./drawn.ts";

interface Listing {
  /** Set where it is a control. */
  type?: ElementType;
  /** The control that it was listed as a part of. */
  partOf?: Element;
  /** The part of it that a click should go to, where that is not all of it. */
  aim?: Node;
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
  const widget = standInOf(control);
  if (widget) return landsOnWidget(widget, top);
  const isOther = (one: Element) => controlType(one) !== undefined && !listings.get(one)?.partOf;
  const takesClick = (one: Element) =>
    one === control || (!control.matches("select, [contenteditable]") && isOther(one));
  if (closest(top, takesClick) === control) return true;
  const label = closest(top, (one) => one instanceof HTMLLabelElement || declaredType(one) !== undefined);
  if (label instanceof HTMLLabelElement && label.control === control) return true;
  const [drawing] = drawingsOf(control);
  return drawing !== undefined && closest(top, (one) => one === drawing || isOther(one)) === drawing;
}

/** The boxes of the part of a control that a click should go to, if it has such a part. */
export function aimOf(control: Element): Box[] {
  const aim = listings.get(control)?.aim;
  return aim && encloses(control, aim) ? boxesOf(aim) : [];
}

/** Where a control can be clicked: its own boxes and each label's, or those of the drawing that stands for it. */
export function clickAreas(control: Element): Box[][] {
  const widget = standInOf(control);
  if (widget) return isRendered(widget) ? [boxesOf(widget)] : [];
  const drawings = drawingsOf(control);
  const labels = labelsOf(control).filter((label) => isRendered(label) && !drawings.includes(label));
  // A transparent input is often laid over a drawing of one, and takes the clicks.
  const isNative = control instanceof HTMLInputElement || control instanceof HTMLSelectElement;
  const own = (isNative ? isRendered(control, false) : mayBeSeen(control))
    ? boxesOf(control).filter((box) => box[2] > 2 && box[3] > 2)
    : [];
  const drawn = drawings.map(boxesOf);
  const areas = drawn.length && isClippedAway(control) ? drawn : [own, ...drawn];
  return [...areas, ...labels.map(boxesOf)].filter((boxes) => boxes.length > 0);
}

/** `clickAreas`, after the part to aim at. */
export function aimedAreas(control: Element): Box[][] {
  const [aim, areas] = [aimOf(control), clickAreas(control)];
  return aim.length && areas.length ? [aim, ...areas] : areas;
}

/** Whether a control is disabled, or the part of it that would get the click. */
export function isUnusable(control: Element): boolean {
  const aim = listings.get(control)?.aim;
  return isDisabled(control) || (aim instanceof Element && encloses(control, aim) && isDisabled(aim));
}
