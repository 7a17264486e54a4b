import { area, center, contains, type Point, shareInside } from "../base/geometry.ts";
import { fold } from "../base/text.ts";
import { windowKey } from "../protocol/containers.ts";
import type { FoundElement, Scan } from "../protocol/elements.ts";
import type { Reading } from "../protocol/survey.ts";
import { NAMELESS } from "./icons.ts";

type Seen = Omit<FoundElement, "key" | "center">;

const layerAt = (layers: Scan["layers"], point: Point) => layers.findLast(({ box }) => contains(box, point));

export const isPixelKey = (key: string): boolean => key.startsWith("[");

export function readPixelKey(key: string): Reading & { window: number } {
  const [source, granularity, boxThreshold, window] = JSON.parse(key);
  return { source, granularity, boxThreshold, window };
}

/** Pixels have no identity. A label that is alone in its window stands for one; otherwise its place in the window does. */
export function keyPixels(
  seen: Seen[],
  layers: Scan["layers"],
  { source, granularity, boxThreshold }: Reading,
): FoundElement[] {
  const placed = seen.map((element) => {
    const point = center(element.box);
    const layer: Scan["layers"][number] = layerAt(layers, point) ?? { id: 0, box: [0, 0, 0, 0] };
    return { element, point, layer, name: `${layer.id} ${element.label}` };
  });
  const namesakes = Map.groupBy(placed, ({ name }) => name);
  return placed.map(({ element, point, layer, name }) => {
    const place = [point[0] - layer.box[0], point[1] - layer.box[1]];
    // An icon's caption may come later than the icon.
    const identity =
      element.type === "icon" || element.naming
        ? place
        : [element.label, ...(namesakes.get(name)?.length === 1 ? [] : place)];
    return {
      ...element,
      center: point,
      front: layer.front,
      inMenu: layer.front && !layer.window && element.type !== "icon",
      container: windowKey(layer.window ?? layer.id),
      key: JSON.stringify([source, granularity, boxThreshold, layer.id, ...identity]),
    };
  });
}

/** Adds what pixels show to what the trees list, less what is there already. */
export function merge(
  listed: FoundElement[],
  pixels: FoundElement[],
  { blind, layers }: Pick<Scan, "blind" | "layers">,
): FoundElement[] {
  const shown = listed.filter(({ states }) => !states?.includes("offscreen"));
  // An element's box may extend under a popup, whose pixels are not that element's.
  const byLayer = Map.groupBy(shown, ({ center }) => layerAt(layers, center));
  const explains = ({ box, label }: FoundElement, seen: FoundElement) => {
    if (shareInside(seen.box, box) <= 0.5) return false;
    // A canvas is listed as one element, which does not stand for what is drawn on it.
    const isCanvas = blind.some((part) => shareInside(part, box) > 0.5);
    const isRepeated = label !== NAMELESS && fold(label) === fold(seen.label);
    return !isCanvas || isRepeated || (seen.type === "icon" && area(seen.box) > area(box) / 2);
  };
  return [
    ...listed,
    ...pixels.filter((seen) => !byLayer.get(layerAt(layers, seen.center))?.some((one) => explains(one, seen))),
  ];
}

/** Rows from the top, each from the left. What is scrolled out of view comes last. */
export function readingOrder<Element extends Pick<FoundElement, "type" | "box" | "center" | "states">>(
  elements: Element[],
): Element[] {
  const hidden = ({ states }: Element) => Number(states?.includes("offscreen") ?? false);
  // A tall element is read where it starts, and a text's point is on its first line.
  const line = ({ type, box, center }: Element) => (type === "text" ? center[1] : box[1] + Math.min(box[3], 48) / 2);
  const column = ({ type, box, center }: Element) => (type === "text" ? center[0] : box[0]);
  const rows: Element[][] = [];
  for (const element of elements.toSorted((a, b) => hidden(a) - hidden(b) || line(a) - line(b))) {
    const row = rows.at(-1);
    if (row?.[0] && hidden(row[0]) === hidden(element) && line(element) - line(row[0]) <= 7) row.push(element);
    else rows.push([element]);
  }
  return rows.flatMap((row) => row.sort((a, b) => column(a) - column(b)));
}
