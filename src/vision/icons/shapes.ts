// Tells icons from letters by their geometry, and finds icons among the marks that are no text.
import { type Box, intersect, shareInside, union } from "../../base/geometry.ts";
import { bottom, Grid, grown, right } from "../grid.ts";
import type { Plane } from "../plane.ts";
import type { Icon } from "../reading.ts";
import { isLetter, type Run, runOf } from "../text/lines.ts";
import { stripAt } from "../text/strip.ts";

const [SMALLEST_ICON, LARGEST_ICON] = [7, 64];
/** More than this are a pattern. */
const MOST_SHAPES = 2000;
/** The parts of one icon are at most this far apart. */
const PART_GAP = 3;
/** Geometry gives no probability. This leaves such icons in at the default `box_threshold`, and out above a half. */
const SHAPE_CONFIDENCE = 0.5;

const heightOf = (box: Box) => box[3];

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? 0;

/** Whether a mark is no capital of the word after it: too wide, off its baseline, or further than its letters are. */
function isApart(mark: Box, letters: Box[]): boolean {
  const [next] = letters;
  if (!next) return false;
  const gaps = letters
    .slice(1)
    .map((letter, index) => letter[0] - right(letters[index] as Box))
    .filter((gap) => gap >= 0);
  const offBaseline = Math.abs(bottom(mark) - quantile(letters.map(bottom), 0.35)) > mark[3] / 20;
  const wide = mark[2] >= 1.2 * mark[3] && mark[3] >= next[3] - 1 && mark[3] > quantile(letters.map(heightOf), 0.2);
  return next[0] - right(mark) >= (offBaseline || wide ? 1 : quantile(gaps, 0.5) + Math.max(2, mark[3] / 6));
}

/** Whether a mark is a wide, filled shape, as only a few bold letters are. */
function isSolid(screen: Plane, box: Box): boolean {
  if (box[3] < 8 || box[2] < 0.8 * box[3] || box[2] > 1.5 * box[3]) return false;
  return stripAt(screen, box).data.filter((value) => value < 64).length > 0.62 * box[2] * box[3];
}

const isOnePiece = ({ box, parts }: Run) => box[2] <= 1.7 * box[3] && parts.some((part) => part[2] >= 0.75 * box[2]);

/** The run's parts in groups that a space lies between. */
export function spaced({ parts }: Run): Run[] {
  const space = Math.max(3, 0.3 * quantile(parts.filter(isLetter).map(heightOf), 0.5));
  const groups: Run[] = [];
  for (const part of parts.toSorted((a, b) => a[0] - b[0])) {
    const last = groups.at(-1);
    if (!last || part[0] - right(last.box) >= space) groups.push(runOf([part]));
    else {
      last.parts.push(part);
      last.box = union(last.box, part);
    }
  }
  return groups;
}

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

/** The holes of a large letter are marks too. Takes parts in order from the left. */
const outerLetters = (parts: Box[]): Box[] =>
  parts.filter(
    (part, index) =>
      isLetter(part) && !parts.slice(Math.max(0, index - 3), index).some((other) => shareInside(part, other) === 1),
  );

/** Splits a run around the icons that stand in its line, which OCR would read as letters. */
export function peelIcons(screen: Plane, run: Run): { runs: Run[]; loose: Box[] } {
  const [first, ...others] = run.parts.toSorted((a, b) => a[0] - b[0]);
  const after = others.filter((part) => first && part[0] >= right(first));
  if (first && isSolid(screen, first) && isApart(first, outerLetters(after))) {
    const { runs, loose } = peelIcons(screen, runOf(after));
    return { runs, loose: [...loose, ...run.parts.filter((part) => !after.includes(part))] };
  }
  const groups = spaced(run);
  if (groups.every(isOnePiece)) return { runs: groups, loose: [] };
  const wordy = groups.filter(({ parts, box }) => box[2] > 1.7 * box[3] || parts.filter(isLetter).length > 2);
  const stretches: Box[][] = [[]];
  const loose: Box[] = [];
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
      loose.push(...group.parts);
      stretches.push([]);
    } else stretches.at(-1)?.push(...group.parts);
  }
  const runs = stretches.filter((parts) => parts.some(isLetter)).map(runOf);
  return { runs, loose: [...loose, ...stretches.filter((parts) => !parts.some(isLetter)).flat()] };
}

function clusters(marks: Box[]): Box[] {
  const grid = Grid.of(marks);
  const seen = new Set<Box>();
  return marks.flatMap((seed) => {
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

/** Small, compact groups of marks on a plain background, clear of any text. */
export function findShapes(screen: Plane, marks: Box[], texts: Box[]): Icon[] {
  const words = Grid.of(texts);
  return clusters(marks.filter((box) => Math.max(box[2], box[3]) <= LARGEST_ICON))
    .filter((box) => {
      const [short, long] = [Math.min(box[2], box[3]), Math.max(box[2], box[3])];
      if (long < SMALLEST_ICON || long > LARGEST_ICON) return false;
      // Only a minus sign or three dots are thinner.
      if (long > 2.5 * short && (long > 18 || short < 2)) return false;
      if (words.near(box).some((word) => shareInside(box, grown(word, 2)) > 0.5)) return false;
      return stripAt(screen, grown(box, 1)).flat;
    })
    .slice(0, MOST_SHAPES)
    .map((box) => ({ box, confidence: SHAPE_CONFIDENCE }));
}
