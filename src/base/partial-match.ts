// When a part of a name may stand for the whole. It never stands for another record. Page code uses this too.
import { fold } from "./text.ts";

/** Letters of the scripts that put spaces between words. In the others, a word may start anywhere. */
const LETTER = "\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}";
const WORD = `[${LETTER}\\p{Nd}]`;
const pattern = (source: string) => new RegExp(source, "u");

/** The places that a match may not start or end at, each as what comes before it and what comes after. */
type Seam = [before: RegExp, after: RegExp];
const IN_WORD: Seam = [pattern(`[${LETTER}]$`), pattern(`^[${LETTER}]`)];
const NO_START: Seam[] = [
  IN_WORD,
  [pattern(`${WORD}$`), /^\p{Nd}/u], // B|10
  [/\p{Nd}[.,]$/u, /^\p{Nd}/u], // 1.|25
  [pattern(`${WORD}[-_.+]$`), /^[^\s@]+@/u], // jo.|ana@example.com
];
const NO_END: Seam[] = [
  [pattern(`${WORD}$`), pattern(`^(\\p{Nd}|_${WORD})`)], // 12|5, user|_old
  [/\p{Nd}$/u, /^[.,:/']\p{Nd}/u], // 12|.5
  [pattern(`(\\p{Nd}|${WORD}[-_.@]${WORD})${WORD}*$`), pattern(`^-?${WORD}`)], // 7|a, INV-7|-2, web-eu|-west
  [pattern(`${WORD}[.@]${WORD}+$`), pattern(`^\\.${WORD}`)], // example.com|.au
];
/** How much text on each side of a place is looked at. */
const REACH = 40;

function isAt(seams: Seam[], text: string, at: number): boolean {
  const [head, tail] = [text.slice(Math.max(0, at - REACH), at), text.slice(at, at + REACH)];
  return seams.some(([before, after]) => after.test(tail) && before.test(head));
}

/** Whether a place lies between two letters of a word, or two digits of a number. */
export const splitsWord = (text: string, at: number): boolean => isAt([IN_WORD, [/\p{Nd}$/u, /^\p{Nd}/u]], text, at);

/** Whether a match may run from `start` to `end`: from the start of a word, and not into a number or identifier. */
export const isCleanCut = (text: string, start: number, end: number): boolean =>
  !isAt(NO_START, text, start) && !isAt(NO_END, text, end);

function occurrences(text: string, wanted: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(wanted); wanted && at >= 0; at = text.indexOf(wanted, at + 1)) places.push(at);
  return places;
}

/** Where `wanted` stands in a text, both folded. `OK` is not in `Bookmark`, nor `Order 12` in `Order 125`. */
export const placesIn = (text: string, wanted: string): number[] =>
  occurrences(text, wanted).filter((at) => isCleanCut(text, at, at + wanted.length));

/** A record's number or code before its name, as in `#12 Acme` or `DE - Acme`. */
const CODE = /^[^\p{L}\p{N}]*(#\S+|\d+[.):]|\S+ [-–—|·]) $/u;

/** Whether a name starts with `wanted` and goes on, both folded. A code, or a symbol that stands apart, is no part of a name. */
export function onlyBegins(name: string, wanted: string): boolean {
  const start = name.indexOf(wanted);
  const before = name.slice(0, start);
  if (start < 0 || (/[\p{L}\p{N}]/u.test(before) && !CODE.test(before))) return false;
  return !/^( [^\p{L}\p{N}]*|[:*.]*)$/u.test(name.slice(start + wanted.length));
}

/** Whether a folded text ends inside a proper name of `name`, as `Select Acme` does in `Select Acme Europe`, and `Ann` in `Anna`. */
export function cutsProperName(name: string, wanted: string): boolean {
  const cased = name.normalize("NFKC").replace(/\s+/g, " ").trim();
  const ends = placesIn(fold(name), wanted).map((at) => at + wanted.length);
  const isInside = (end: number) =>
    /\p{Lu}[\p{L}\p{N}]*$/u.test(cased.slice(0, end)) && /^(\p{L}|[ -][\p{Lu}\p{N}])/u.test(cased.slice(end));
  return ends.length > 0 && ends.every(isInside);
}

/** Whether `wanted` may stand for the name of a row, list item or option. `Acme` is not `Acme Europe`. */
export function standsForRecord(name: string, wanted: string): boolean {
  const [whole, part] = [fold(name), fold(wanted)];
  return placesIn(whole, part).length > 0 && !onlyBegins(whole, part) && !cutsProperName(name, part);
}

export interface Choice<Option> {
  /** The options that answer best: none, one, or a tie. */
  matches: Option[];
  /** Whether they only contain the text. */
  partial: boolean;
  /** All that contain the text, those that may not stand for it too. */
  near: Option[];
}

/** The options with this text: exactly, else whatever the case, else by value, else those that it may stand for. */
export function matchOptions<Option>(
  options: Option[],
  wanted: string,
  textOf: (option: Option) => string,
  hasValue: (option: Option) => boolean = () => false,
): Choice<Option> {
  const folded = fold(wanted);
  const texts = options.map(textOf);
  const having = (test: (text: string) => boolean) => options.filter((_, at) => test(texts[at] ?? ""));
  const near = folded ? having((text) => fold(text).includes(folded)) : [];
  const whole = [having((text) => text === wanted), having((text) => fold(text) === folded), options.filter(hasValue)];
  const matches = whole.find((found) => found.length > 0);
  if (matches) return { matches, partial: false, near };
  // Where one option begins the same, the record that was meant is missing, and no other stands in for it.
  const missing = near.some((option) => onlyBegins(fold(textOf(option)), folded));
  const parts = missing ? [] : near.filter((option) => standsForRecord(textOf(option), wanted));
  return { matches: parts, partial: true, near };
}
