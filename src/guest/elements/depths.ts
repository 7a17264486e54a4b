// How deep a scan goes into tables and documents. A search of those is slow, so a lookup first tries without.

import { parseRange } from "../../base/content/cell-range.ts";
import { placesIn } from "../../base/partial-match.ts";
import { fold } from "../../base/text.ts";
import type { FoundElement, Seeks } from "../../protocol/elements.ts";
import { type Depth, isExactly, SHALLOW } from "../atspi/content/depth.ts";
import { clientBox } from "../atspi/native-windows.ts";
import type { Windows } from "../display/windows.ts";
import type { Stack } from "./stack.ts";

interface Asked {
  query: string;
  within: string | undefined;
  seeks: Seeks | undefined;
}

/** The depth of a scan's first reading, and that of a second one where the first may not settle it. */
export function depthsFor({ query, within, seeks }: Asked, stack: Stack, windows: Windows): [Depth, Depth?] {
  const sought = [query, within ?? ""].filter(Boolean);
  const isHidden = (id: number) => stack.layers.some((one) => one.id === id && !stack.shown(id, clientBox(one)).length);
  const whole: Depth = { sheets: true, address: query, sought, wholeLists: sought.length > 0, skips: isHidden };
  if (!seeks) return [whole];
  if (seeks === "controls") return [{ ...whole, sheets: false, address: undefined }];
  const controls = { ...SHALLOW, skips: isHidden, address: seeks === "text" ? undefined : query };
  const first = { ...controls, lean: parseRange(controls.address ?? "") !== undefined };
  if (seeks === "field") return first.lean ? [first, controls] : [first];
  const shown = (layers: Stack["layers"]) => String(layers.filter(({ window }) => window).map(({ id }) => id));
  const deeper: Depth = {
    ...whole,
    address: first.address,
    stopsAtExact: true,
    // What is behind a modal dialog cannot be clicked.
    skips: (layer) => isHidden(layer) || (seeks === "element" && stack.modalOver(layer) !== undefined),
    isOvertaken: async () => shown(await windows.layers()) !== shown(stack.layers),
  };
  return [first, deeper];
}

/** Whether nothing in a table or document could be a better answer than one of these elements. */
export function answersQuery(elements: FoundElement[], query: string, seeks: Seeks | undefined): boolean {
  return elements.some(({ label, value = "", hints = [], interactive, isCell, states, covered, toolbar }) => {
    if (covered || toolbar) return false;
    if (seeks === "text") return [isCell ? "" : label, value].some((text) => placesIn(fold(text), fold(query)).length);
    if (isCell && parseRange(query)) return fold(label) === fold(query);
    return interactive && !states?.includes("offscreen") && [label, ...hints].some((name) => isExactly(name, [query]));
  });
}
