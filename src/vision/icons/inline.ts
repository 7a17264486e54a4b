// Tells the icons that stand in a line of text from its letters, by their geometry.
import { type Box, shareInside } from "../../base/geometry.ts";
import type { GrayImage } from "../image/gray.ts";
import { bottom, right } from "../image/grid.ts";
import { cropLine } from "../text/line-image.ts";
import { heightOf, isLetter, quantile, type Run, runOf, splitAtSpaces } from "../text/runs.ts";
import { SMALLEST_ICON } from "./shapes.ts";

/** Whether a blob is no capital of the word after it: too wide, off its baseline, or further than its letters are. */
function isApart(blob: Box, letters: Box[]): boolean {
  const [next] = letters;
  if (!next) return false;
  const gaps = letters
    .flatMap((letter, index) => letters.slice(index + 1, index + 2).map(([left]) => left - right(letter)))
    .filter((gap) => gap >= 0);
  const offBaseline = Math.abs(bottom(blob) - quantile(letters.map(bottom), 0.35)) > blob[3] / 20;
  const wide = blob[2] >= 1.2 * blob[3] && blob[3] >= next[3] - 1 && blob[3] > quantile(letters.map(heightOf), 0.2);
  return next[0] - right(blob) >= (offBaseline || wide ? 1 : quantile(gaps, 0.5) + Math.max(2, blob[3] / 6));
}

/** Whether a blob is a wide, filled shape, as only a few bold letters are. */
function isSolid(screen: GrayImage, box: Box): boolean {
  if (box[3] < 8 || box[2] < 0.8 * box[3] || box[2] > 1.5 * box[3]) return false;
  return cropLine(screen, box).data.filter((value) => value < 64).length > 0.62 * box[2] * box[3];
}

const isOnePiece = ({ box, parts }: Run) => box[2] <= 1.7 * box[3] && parts.some((part) => part[2] >= 0.75 * box[2]);

/** Whether this group is one wide piece that does not sit in the line as the letters beside it do. */
function standsOut({ box, parts }: Run, beside: Box[]): boolean {
  const [, top, width, height] = box;
  if (!beside.length || width > 1.7 * height || width < SMALLEST_ICON) return false;
  const baseline = quantile(beside.map(bottom), 0.35);
  const ascents = beside.map((letter) => baseline - letter[1]);
  // Where the neighbours are all small letters, a capital would be taller than any.
  const [lowest, tallest] = [quantile(ascents, 0.2), Math.max(...ascents)];
  const capital = tallest > lowest + 1 ? tallest : 1.3 * tallest;
  const [below, above] = [bottom(box) - baseline, baseline - top];
  if (height > 1.7 * capital) return true;
  if (!isOnePiece({ box, parts }) || width < 0.8 * height) return false;
  return above >= 1.2 * capital + 1 || (below >= 1 && above >= capital - 1 && height > capital) || below <= -2;
}

/** The holes of a large letter are blobs too. Takes parts in order from the left. */
const outerLetters = (parts: Box[]): Box[] =>
  parts.filter(
    (part, index) =>
      isLetter(part) && !parts.slice(Math.max(0, index - 3), index).some((other) => shareInside(part, other) === 1),
  );

/** Splits a run around the icons that stand in its line, which OCR would read as letters. */
export function separateIcons(screen: GrayImage, run: Run): { runs: Run[]; nonText: Box[] } {
  const [first, ...others] = run.parts.toSorted((a, b) => a[0] - b[0]);
  const after = others.filter((part) => first && part[0] >= right(first));
  if (first && isSolid(screen, first) && isApart(first, outerLetters(after))) {
    const { runs, nonText } = separateIcons(screen, runOf(after));
    return { runs, nonText: [...nonText, ...run.parts.filter((part) => !after.includes(part))] };
  }
  const groups = splitAtSpaces(run);
  if (groups.every(isOnePiece)) return { runs: groups, nonText: [] };
  const wordy = groups.filter(({ parts, box }) => box[2] > 1.7 * box[3] || parts.filter(isLetter).length > 2);
  const pieces: Box[][] = [[]];
  const nonText: Box[] = [];
  for (const [index, group] of groups.entries()) {
    const distance = ({ box }: Run) => Math.max(box[0] - right(group.box), group.box[0] - right(box));
    const nearest = group.box[2] > 1.7 * group.box[3] ? [] : wordy.toSorted((a, b) => distance(a) - distance(b));
    const beside = nearest
      .filter((other) => other !== group)
      .slice(0, 3)
      .flatMap(({ parts }) => parts.filter(isLetter));
    // Between two words and a space from each, it is a short word whose letters touch.
    const inSentence = [groups[index - 1], groups[index + 1]].every(
      (other) => other && distance(other) < 0.6 * group.box[3],
    );
    if (!inSentence && group.parts.some(isLetter) && standsOut(group, beside)) {
      nonText.push(...group.parts);
      pieces.push([]);
    } else pieces.at(-1)?.push(...group.parts);
  }
  const runs = pieces.filter((parts) => parts.some(isLetter)).map(runOf);
  return { runs, nonText: [...nonText, ...pieces.filter((parts) => !parts.some(isLetter)).flat()] };
}
