// Calc's tree gives a number without its format. For the cells in view, their pixels tell it.
import { showsNumber } from "../base/content/numbers.ts";
import { type Box, center, contains, union } from "../base/geometry.ts";
import type { FoundElement } from "../protocol/elements.ts";

const isNumberCell = ({ isCell, hints, value = "", states }: FoundElement) =>
  isCell && hints !== undefined && showsNumber(value, value) && !states?.includes("offscreen");

/** A box around the numbers of each column. */
export function numberColumns(elements: FoundElement[]): Box[] {
  const columns = Map.groupBy(elements.filter(isNumberCell), ({ box }) => box[0]);
  return [...columns.values()].map((cells) => cells.map(({ box }) => box).reduce(union));
}

/** A cell takes the text that was read in it only where that is its own number, so a misreading changes no digit. */
export function withShownNumbers(
  elements: FoundElement[],
  seen: Pick<FoundElement, "label" | "box">[],
): FoundElement[] {
  return elements.map((element) => {
    if (!isNumberCell(element)) return element;
    const { box, value = "", hints = [] } = element;
    const shown = seen.find((one) => contains(box, center(one.box)) && showsNumber(one.label, value))?.label;
    return shown ? { ...element, value: shown, hints: [shown, ...hints] } : element;
  });
}
