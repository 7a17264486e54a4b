// Boxes and points, all in this frame's CSS pixels.
import { type Box, contains, intersect, type Point, union } from "../../base/geometry.ts";
import { childrenOf } from "./tree.ts";

/** Where in a box points are tried, as shares of its width or height. */
const SHARES = [0.5, 0.2, 0.8, 0.04, 0.96];

export const boxOf = ({ x, y, width, height }: DOMRect): Box => [x, y, width, height];

/** The part of the frame that is on show, with its scroll bars. A phone shows only a part of a wide page, and pans. */
export function viewportBox(): Box {
  const { offsetLeft = 0, offsetTop = 0, width = 0, height = 0, scale = 1 } = visualViewport ?? {};
  const pans = window === top && (scale !== 1 || (width < innerWidth && Math.round(width) === screen.width));
  return pans ? [offsetLeft, offsetTop, width, height] : [0, 0, innerWidth, innerHeight];
}

/** What two boxes share, unless that is too small to see: text for screen readers hides in boxes of one pixel. */
export function overlap(a: Box, b: Box): Box | undefined {
  const common = intersect(a, b);
  return common && common[2] > 1.5 && common[3] > 1.5 ? common : undefined;
}

export const clipAll = (boxes: Box[], clip: Box): Box[] =>
  boxes.map((box) => overlap(box, clip)).filter((box) => box !== undefined);

export const boundingBox = (boxes: Box[]): Box => (boxes.length ? boxes.reduce(union) : [0, 0, 0, 0]);

/** By index, since the iterator of a DOM list is several times slower. */
function nonEmpty(rects: DOMRectList): Box[] {
  const boxes: Box[] = [];
  for (let at = 0, rect = rects.item(0); rect; rect = rects.item(++at)) boxes.push(boxOf(rect));
  return boxes.filter((box) => box[2] > 0 && box[3] > 0);
}

/** One box for each line. An element that only wraps floats or positioned children has its children's. */
export function boxesOf(node: Node): Box[] {
  if (!(node instanceof Element)) {
    const range = new Range();
    range.selectNodeContents(node);
    return nonEmpty(range.getClientRects());
  }
  const own = nonEmpty(node.getClientRects());
  return own.length ? own : childrenOf(node).slice(0, 20).flatMap(boxesOf);
}

/**
 * The first point in the boxes, the middle if possible, that passes the test and lies in no hole. `perAxis` limits how
 * many points are tried across and down each box.
 */
export function findPoint(
  boxes: Box[],
  holes: Box[],
  passes: (point: Point) => boolean,
  perAxis = SHARES.length,
): Point | undefined {
  for (const [x, y, width, height] of boxes.slice(0, 4)) {
    for (const down of SHARES.slice(0, height < 12 ? 1 : height < 60 ? Math.min(3, perAxis) : perAxis)) {
      for (const across of SHARES.slice(0, width < 12 ? 1 : perAxis)) {
        const point: Point = [Math.floor(x + width * across), Math.floor(y + height * down)];
        if (!holes.some((hole) => contains(hole, point)) && passes(point)) return point;
      }
    }
  }
  return undefined;
}
