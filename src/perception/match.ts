import { Failure, quote } from "../base/errors.ts";
import { fold } from "../base/text.ts";
import type { FoundElement, ScreenElement } from "../protocol/elements.ts";

const MAX_CANDIDATES = 10;

/** Without the colon, star or dots that follow a field's or a menu item's name. */
const bare = (folded: string): string => folded.replace(/[ :*.]{1,8}$/, "") || folded;

type Named = Pick<FoundElement, "type" | "label" | "hints" | "interactive" | "states" | "covered" | "toolbar">;

const includes = (name: string, text: string) =>
  fold(name).includes(fold(text)) || bare(fold(name)) === bare(fold(text));

export const mentions = ({ label, hints = [] }: Named, text: string): boolean =>
  [label, ...hints].some((name) => includes(name, text));

/** Two characters that belong to one word. Scripts without spaces have no such pairs. */
const JOINED = /^([\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{2}|\d{2})$/u;
const splitsWord = (text: string, at: number) => at > 0 && JOINED.test(text.slice(at - 1, at + 1));

/** Where `wanted` stands in a text, from the start of a word: `OK` is not in `Bookmark`. */
function placesIn(text: string, wanted: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && at < text.length; at = text.indexOf(wanted, at + 1))
    if (!splitsWord(text, at)) places.push(at);
  return places;
}

const hasWords = (text: string, wanted: string) =>
  placesIn(text, wanted).some((at) => !splitsWord(text, at + wanted.length));

/** Higher is better, and 0 is no match. Each test weighs more than all the later ones together. */
function rank(element: Named, text: string): number {
  const wanted = fold(text);
  const ranks = [element.label, ...(element.hints ?? [])].map((name, index) => {
    const folded = fold(name);
    const places = placesIn(folded, wanted);
    const exact = bare(folded) === bare(wanted);
    // A page's `Address` field that is not there must not become the browser's address bar.
    if (!exact && (places.length === 0 || (element.toolbar && element.type === "input"))) return 0;
    const tests = [
      exact,
      !element.toolbar,
      element.interactive,
      !element.covered,
      index === 0,
      hasWords(folded, wanted),
      !element.states?.includes("offscreen"),
      name.trim() === text.trim(),
    ];
    return tests.reduce((score, passed) => score * 2 + Number(passed), 1);
  });
  return Math.max(...ranks);
}

/** The elements that answer to `text` best: none, one, or a tie. */
export function bestMatches<Element extends Named>(elements: Element[], text: string): Element[] {
  const wanted = fold(text);
  // `Back` means a page's `← Back` before the browser's own.
  const inPage = elements.some(
    ({ toolbar, interactive, label }) => !toolbar && interactive && hasWords(fold(label), wanted),
  );
  const ranks = elements.map((element) => (inPage && element.toolbar ? 0 : rank(element, text)));
  const best = ranks.reduce((most, one) => Math.max(most, one), 1);
  return elements.filter((_, index) => ranks[index] === best);
}

const asCandidates = (elements: ScreenElement[]) =>
  elements.slice(0, MAX_CANDIDATES).map(({ id, type, label, center }) => ({ id, type, label, center }));

export function onlyMatch<Element extends ScreenElement & Named>(
  elements: Element[],
  text: string,
  what: "field" | "element",
): Element {
  const matches = bestMatches(elements, text);
  const [first, second] = matches;
  if (first && !second) return first;
  if (first) {
    const error = `${quote(text)} matches ${matches.length} elements equally well`;
    throw new Failure("usage", error, "Pass the id of one.", { candidates: asCandidates(matches) });
  }
  const fields = what === "field" ? elements.filter(({ toolbar, covered }) => !toolbar && !covered) : [];
  const details = fields.length ? { fields: asCandidates(fields) } : {};
  throw new Failure(
    "not-found",
    `no ${what} is labelled ${quote(text)}`,
    "Call parse_screen to see what is there.",
    details,
  );
}

/** The element that shows a text: in its label, in its value, or as the first of several that show it between them. */
export function findText(elements: ScreenElement[], text: string): ScreenElement | undefined {
  const wanted = fold(text);
  const whole =
    bestMatches(elements, text)[0] ?? elements.find(({ value = "" }) => placesIn(fold(value), wanted).length);
  if (whole) return whole;
  // A link in a sentence, or a line break in OCR, splits a text: at a space, or beside punctuation.
  const labels = elements.map(({ label }) => `${fold(label)}\n`);
  const pattern = [...wanted].map((character, at, all) => {
    if (character === " ") return "\\s+";
    return `${at > 0 && !JOINED.test(all[at - 1] + character) ? "\\n*" : ""}${RegExp.escape(character)}`;
  });
  const joined = labels.join("");
  const matches = wanted.includes(" ") ? joined.matchAll(new RegExp(pattern.join(""), "g")) : [];
  let left = [...matches].find(({ index }) => !splitsWord(joined, index))?.index;
  if (left === undefined) return undefined;
  for (const [at, { length }] of labels.entries()) {
    left -= length;
    if (left < 0) return elements[at];
  }
  return undefined;
}
