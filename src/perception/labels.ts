import type { Box } from "../base/geometry.ts";
import { FIELD_TYPES, type FoundElement } from "../protocol/elements.ts";

const SECRET = /pass(word|phrase|code|wort)|mot de passe|contraseña|geslo|\bpin\b/i;
const LONGEST_LABEL = 80;
const FARTHEST_BESIDE = 320;
const FARTHEST_ABOVE = 36;

const sameRow = (field: Box, text: Box) => {
  const middle = text[1] + text[3] / 2;
  return middle >= field[1] - 3 && middle <= field[1] + Math.min(field[3], 48) + 3;
};

/** How far `text` lies from `field` on that side; undefined where it is not on that side at all. */
const GAPS = {
  left: (field: Box, text: Box) => (sameRow(field, text) ? field[0] - text[0] - text[2] : undefined),
  right: (field: Box, text: Box) => (sameRow(field, text) ? text[0] - field[0] - field[2] : undefined),
  above: (field: Box, text: Box) =>
    text[0] < field[0] + field[2] && text[0] + text[2] > field[0] ? field[1] - text[1] - text[3] : undefined,
};

/** The nearest element on one side, if that is a short text: anything else in between ends the search. */
function neighbour(field: FoundElement, others: FoundElement[], side: keyof typeof GAPS, farthest: number) {
  let nearest: { gap: number; element: FoundElement } | undefined;
  for (const element of others) {
    const gap = GAPS[side](field.box, element.box);
    if (
      element !== field &&
      gap !== undefined &&
      gap >= -4 &&
      gap <= farthest &&
      gap < (nearest?.gap ?? Number.POSITIVE_INFINITY)
    )
      nearest = { gap, element };
  }
  const { type, label = "", box = field.box } = nearest?.element ?? {};
  return type === "text" && label.length <= LONGEST_LABEL && /[\p{L}\p{N}]/u.test(label)
    ? nearest && { gap: nearest.gap, label, box }
    : undefined;
}

/** Whether text above a field is another's label: that of the field after it, or of the first in a row below it. */
function namesAnother(text: Box, field: FoundElement, others: FoundElement[]): boolean {
  return others.some(({ type, box }) => {
    const isAfterText = (GAPS.left(box, text) ?? -1) >= 0 && box[0] - text[0] - text[2] < 40;
    const comesFirst = (GAPS.left(field.box, box) ?? -5) >= -4 && GAPS.above(box, text) !== undefined;
    return FIELD_TYPES.includes(type) && (isAfterText || comesFirst);
  });
}

function labelBeside(field: FoundElement, others: FoundElement[]): string | undefined {
  const left = neighbour(field, others, "left", FARTHEST_BESIDE);
  const above = neighbour(field, others, "above", FARTHEST_ABOVE);
  if (field.type === "checkbox" || field.type === "radio")
    return (neighbour(field, others, "right", 60) ?? left)?.label;
  // A field with a placeholder keeps that over text above it, which may be the heading of the whole form.
  if (field.naming === "hint") return left && (left.gap < 40 || left.label.endsWith(":")) ? left.label : undefined;
  if (field.source !== "dom" && !left && above && namesAnother(above.box, field, others)) return undefined;
  // A sentence above a field is seldom its name.
  const heading = above && (above.label.length <= 40 || /[:?]$/.test(above.label)) ? above : undefined;
  return (left && (left.gap < 60 || !heading || left.label.endsWith(":")) ? left : heading)?.label;
}

export const namesSecret = (label: string): boolean => SECRET.test(label);

/** A second guard for toolkits that do not mark a masked field. */
const withoutSecret = (element: FoundElement): FoundElement =>
  element.source === "atspi" && element.type === "input" && namesSecret(element.label)
    ? { ...element, value: undefined }
    : element;

/** Gives each field that has no label of its own the text beside it, as a person would read the form. */
export function labelFields(elements: FoundElement[]): FoundElement[] {
  return elements
    .map((element) => {
      if (!element.naming || !FIELD_TYPES.includes(element.type)) return element;
      const others = elements.filter(({ source }) => source === element.source);
      const label = labelBeside(element, others);
      const above = neighbour(element, others, "above", FARTHEST_ABOVE)?.label;
      // In a page, only a guess gives way: a placeholder is the browser's name for a field.
      const replaces = label && (element.source !== "dom" || element.naming === "guess");
      const hints = [...(element.hints ?? []), replaces ? element.label : (label ?? above ?? "")].filter(Boolean);
      return { ...element, label: replaces ? label : element.label, hints };
    })
    .map(withoutSecret);
}
