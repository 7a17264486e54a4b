// Finds secrets in text that was read from pixels, where letters are mistaken and lines break anywhere.
import { encodedForms, type Hit, isCommon, type SecretValue } from "../base/secrets/masking.ts";

/** A long secret is looked for in pieces of this length too, since only a part of it may show. */
const PIECE = 12;
/** One character in so many may be wrong. */
const CHARACTERS_PER_ERROR = 5;

/** Characters that OCR takes for each other count as one. */
const ALIKE: Record<string, string> = { o: "0", i: "1", l: "1", "|": "1", "!": "1", s: "5", $: "5", z: "2" };
const shapeOf = (character: string) => ALIKE[character.toLowerCase()] ?? character.toLowerCase();

/** The stretches of `text` within `errors` edits of `pattern`, by Sellers' algorithm. */
function nearMatches(text: string[], pattern: string[], errors: number): [start: number, end: number][] {
  const costs = Array.from({ length: pattern.length + 1 }, (_, at) => at);
  const starts = costs.map(() => 0);
  const ends: { start: number; cost: number }[] = [];
  for (const [at, character] of text.entries()) {
    let [diagonal, diagonalStart] = [0, at];
    starts[0] = at + 1;
    for (let row = 1; row <= pattern.length; row++) {
      const [left = 0, leftStart = 0, above = 0, aboveStart = 0] = [
        costs[row],
        starts[row],
        costs[row - 1],
        starts[row - 1],
      ];
      const replaced = diagonal + Number(pattern[row - 1] !== character);
      const best = Math.min(replaced, left + 1, above + 1);
      costs[row] = best;
      starts[row] = best === replaced ? diagonalStart : best === above + 1 ? aboveStart : leftStart;
      [diagonal, diagonalStart] = [left, leftStart];
    }
    ends.push({ start: starts[pattern.length] ?? 0, cost: costs[pattern.length] ?? 0 });
  }
  // A match with a character more or less at its end is the same match.
  const isBest = (at: number, cost: number) => [at - 1, at + 1].every((near) => cost <= (ends[near]?.cost ?? cost));
  return ends.flatMap(({ start, cost }, at) => (cost <= errors && isBest(at, cost) ? [[start, at + 1]] : []));
}

function piecesOf(value: string): string[][] {
  const shapes = value.replace(/\s/g, "").split("").map(shapeOf);
  const count = Math.ceil(shapes.length / (PIECE / 2)) - 1;
  if (shapes.length <= PIECE) return [shapes];
  const starts = Array.from({ length: count }, (_, at) => Math.min((at * PIECE) / 2, shapes.length - PIECE));
  return starts.map((start) => shapes.slice(start, start + PIECE));
}

/** For each of some texts in reading order, the stretches that may be a secret or a part of one. */
export function misreadHits(texts: string[], secrets: SecretValue[]): Hit[][] {
  const places = texts.flatMap((text, index) =>
    text.split("").flatMap((character, at) => (/\s/.test(character) ? [] : [{ index, at, shape: shapeOf(character) }])),
  );
  const shapes = places.map(({ shape }) => shape);
  const hits: Hit[][] = texts.map(() => []);
  for (const { name, value } of secrets) {
    // A word, or a very short value, would be found inside other words. It is left to the exact search.
    const isWord = isCommon(value) && (value.length < 6 || /^\p{L}+$/u.test(value));
    const matches = [...(isWord ? [] : [value]), ...encodedForms(value)].flatMap((form) =>
      piecesOf(form).flatMap((piece) =>
        nearMatches(shapes, piece, isCommon(form) ? 0 : Math.floor(piece.length / CHARACTERS_PER_ERROR)),
      ),
    );
    for (const [start, end] of matches) {
      for (const [index, own] of Map.groupBy(places.slice(start, end), (place) => place.index))
        hits[index]?.push({ name, span: [own[0]?.at ?? 0, (own.at(-1)?.at ?? 0) + 1] });
    }
  }
  return hits;
}
