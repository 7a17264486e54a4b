import { Failure } from "../base/errors.ts";
import { contains, type Point } from "../base/geometry.ts";
import type { Size } from "../protocol/desktop.ts";

export function requireOnScreen(points: Point[], { width, height }: Size, unit = "screen pixels"): void {
  const outside = points.find((point) => !contains([0, 0, width, height], point));
  if (!outside) return;
  const fix = `Keep x from 0 to ${width - 1} and y from 0 to ${height - 1}, in ${unit}.`;
  throw new Failure("usage", `${outside} is outside the ${width}x${height} display`, fix, { width, height });
}
