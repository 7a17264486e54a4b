// The page's size, and what sticks out of its viewport or its panes.
import { type Box, intersect, type Point, shareInside } from "../../base/geometry.ts";
import { boundingBox, boxesOf, boxOf, viewportBox } from "../dom/boxes.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { childrenOf, parentOf } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { painted } from "../input/paint.ts";
import { nodeOf } from "./naming.ts";

const MAX_NAMED = 10;

const scroller = () => document.scrollingElement ?? document.documentElement;

export function pageGeometry() {
  const { scrollWidth, scrollHeight } = scroller();
  const [size, scroll]: [Point, Point] = [
    [scrollWidth, scrollHeight],
    [scrollX, scrollY],
  ];
  return { size, scroll, pixelRatio: devicePixelRatio };
}

/** The overflow of the root and of the body is the viewport's. */
const clips = (element: Element) =>
  element !== document.documentElement &&
  element !== document.body &&
  getComputedStyle(element).overflowX !== "visible";

/** An element's box, the part of it that is in view, and whether a pane hides some of it. */
export function elementBox(number: number) {
  const element = elementByNumber(number);
  const boxes = element && isRendered(element, false) ? boxesOf(element) : [];
  if (!element || boxes.length === 0) return undefined;
  const box = boundingBox(boxes);
  let inPanes: Box | undefined = box;
  for (let inner: Element | null = element; inner && getComputedStyle(inner).position !== "fixed"; ) {
    inner = parentOf(inner);
    if (inner && inPanes && clips(inner)) inPanes = intersect(inPanes, boxOf(inner.getBoundingClientRect()));
  }
  const isClipped = !inPanes || shareInside(box, inPanes) < 0.98;
  return { box, visible: inPanes && intersect(inPanes, viewportBox()), isClipped };
}

/** In the middle, it is clear of the bars that stick to a page's edges. */
export async function reveal(number: number): Promise<void> {
  elementByNumber(number)?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  await painted();
}

/**
 * The outermost elements that reach past a side of the viewport, or whose own text does. What a pane scrolls or clips
 * is meant to be wide, and so is a drawer or a link for screen readers that is parked outside.
 */
export function overflow() {
  const { clientWidth: width, scrollWidth } = scroller();
  const fromRight = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const found: { element: Element; by: number }[] = [];
  const beyond = (node: Node, isFixed: boolean) => {
    const [x, , across] = boundingBox(boxesOf(node));
    const left = x + (isFixed ? 0 : scrollX);
    // A page scrolls only towards the end of its lines.
    const [before, after] = fromRight ? [left + across - width, -left] : [-left, left + across - width];
    const isParked = before >= across || (isFixed && after >= across);
    return isParked ? 0 : Math.round(Math.max(before, after));
  };
  const visit = (element: Element, inFixed: boolean) => {
    const { display, position, visibility } = getComputedStyle(element);
    if (display === "none") return;
    const isFixed = inFixed || position === "fixed";
    const children = clips(element) ? [] : childrenOf(element);
    const texts = children.filter((node) => node instanceof Text && node.data.trim());
    const own = display === "contents" || element.getClientRects().length === 0 ? [] : [element];
    const by = Math.max(0, ...[...own, ...texts].map((node) => beyond(node, isFixed)));
    if (by >= 1 && (visibility === "visible" || !isFixed)) found.push({ element, by });
    else for (const child of children) if (child instanceof Element) visit(child, isFixed);
  };
  visit(document.documentElement, false);
  const nodes = found
    .sort((a, b) => b.by - a.by)
    .slice(0, MAX_NAMED)
    .map(({ element, by }) => ({ ...nodeOf(element), by }));
  return { viewport_width: width, page_width: scrollWidth, total: found.length, nodes };
}
