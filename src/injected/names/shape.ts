// The words on a shape of a diagram. An SVG shape cannot hold text, so that is drawn over it by a later element.
import { shareInside } from "../../base/geometry.ts";
import { boxOf } from "../dom/boxes.ts";
import { isRendered } from "../dom/visibility.ts";

/** A larger group is a whole chart, and a shape with more texts on it is a background. */
const [MAX_PARTS, MAX_TEXTS] = [30, 3];

/** Whether `shape` is painted before `text`, in a group that holds both. */
export const liesUnder = (shape: Element, text: Element): boolean =>
  shape instanceof SVGGeometryElement &&
  shape.parentElement?.contains(text) === true &&
  Boolean(shape.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_FOLLOWING);

export function textsOnShape(shape: Element): Element[] {
  const group = shape.parentElement;
  // The box of any other shape may take in its neighbours, as on a map.
  if (!/^(rect|circle|ellipse)$/.test(shape.localName) || !group || group.childElementCount > MAX_PARTS) return [];
  const box = boxOf(shape.getBoundingClientRect());
  const texts = [...group.querySelectorAll("text")].filter(
    (text) => liesUnder(shape, text) && shareInside(boxOf(text.getBoundingClientRect()), box) > 0.8 && isRendered(text),
  );
  return texts.length <= MAX_TEXTS ? texts : [];
}

/** A group with one shape that has words on it. Its other parts, such as ports, belong to that shape. */
export const isDiagramNode = (element: Element): boolean =>
  element instanceof SVGGElement &&
  element.childElementCount <= MAX_PARTS &&
  [...element.children].filter((child) => textsOnShape(child).length > 0).length === 1;
