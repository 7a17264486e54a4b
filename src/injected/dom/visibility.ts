import type { Point } from "../../base/geometry.ts";
import { closest, encloses, rootOf } from "./tree.ts";

const SELF_PAINTING = /^(img|video|canvas|iframe|embed|object|input|select|textarea)$/;
const FADES_FROM_PX = 200;

/** The browser's hit test: the element on top at a point, and all that are there. */
export interface HitTest {
  elementAt(x: number, y: number): Element | null;
  elementsAt(root: DocumentOrShadowRoot, x: number, y: number): Element[];
}

/** Whether CSS lets it be seen. `checkVisibility` alone says no to an element with `display: contents`. */
export function isRendered(element: Element, heedOpacity = true): boolean {
  const options = { opacityProperty: heedOpacity, visibilityProperty: true };
  if (element.checkVisibility(options)) return true;
  const boxed = closest(element, (one) => getComputedStyle(one).display !== "contents");
  return boxed !== element && (boxed?.checkVisibility(options) ?? false);
}

/** As `isRendered`, but also what lies below the view and is transparent until it is scrolled to. */
export function mayBeSeen(element: Element): boolean {
  if (isRendered(element)) return true;
  if (!isRendered(element, false) || element.getBoundingClientRect().top < innerHeight) return false;
  const faded = closest(element, (one) => getComputedStyle(one).opacity === "0");
  if (!faded || isPositioned(faded) || ignoresPointer(faded)) return false;
  // What fades in by scrolling has a place of its own. A row's buttons, which fade in under the pointer, are narrow.
  return faded.clientWidth > FADES_FROM_PX;
}

/** Whether `top` is part of a fixed or sticky bar, from under which the element can be scrolled. */
export function isUnderBar(element: Element, top: Element | null): boolean {
  const isPinned = (one: Element) => /fixed|sticky/.test(getComputedStyle(one).position);
  const bar = closest(top, isPinned);
  const pinned = closest(element, isPinned);
  if (!bar || (pinned && (pinned === bar || !encloses(pinned, bar)))) return false;
  const scrolls = closest(element, (one) => one.scrollHeight > one.clientHeight + 2) !== undefined;
  return scrolls && bar.getBoundingClientRect().height < innerHeight / 3;
}

/** Whether it is opaque enough to hide what lies under it. */
function isOpaque(element: Element): boolean {
  const style = getComputedStyle(element);
  const alpha = Number(/(?:^rgba\(.*,|\/)\s*([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? 1);
  const drawn =
    SELF_PAINTING.test(element.localName) || style.backgroundImage !== "none" || style.backdropFilter !== "none";
  return (drawn ? 1 : alpha) * Number(style.opacity) >= 0.25;
}

/** An SVG shape has no background, and hides what comes before it with its fill. */
function isPaintedOver(shape: Element, element: Element): boolean {
  if (!(shape instanceof SVGGeometryElement && element instanceof SVGElement)) return false;
  const { fill, fillOpacity, opacity } = getComputedStyle(shape);
  const isLater = element.compareDocumentPosition(shape) & Node.DOCUMENT_POSITION_FOLLOWING;
  return Boolean(isLater) && fill.startsWith("rgb(") && Number(fillOpacity) * Number(opacity) === 1;
}

export const ignoresPointer = (element: Element): boolean => getComputedStyle(element).pointerEvents === "none";

const isPositioned = (element: Element) => /fixed|absolute/.test(getComputedStyle(element).position);

/** Whether a person sees the element at a point, although a transparent layer may be what takes the clicks there. */
export function isVisibleAt(element: Element, [x, y]: Point, test: HitTest, ownText = false): boolean {
  // An element's children are part of it, but they can cover its text.
  const isOwn = (other: Element | null) => (ownText ? other === element : encloses(element, other));
  if (isOwn(test.elementAt(x, y))) return true;
  // A tooltip or toast is often left out of hit tests, and is there to be on top.
  const layer = ignoresPointer(element) && closest(element, (one) => !ignoresPointer(one) || isPositioned(one));
  if (layer && ignoresPointer(layer)) return true;
  for (const above of test.elementsAt(rootOf(element), x, y)) {
    if (isOwn(above)) return true;
    if (encloses(above, element))
      return (
        Boolean(layer) ||
        getComputedStyle(element).display === "contents" ||
        closest(element, (one) => one.hasAttribute("inert")) !== undefined
      );
    if (isOpaque(above) || isPaintedOver(above, element)) return false;
  }
  return false;
}
