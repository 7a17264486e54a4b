// Checks what a recogniser read against the blobs that it read it from.
import { type Box, intersect, shareInside } from "../../base/geometry.ts";
import { bottom } from "../image/grid.ts";
import type { Word } from "../reading.ts";
import { isLetter, type Run, splitAtSpaces } from "./runs.ts";

const PUNCTUATION = /^[{}()[\]$#%&=/\\;:,.'"*?!-]+$/;

/** A lone, wide blob that is read as a letter or two is nearly always an icon: a circle as O, an arrow as v. */
function isMisreadIcon(text: string, { box, parts }: Run, alone: boolean): boolean {
  const [, , width, height] = box;
  if (width > 1.7 * height) return alone && !/[\p{L}\p{N}]/u.test(text);
  if (PUNCTUATION.test(text)) return width > 0.8 * height && height > 6 && alone;
  if (!/[\p{L}\p{N}]/u.test(text)) return height > (alone ? 0 : 8);
  if (alone && parts.length > 2 * text.length + 1) return true;
  if (text.length > 1 && parts.every((part) => part[2] < 0.75 * width)) return false;
  if (text.length > 1 && !/^(\D)\1$/i.test(text)) return alone && !/^\d+\W?$/.test(text);
  if (/\d/.test(text)) return width > 0.85 * height;
  return alone ? !/[A-NPR-UW]/.test(text) || width > 0.95 * height : width >= (height > 9 ? 0.95 : 1.3) * height;
}

/** Sorts a run's groups of blobs into those that were read as words and those that were not. */
export function verifyWords(words: Word[], run: Run): { words: Word[]; nonText: Box[] } {
  const groups = splitAtSpaces(run);
  // A recogniser's boxes are rough. Where it agrees with the spaces, the blobs give exact ones.
  const exact = words.flatMap((word, index) => {
    const box = groups[index]?.box;
    return box && intersect(word.box, box) ? [{ ...word, box }] : [];
  });
  if (words.length === groups.length && exact.length === groups.length) words = exact;
  // A capital I is a plain bar in most screen fonts, and an l is no word. A separator hangs below the baseline.
  const [first, second] = words;
  if (first && second && /^[|l]$/.test(first.text) && /^\p{Ll}/u.test(second.text)) {
    if (bottom(first.box) <= Math.min(...(groups[1]?.parts.filter(isLetter) ?? []).map(bottom)))
      words = words.with(0, { ...first, text: "I" });
  }
  const nonText: Box[] = [];
  for (const group of new Set([groups[0], groups.at(-1)])) {
    if (!group) continue;
    const here = words.filter(({ box }) => shareInside(group.box, [box[0], run.box[1], box[2], run.box[3]]) > 0.3);
    if (here.some(({ box }) => box[2] > group.box[2] + run.box[3])) continue;
    const text = here.map((word) => word.text).join("");
    const doubtful = groups.length === 1 && text.length === 1 && here.some(({ confidence }) => confidence < 0.88);
    if (text && !doubtful && !isMisreadIcon(text, group, groups.length === 1)) continue;
    nonText.push(...group.parts);
    words = words.filter((word) => !here.includes(word));
  }
  return { words, nonText: words.length ? nonText : run.parts };
}
