import type { Box, Point } from "../base/geometry.ts";
import type { HitTest } from "./hit-memo.ts";
import type { Tree } from "./tree.ts";

export type Sight = ReturnType<typeof pageSight>;

/** What can be seen and hit, by the browser's own hit test. All boxes are in this frame's CSS pixels. */
export function pageSight(tree: Tree) {
  const SHARES = [0.5, 0.2, 0.8, 0.04, 0.96];
  const PAINTED = /^(img|video|canvas|iframe|embed|object|input|select|textarea)$/;

  const boxOf = ({ x, y, width, height }: DOMRect): Box => [x, y, width, height];
  const viewport = (): Box => [0, 0, innerWidth, innerHeight];
  const inside = ([x, y, width, height]: Box, [px, py]: Point) =>
    px >= x && py >= y && px < x + width && py < y + height;

  function cut(a: Box, b: Box): Box | undefined {
    const [x, y] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
    const [width, height] = [Math.min(a[0] + a[2], b[0] + b[2]) - x, Math.min(a[1] + a[3], b[1] + b[3]) - y];
    // Text for screen readers hides in boxes of one pixel.
    return width > 1.5 && height > 1.5 ? [x, y, width, height] : undefined;
  }

  function around(boxes: Box[]): Box {
    let [left, top, right, bottom] = [1e9, 1e9, -1e9, -1e9];
    for (const [x, y, width, height] of boxes) {
      [left, top, right, bottom] = [
        Math.min(left, x),
        Math.min(top, y),
        Math.max(right, x + width),
        Math.max(bottom, y + height),
      ];
    }
    return boxes.length ? [left, top, right - left, bottom - top] : [0, 0, 0, 0];
  }

  /** One box for each line. An element that only wraps floats or positioned children has its children's. */
  function boxesOf(node: Node): Box[] {
    if (!(node instanceof Element)) {
      const range = new Range();
      range.selectNodeContents(node);
      return [...range.getClientRects()].map(boxOf).filter((box) => box[2] > 0 && box[3] > 0);
    }
    const own = [...node.getClientRects()].map(boxOf).filter((box) => box[2] > 0 && box[3] > 0);
    return own.length ? own : [...tree.childrenOf(node)].slice(0, 20).flatMap(boxesOf);
  }

  /** The first point in the boxes, the middle if possible, that passes the test and lies in no hole. */
  function findPoint(
    boxes: Box[],
    holes: Box[],
    passes: (point: Point) => boolean,
    effort = SHARES.length,
  ): Point | undefined {
    for (const [x, y, width, height] of boxes.slice(0, 4)) {
      for (const down of SHARES.slice(0, height < 12 ? 1 : height < 60 ? Math.min(3, effort) : effort)) {
        for (const across of SHARES.slice(0, width < 12 ? 1 : effort)) {
          const point: Point = [Math.floor(x + width * across), Math.floor(y + height * down)];
          if (!holes.some((hole) => inside(hole, point)) && passes(point)) return point;
        }
      }
    }
    return undefined;
  }

  function paints(element: Element): boolean {
    const style = getComputedStyle(element);
    const alpha = Number(/(?:^rgba\(.*,|\/)\s*([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? 1);
    const drawn =
      PAINTED.test(element.localName) || style.backgroundImage !== "none" || style.backdropFilter !== "none";
    return (drawn ? 1 : alpha) * Number(style.opacity) >= 0.25;
  }

  /** Whether a person sees the element at a point, although a transparent layer may be what takes the clicks there. */
  function shows(element: Element, [x, y]: Point, test: HitTest, ownText = false): boolean {
    // An element's children are part of it, but they can cover its text.
    const isOwn = (other: Element | null) => (ownText ? other === element : tree.holds(element, other));
    if (isOwn(test.elementAt(x, y))) return true;
    const ignoresPointer = (one: Element) => getComputedStyle(one).pointerEvents === "none";
    const floats = (one: Element) => /fixed|absolute/.test(getComputedStyle(one).position);
    // A tooltip or toast is not hit-tested at all, and is there to be on top.
    const ghost = ignoresPointer(element) && tree.closest(element, (one) => !ignoresPointer(one) || floats(one));
    if (ghost && ignoresPointer(ghost)) return true;
    for (const above of test.elementsAt(element.getRootNode() as Document, x, y)) {
      if (isOwn(above)) return true;
      if (tree.holds(above, element))
        return (
          Boolean(ghost) ||
          getComputedStyle(element).display === "contents" ||
          tree.closest(element, (one) => one.hasAttribute("inert")) !== undefined
        );
      if (paints(above)) return false;
    }
    return false;
  }

  /** `checkVisibility` alone says no to an element with `display: contents`. */
  function rendered(element: Element, opacityProperty = true): boolean {
    const boxed = tree.closest(element, (one) => getComputedStyle(one).display !== "contents");
    return boxed?.checkVisibility({ opacityProperty, visibilityProperty: true }) ?? false;
  }

  const within = (boxes: Box[], clip: Box) => boxes.map((box) => cut(box, clip)).filter((box) => box !== undefined);

  return { boxOf, viewport, cut, around, within, boxesOf, findPoint, shows, rendered };
}
