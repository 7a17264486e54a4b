// Where a line of words ends: at a gap that is wider than a space.
import { type Box, intersect, union } from "../../base/geometry.ts";
import { Grid, grown, right } from "../image/grid.ts";
import type { Word } from "../reading.ts";

/** In characters. A monospaced space is one, and the margins of the letters beside it. */
const WIDEST_SPACE = 1.55;

export const boxOf = (words: Word[]): Box => words.map(({ box }) => box).reduce(union);

const advanceOf = (words: Word[]): number =>
  words.reduce((sum, { box }) => sum + box[2], 0) / words.reduce((sum, { text }) => sum + text.length, 0);

/** Without this, a menu bar would be one target. */
export function splitAtGaps(words: Word[]): Word[][] {
  const height = Math.max(...words.map(({ box }) => box[3]));
  const widestSpace = Math.max(1.05 * height, WIDEST_SPACE * advanceOf(words));
  const lines: Word[][] = [];
  for (const [index, word] of words.entries()) {
    const before = words[index - 1]?.box;
    if (!before || word.box[0] - right(before) > widestSpace) lines.push([]);
    lines.at(-1)?.push(word);
  }
  return lines;
}

/** A monospaced space is wider than small letters are high, so their blobs fall apart. Once read, they show its width. */
export function joinAtSpaces(pieces: Word[][]): Word[][] {
  const ends = new Grid<Word[]>();
  const lines: Word[][] = [];
  for (const piece of pieces.toSorted((a, b) => boxOf(a)[0] - boxOf(b)[0])) {
    const [box, advance] = [boxOf(piece), advanceOf(piece)];
    const middle = grown(box, 0, -box[3] / 3);
    const space: Box = [box[0] - WIDEST_SPACE * advance, middle[1], WIDEST_SPACE * advance, middle[3]];
    const line = ends.near(space).find((words) => {
      const end = boxOf(words.slice(-1));
      return right(end) < box[0] && intersect(end, space) && Math.abs(advanceOf(words) / advance - 1) < 0.2;
    });
    const joined = line ?? [];
    if (!line) lines.push(joined);
    joined.push(...piece);
    ends.add(box, joined);
  }
  return lines;
}
