// Finds icons among the blobs that are no text.
import { type Box, intersect, shareInside, union } from "../../base/geometry.ts";
import type { GrayImage } from "../image/gray.ts";
import { Grid, grown } from "../image/grid.ts";
import type { Icon } from "../reading.ts";
import { cropLine } from "../text/line-image.ts";

export const SMALLEST_ICON = 7;
const LARGEST_ICON = 64;
/** More than this are a pattern. */
const MAX_SHAPES = 2000;
/** The parts of one icon are at most this far apart. */
const PART_GAP = 3;
/** Geometry gives no probability. This leaves such icons in at the default `box_threshold`, and out above a half. */
export const SHAPE_CONFIDENCE = 0.5;

/** The box of each group of blobs that lie close together. */
function clusters(blobs: Box[]): Box[] {
  const grid = Grid.of(blobs);
  const seen = new Set<Box>();
  return blobs.flatMap((seed) => {
    if (seen.has(seed)) return [];
    const members = [seed];
    seen.add(seed);
    for (const member of members) {
      const reach = grown(member, PART_GAP + 1, PART_GAP + 2);
      for (const other of grid.near(reach)) {
        if (seen.has(other) || !intersect(other, reach)) continue;
        seen.add(other);
        members.push(other);
      }
    }
    return [members.reduce(union)];
  });
}

/** Small, compact groups of blobs on a plain background, clear of any text. */
export function findShapes(screen: GrayImage, blobs: Box[], texts: Box[]): Icon[] {
  const words = Grid.of(texts);
  return clusters(blobs.filter((box) => Math.max(box[2], box[3]) <= LARGEST_ICON))
    .filter((box) => {
      const [short, long] = [Math.min(box[2], box[3]), Math.max(box[2], box[3])];
      if (long < SMALLEST_ICON || long > LARGEST_ICON) return false;
      // Only a minus sign or three dots are thinner.
      if (long > 2.5 * short && (long > 18 || short < 2)) return false;
      if (words.near(box).some((word) => shareInside(box, grown(word, 2)) > 0.5)) return false;
      return cropLine(screen, grown(box, 1)).flat;
    })
    .slice(0, MAX_SHAPES)
    .map((box) => ({ box, confidence: SHAPE_CONFIDENCE }));
}
