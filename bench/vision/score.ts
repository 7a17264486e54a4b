import { type Box, center, contains } from "../../src/base/geometry.ts";
import type { Placed, Truth } from "./screens.ts";

const SLACK = 3;

const near = (box: Box, other: Box) =>
  contains([box[0] - SLACK, box[1] - SLACK, box[2] + 2 * SLACK, box[3] + 2 * SLACK], center(other));

/** A word holds a letter or a digit. Punctuation at its ends does not count; case, accents and the rest do. */
function words(placed: Placed[]): Placed[] {
  return placed.flatMap(({ text, box }) =>
    text
      .normalize("NFKC")
      .replace(/[‘’]/g, "'")
      .split(/\s+/)
      .map((word) => ({ text: word.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, ""), box }))
      .filter((word) => word.text),
  );
}

/** A word that was read is right where it equals a true word, not yet taken, in whose box its centre lies. */
export function scoreWords(truth: Truth, read: Placed[]): { right: number; missed: Placed[]; wrong: Placed[] } {
  const missed = words(truth.words);
  const wrong: Placed[] = [];
  let right = 0;
  for (const word of words(read)) {
    const index = missed.findIndex(({ text, box }) => text === word.text && near(box, word.box));
    if (index >= 0) right += missed.splice(index, 1).length;
    else if (!truth.cut.some((box) => near(box, word.box))) wrong.push(word);
  }
  return { right, missed, wrong };
}

export const missedIcons = (truth: Truth, elements: Box[]): Box[] =>
  truth.icons.filter((icon) => !elements.some((box) => contains(icon, center(box))));
