// Groups blobs into runs: rows of neighbouring blobs that may be text. Those that fit in no run are `nonText`.
import { type Box, intersect, shareInside, union } from "../../base/geometry.ts";
import type { Blob } from "../image/blobs.ts";
import { bottom, Grid, grown, right } from "../image/grid.ts";

export interface Run {
  box: Box;
  /** Its blobs' boxes. */
  parts: Box[];
}

const TALLEST_LETTER = 96;
/** Blobs lower than this are dots, dashes and accents, which join a run but never shape it. */
const LOWEST_LETTER = 5;
const SMALLEST_OUTLINE = 12;
const WIDEST_ICON_ROW = 32;

export const isLetter = (box: Box): boolean => box[3] >= LOWEST_LETTER;
export const runOf = (parts: Box[]): Run => ({ parts, box: parts.reduce(union) });
const sharedHeight = (a: Box, b: Box) => Math.min(bottom(a), bottom(b)) - Math.max(a[1], b[1]);

export const heightOf = (box: Box) => box[3];

export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? 0;

/** The run's parts in groups that a space lies between. */
export function splitAtSpaces({ parts }: Run): Run[] {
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

/** Whether a blob is what is left of a border once its long sides are gone: a corner, or the end of a button. */
function isBorderFragment({ box: [, , width, height], pixels, rulePixels, touchesRuleEnd }: Blob): boolean {
  if (height >= 20 && width <= 2) return true;
  if (touchesRuleEnd && (height >= 16 || pixels <= 1.5 * (width + height))) return true;
  return rulePixels > 0 && (height >= 20 || Math.min(width, height) <= 2 || rulePixels > pixels / 2);
}

/** A thin outline around other blobs: a small button or a badge, but not a large O or 8 around its holes. */
function isOutline({ box, pixels, rim }: Blob, all: Grid<Box>): boolean {
  const [, , width, height] = box;
  if (Math.min(width, height) < SMALLEST_OUTLINE || pixels > 4 * (width + height)) return false;
  const inner = grown(box, -1);
  const held = all.near(box).filter((other) => isLetter(other) && shareInside(other, inner) === 1);
  if (!held.length) return false;
  const reach = grown(box, height / 4 + 1, 0);
  const inWord = all.near(reach).some((other) => {
    const alike = other[3] > 0.6 * height && other[3] < 1.6 * height && (other[2] !== width || other[3] !== height);
    const level = Math.abs(bottom(other) - bottom(box)) <= 1 || Math.abs(other[1] - box[1]) <= 1;
    return alike && level && intersect(other, reach) && shareInside(other, box) < 0.5;
  });
  const round = width >= 0.98 * height && width <= 1.2 * height && held.some((other) => other[3] >= 0.4 * height);
  return !inWord && (round || (width >= 0.75 * height && rim >= (width > height ? 0.6 : 0.75)));
}

/** Whether a letter is level with a run's last letters, of like height, and close enough to follow them. */
function continues(run: Run, letters: Box[], box: Box): boolean {
  const tail = letters.slice(-4).reduce(union);
  const [low, high] = [Math.min(tail[3], box[3]), Math.max(tail[3], box[3])];
  if (sharedHeight(tail, box) < 0.6 * low || box[3] > 2.2 * tail[3]) return false;
  if (box[0] < right(run.box) - 1) return true;
  return high <= 2.8 * low && box[0] - right(run.box) <= Math.min(1.2 * high, 1.8 * low);
}

/** Whether a tiny blob belongs to a run, as an accent, the dot of an i or leading punctuation does. */
function owns({ box: line }: Run, speck: Box): boolean {
  if (speck[2] > 1.5 * line[3] || speck[0] > right(line) || line[0] - right(speck) > 0.6 * line[3]) return false;
  const above = right(speck) > line[0] && speck[2] <= 0.8 * line[3] ? Math.max(2, 0.25 * line[3]) : -1;
  return speck[1] <= bottom(line) + (speck[3] === 1 ? 2 : -1) && line[1] - bottom(speck) <= above;
}

/** Joins the pieces of a line that a thin letter, fallen into fragments, has broken. */
function joinFragments(pieces: Run[]): Run[] {
  const placed = new Grid<Run>();
  return pieces.filter((piece) => {
    const { box } = piece;
    const run = placed.near(grown(box, box[3], 0)).find(({ box: line }) => {
      const [low, high] = [Math.min(line[3], box[3]), Math.max(line[3], box[3])];
      if (shareInside(box, line) > 0.9) return true;
      return sharedHeight(line, box) >= 0.8 * low && high <= 2 * low && box[0] - right(line) <= 0.8 * low;
    });
    if (run) Object.assign(run, runOf([...run.parts, ...piece.parts]));
    placed.add(box, run ?? piece);
    return !run;
  });
}

export function findRuns(blobs: Blob[]): { runs: Run[]; nonText: Box[] } {
  const kept = blobs.filter((blob) => blob.box[3] <= TALLEST_LETTER && !isBorderFragment(blob));
  const all = Grid.of(kept.map(({ box }) => box));
  const boxes = kept
    .filter((blob) => !isOutline(blob, all))
    .map(({ box }) => box)
    .sort((a, b) => a[0] - b[0]);

  const letters = new Map<Run, Box[]>();
  const placed = new Grid<Run>();
  const specks: Box[] = [];
  const extend = (run: Run, box: Box) => {
    run.parts.push(box);
    run.box = union(run.box, box);
    placed.add([box[0], run.box[1], box[2], run.box[3]], run);
  };
  for (const box of boxes) {
    const near = placed.near(grown(box, 2 * Math.max(box[3], 10), 0));
    if (isLetter(box)) {
      const [best] = near
        .filter((run) => continues(run, letters.get(run) ?? [], box))
        .sort((a, b) => sharedHeight(b.box, box) - sharedHeight(a.box, box));
      const run = best ?? { box, parts: [] };
      letters.set(run, [...(letters.get(run) ?? []).slice(-3), box]);
      extend(run, box);
      continue;
    }
    // Punctuation carries a run over the gap that it would otherwise leave.
    const run = near.find(({ box: line }) => {
      const level =
        sharedHeight(line, box) > 0 || (box[3] <= 2 && box[1] >= bottom(line) && box[1] <= bottom(line) + 2);
      const gap = box[0] - right(line);
      return level && gap <= 0.8 * line[3] && box[2] <= 1.5 * line[3] && (gap >= -1 || sharedHeight(line, box) > 0);
    });
    if (run) extend(run, box);
    else specks.push(box);
  }
  const claims = specks.map((box) => ({ box, owner: placed.near(grown(box, 12, 6)).find((run) => owns(run, box)) }));
  for (const { box, owner } of claims) if (owner) extend(owner, box);

  const nonText = claims.filter(({ owner }) => !owner).map(({ box }) => box);
  const runs = joinFragments([...letters.keys()]);
  // The parts of an icon can lie in rows, like very short lines of text, but closer together.
  const short = Grid.of(runs.map(({ box }) => box).filter((box) => box[2] <= WIDEST_ICON_ROW));
  const isStacked = ({ box }: Run) =>
    box[2] <= WIDEST_ICON_ROW &&
    short.near(grown(box, 0, 3)).some((to) => to !== box && intersect(to, grown(box, 0, 3)));
  return {
    runs: runs.filter((run) => !isStacked(run)),
    nonText: [...nonText, ...runs.filter(isStacked).flatMap(({ parts }) => parts)],
  };
}
