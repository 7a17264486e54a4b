// Finds words in a running text, by the rules for labels. The injected script uses this too.
import { Failure, quote } from "../errors.ts";
import { isCleanCut, splitsWord } from "../partial-match.ts";

const MAX_CANDIDATES = 10;
const CONTEXT = 30;
/** Soft hyphens and zero-width marks, which a reader does not see. */
const UNSEEN = "[\\u00ad\\u200b\\ufeff]*";
const ALIKE = ["'‘’", '"“”'];

/** One place where the words stand. `start` and `end` are indexes into the text that was searched. */
export interface Occurrence {
  start: number;
  end: number;
  /** The words as they are written there. */
  text: string;
  /** With some of the text on each side. */
  context: string;
  /** It ends inside a word. */
  partial: boolean;
}

function patternFor(character: string): string {
  if (character === " ") return "\\s+";
  const alike = ALIKE.find((marks) => marks.includes(character));
  if (alike) return `[${alike}]`;
  const forms = new Set([character, character.normalize("NFD"), character.normalize("NFKC")]);
  return `(?:${[...forms].map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|")})`;
}

/** Ignores case, spacing and the kind of quotes. A match starts at a word's start, and never ends inside a number. */
export function findWords(text: string, words: string): Occurrence[] {
  const wanted = words.normalize().replace(/\s+/g, " ").trim();
  if (!wanted) return [];
  const pattern = new RegExp([...wanted].map(patternFor).join(UNSEEN), "giu");
  const found: Occurrence[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [start, end] = [match.index, pattern.lastIndex];
    if (!isCleanCut(text, start, end)) {
      pattern.lastIndex = start + ((text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1);
      continue;
    }
    const [from, to] = [Math.max(0, start - CONTEXT), end + CONTEXT];
    const context = `${from > 0 ? "…" : ""}${text.slice(from, to)}${to < text.length ? "…" : ""}`;
    const partial = splitsWord(text, end);
    found.push({ start, end, text: match[0], context: context.replace(/\s+/g, " ").trim().toWellFormed(), partial });
  }
  return found;
}

/** Whole words beat a word's beginning. Without `nth`, the one that is written just as asked beats the others. */
export function bestOccurrences<One extends Occurrence>(all: One[], words: string, nth?: number): One[] {
  const whole = all.filter(({ partial }) => !partial);
  const best = whole.length ? whole : all;
  const same = best.filter(({ text }) => text === words);
  return nth === undefined && same.length === 1 ? same : best;
}

/** The occurrence that is meant, or undefined where there is none. Throws for a tie, and for an `nth` past the last. */
export function chooseOccurrence<One extends Occurrence>(all: One[], words: string, nth?: number): One | undefined {
  const best = bestOccurrences(all, words, nth);
  const chosen = nth === undefined && best.length > 1 ? undefined : best[(nth ?? 1) - 1];
  if (chosen || best.length === 0) return chosen;
  const counted = bestOccurrences(all, words, 1);
  const candidates = counted.slice(0, MAX_CANDIDATES).map(({ context }, at) => ({ nth: at + 1, context }));
  const count = `${quote(words)} occurs ${counted.length === 1 ? "once" : `${counted.length} times`}`;
  if (nth) throw new Failure("not-found", `${count}, and \`nth\` is ${nth}`, "Count from 1.", { candidates });
  throw new Failure("usage", count, "Pass `nth`, or more of the words.", { candidates });
}
