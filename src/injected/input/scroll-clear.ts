// Finds the gap that fixed bars, banners and a table's frozen columns leave free.
import { parentOf } from "../dom/tree.ts";

/** How many places are tried along each axis of a pane. */
const STOPS = 24;
const MAX_MS = 600;
const AXES = [
  { side: "top", position: "scrollTop", shown: "clientHeight", whole: "scrollHeight" },
  { side: "left", position: "scrollLeft", shown: "clientWidth", whole: "scrollWidth" },
] as const;

/** Scrolls each pane around a centred element by ever larger steps, until `isClear`. A pane that does not help is put back. */
export function scrollClear(element: Element, isClear: () => boolean): void {
  const end = performance.now() + MAX_MS;
  if (isClear()) return;
  for (let pane = parentOf(element); pane; pane = parentOf(pane)) {
    for (const { side, position, shown, whole } of AXES) {
      if (pane[whole] <= pane[shown]) continue;
      const start = pane[position];
      for (let stop = 2; stop < STOPS && performance.now() < end; stop++) {
        const distance = ((stop % 2 ? -1 : 1) * (stop >> 1) * pane[shown]) / STOPS;
        const before = pane[position];
        pane.scrollTo({ [side]: start + distance, behavior: "instant" });
        if (pane[position] !== before && isClear()) return;
      }
      pane.scrollTo({ [side]: start, behavior: "instant" });
    }
  }
}
