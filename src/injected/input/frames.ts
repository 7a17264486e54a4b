// Where the frames inside this one lie. Each is named by the number of the element that holds it.
import type { Point } from "../../base/geometry.ts";
import { boxOf, overlap, viewportBox } from "../dom/boxes.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { elementAt } from "../dom/tree.ts";
import { isRendered } from "../dom/visibility.ts";
import { describeCover } from "./cover.ts";

/** Where a frame's own origin lies in this one, how much it is scaled, and which part of it is in view. */
export function frameGeometry(number: number) {
  const owner = elementByNumber(number);
  if (!(owner instanceof HTMLElement) || !isRendered(owner)) return undefined;
  const box = boxOf(owner.getBoundingClientRect());
  const [left, top, width, height] = box;
  if (width < 4 || height < 4) return undefined;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  const scale = Math.abs(width - owner.offsetWidth) < 1 ? 1 : width / owner.offsetWidth;
  const origin: Point = [
    left + (owner.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    top + (owner.clientTop + Number.parseFloat(paddingTop)) * scale,
  ];
  return { origin, scale, visible: overlap(box, viewportBox()) };
}

/** For each point: true where it gets through to the frame, else what covers it, else false where it is out of view. */
export function hitTestFrame(number: number, points: Point[]): (boolean | string)[] {
  const owner = elementByNumber(number);
  return points.map((point) =>
    owner ? elementAt(...point) === owner || (describeCover(owner, point) ?? false) : false,
  );
}
