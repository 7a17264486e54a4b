// Calc's tree gives a number without its format. For the cells in view, their pixels tell it.
import { showsNumber } from "../base/content/numbers.ts";
import { type Box, center, contains } from "../base/geometry.ts";
import type { FoundElement } from "../protocol/elements.ts";

const MAX_READ = 160;

const isNumberCell = ({ isCell, hints, value = "", states }: FoundElement) =>
  isCell && hints !== undefined && showsNumber(value, value) && !states?.includes("offscreen");

/** The boxes of the numbers, without the grid lines that would be read with their last digits. */
export const numberBoxes = (elements: FoundElement[]): Box[] =>
  elements
    .filter(isNumberCell)
    .slice(0, MAX_READ)
    .map(({ box: [x, y, width, height] }) => [x, y, width - 1, height - 1]);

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
