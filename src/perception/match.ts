import { isCleanCut, placesIn, splitsWord } from "../base/partial-match.ts";
import { bare, fold } from "../base/text.ts";
import type { FoundElement, ScreenElement } from "../protocol/elements.ts";

type Named = Pick<
  FoundElement,
  "type" | "label" | "hints" | "interactive" | "states" | "covered" | "toolbar" | "blocked" | "front"
>;

const includes = (name: string, text: string) =>
  fold(name).includes(fold(text)) || bare(fold(name)) === bare(fold(text));

export const mentions = ({ label, hints = [] }: Named, text: string): boolean =>
  [label, ...hints].some((name) => includes(name, text));

export const isExact = ({ label, hints = [] }: Named, text: string): boolean =>
  [label, ...hints].some((name) => bare(fold(name)) === bare(fold(text)));

export interface MatchRules<Element> {
  /** Whether the text may stand for this name of an element, of which it is only a part. */
  acceptsPart?(element: Element, name: string): boolean;
  /** False where what is in view, or in front, is no better for that. */
  heedsView?: boolean;
  /** True where being scrolled away is no worse, whatever `heedsView` says. */
  countsHidden?: boolean;
}

const hasWords = (text: string, wanted: string) =>
  placesIn(text, wanted).some((at) => !splitsWord(text, at + wanted.length));

/** Higher is better, and 0 is no match. Each test weighs more than all the later ones together. */
function rank<Element extends Named>(element: Element, text: string, rules: MatchRules<Element>): number {
  const { acceptsPart = () => true, heedsView = true, countsHidden = false } = rules;
  const wanted = fold(text);
  const ranks = [element.label, ...(element.hints ?? [])].map((name, index) => {
    const folded = fold(name);
    const places = placesIn(folded, wanted);
    const exact = bare(folded) === bare(wanted);
    // A page's `Address` field that is not there must not become the browser's address bar.
    if (!exact && (places.length === 0 || (element.toolbar && element.type === "input"))) return 0;
    if (!exact && !acceptsPart(element, name)) return 0;
    const tests = [
      exact,
      !element.toolbar,
      element.interactive,
      !element.covered,
      index === 0,
      hasWords(folded, wanted),
      !heedsView || !element.blocked,
      !heedsView || element.front === true,
      !heedsView || countsHidden || !element.states?.includes("offscreen"),
      name.trim() === text.trim(),
    ];
    return tests.reduce((score, passed) => score * 2 + Number(passed), 1);
  });
  return Math.max(...ranks);
}

/** The elements that answer to `text` best: none, one, or a tie. */
export function bestMatches<Element extends Named>(
  elements: Element[],
  text: string,
  rules: MatchRules<Element> = {},
): Element[] {
  const wanted = fold(text);
  // `Back` means a page's `← Back` before the browser's own.
  const inPage = elements.some(
    ({ toolbar, interactive, label }) => !toolbar && interactive && hasWords(fold(label), wanted),
  );
  const ranks = elements.map((element) => (inPage && element.toolbar ? 0 : rank(element, text, rules)));
  const best = ranks.reduce((most, one) => Math.max(most, one), 1);
  return elements.filter((_, index) => ranks[index] === best);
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
    return `${at > 0 && !splitsWord(all[at - 1] + character, 1) ? "\\n*" : ""}${RegExp.escape(character)}`;
  });
  const joined = labels.join("");
  const matches = wanted.includes(" ") ? joined.matchAll(new RegExp(pattern.join(""), "g")) : [];
  let left = [...matches].find(({ index, 0: match }) => isCleanCut(joined, index, index + match.length))?.index;
  if (left === undefined) return undefined;
  for (const [at, { length }] of labels.entries()) {
    left -= length;
    if (left < 0) return elements[at];
  }
  return undefined;
}
