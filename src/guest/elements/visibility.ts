import { type Box, contains, intersect, type Point } from "../../base/geometry.ts";

const SHARES = [0.5, 0.2, 0.8, 0.05, 0.95];
const SLIVER = 8;

/** The middle of a box, else another point of it that no hole covers. */
export function freePoint([x, y, width, height]: Box, holes: Box[]): Point | undefined {
  const points = SHARES.flatMap((down) =>
    SHARES.map((across): Point => [Math.floor(x + width * across), Math.floor(y + height * down)]),
  );
  return points.find((point) => !holes.some((hole) => contains(hole, point)));
}

/** What the holes leave of a box, as boxes that do not overlap. Slivers, too thin for text, are dropped. */
export function subtract(box: Box, holes: Box[]): Box[] {
  const cutOut = (from: Box, hole: Box): Box[] => {
    const common = intersect(from, hole);
    if (!common) return [from];
    const [x, y, width, height] = from;
    const [left, top, across, down] = common;
    const parts: Box[] = [
      [x, y, width, top - y],
      [x, top + down, width, y + height - top - down],
      [x, top, left - x, down],
      [left + across, top, x + width - left - across, down],
    ];
    return parts.filter((part) => part[2] >= SLIVER && part[3] >= SLIVER);
  };
  return holes.reduce((parts, hole) => parts.flatMap((part) => cutOut(part, hole)), [box]);
}
