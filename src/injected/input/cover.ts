import type { Point } from "../../base/geometry.ts";
import { shorten } from "../../base/text.ts";
import { shownText, tidy } from "../dom/text.ts";
import { closest, elementAt, encloses, parentOf } from "../dom/tree.ts";
import { ignoresPointer } from "../dom/visibility.ts";

/** Names what covers an element by its outermost layer: a banner, rather than the word in it that is at the point. */
export function describeCover(target: Element, point: Point): string | undefined {
  const top = elementAt(...point);
  if (!top || (encloses(top, target) && !ignoresPointer(target) && !document.querySelector(":modal"))) return undefined;
  const layer = closest(top, (one) => encloses(parentOf(one) ?? one, target)) ?? top;
  const text = shorten(tidy(layer.ariaLabel) || shownText(layer), 80);
  const detail = layer.id ? `#${layer.id}` : layer.classList[0] ? `.${layer.classList[0]}` : "";
  const tag = `<${layer.localName}${detail}>`.slice(0, 60);
  return text ? `${tag} "${text}"` : tag;
}
