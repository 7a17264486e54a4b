import { hash } from "node:crypto";
import { type Box, intersect } from "../base/geometry.ts";
import { grown } from "./grid.ts";
import { cut, type Plane } from "./plane.ts";

/** A piece of one text line, dark on white whatever its colours were. */
export interface Strip extends Plane {
  /** Where it was cut. */
  box: Box;
  /** Equal for equal pixels, wherever they are. */
  key: string;
  /** The share of its rim that is not background, its worst side apart, which may be a border. High in a photo. */
  clutter: number;
  /** Whether most of its rim is one shade, as on a drawn surface. */
  flat: boolean;
}

export function stripAt(screen: Plane, inner: Box): Strip {
  const box = intersect(grown(inner, 1), [0, 0, screen.width, screen.height]) as Box;
  const plane = cut(screen, box);
  const { width, height, data } = plane;
  const edges: Box[] = [
    [0, 0, width, 1],
    [0, height - 1, width, 1],
    [0, 0, 1, height],
    [width - 1, 0, 1, height],
  ];
  const sides = edges.map((edge) => cut(plane, edge).data);
  // Counting the inside too settles a rim that is half border.
  const counts = new Uint32Array(256);
  for (const side of sides) for (const value of side) counts[value] = (counts[value] as number) + height;
  for (const value of data) counts[value] = (counts[value] as number) + 1;
  const background = counts.indexOf(Math.max(...counts));

  // A side that is mostly another shade is a border. Any other may hold the faint tail of a comma.
  for (const [index, [x, y, across, down]] of edges.entries()) {
    const side = sides[index] as Uint8Array;
    const isRim = index < 2 ? height === inner[3] + 2 : width === inner[2] + 2;
    if (!isRim || side.filter((value) => Math.abs(value - background) > 16).length < 0.4 * side.length) continue;
    for (let row = y; row < y + down; row++) data.fill(background, row * width + x, row * width + x + across);
  }
  let [darkest, lightest, balance] = [255, 0, 0];
  for (const value of data) {
    darkest = Math.min(darkest, value);
    lightest = Math.max(lightest, value);
    balance += value - background;
  }
  const range = (balance < 0 ? darkest : lightest) - background || 1;
  for (let at = 0; at < data.length; at++) {
    data[at] = 255 - Math.max(0, Math.round((255 * ((data[at] as number) - background)) / range));
  }
  const shareOff = (tolerance: number) => {
    const shares = sides.map(
      (side) => side.filter((value) => Math.abs(value - background) > tolerance).length / side.length,
    );
    return (shares.reduce((sum, share) => sum + share) - Math.max(...shares)) / 3;
  };
  const key = `${width} ${hash("sha1", data, "base64")}`;
  return { width, height, data, box, key, clutter: shareOff(Math.abs(range) / 5), flat: shareOff(3) <= 0.3 };
}
