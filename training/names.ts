// Says what an icon means from the name that its set gives it.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const NO_NAME = "-";
const LEFT_OUT = "?";

const STYLE =
  /^(baseline|outline|round|sharp|twotone|ios|md)-|-(outlined?|filled|fill|line|solid|regular|thin|light|bold|duotone|twotone|rounded|sharp|symbolic|badged|alerted|o|12|16|20|24|28|32|48|10)$/;
const FRAMES = /^(circle|circled|square|round|rounded|box|alt|small|large|big|lg|sm|md|sign|thick|heavy|\d+)$/;
/** With one of these, a picture no longer means what the rest of its name says. */
const REVERSES = /^(off|slash|slashed|no|not|disabled|prohibited|x|xmark|dismiss|remove|minus|plus|add|cancel)$/;

const rows = readFileSync(join(import.meta.dirname, "icon-names.txt"), "utf8")
  .split("\n")
  .filter((line) => line && !line.startsWith("#"))
  .map((line) => line.split(" | "))
  .map(([meaning, turns, names]) => ({ meaning, turns, names: names.split(" ") }));

export const MEANINGS = rows.map(({ meaning }) => meaning).filter((one) => one !== NO_NAME && one !== LEFT_OUT);
export const TURNS = new Map(rows.map(({ meaning, turns }) => [meaning, turns]));

const wordsOf = (name: string) => name.split(/-+/);
const keyOf = (words: string[]) => words.toSorted().join("-");
const BY_KEY = new Map<string, string>();
const PHRASES: [words: string[], meaning: string][] = [];
for (const { meaning, names } of rows) {
  for (const name of names) {
    const [, set = "", rest] = /^(.*:)?(.*)$/.exec(name) ?? [];
    const key = set + keyOf(wordsOf(rest));
    if (!BY_KEY.has(key)) BY_KEY.set(key, meaning);
    if (!set && MEANINGS.includes(meaning)) PHRASES.push([wordsOf(rest), meaning]);
  }
}

/** The name as it is, and then with less and less of its style, numbers and frame. */
function spellings(name: string): string[][] {
  const all = [name];
  for (let last = name; STYLE.test(last); all.push(last)) last = last.replace(STYLE, "");
  const bare = wordsOf(all.at(-1) ?? name);
  const unnumbered = bare.filter((word) => !/^\d+$/.test(word));
  return [...all.map(wordsOf), unnumbered, bare.filter((word) => !FRAMES.test(word))];
}

export interface Truth {
  /** `NO_NAME` for what is not in the vocabulary. */
  meaning: string;
  /** What a part of its name means: `folder-lock` is no plain folder, but `folder` is not false of it. */
  parts: string[];
}

/** Takes an icon's name and its aliases. Undefined for an icon that is left out. */
export function truthOf(set: string, names: string[]): Truth | undefined {
  const keys = names.flatMap(spellings).map(keyOf);
  const meaning = keys.map((key) => BY_KEY.get(`${set}:${key}`) ?? BY_KEY.get(key)).find(Boolean);
  if (meaning) return meaning === LEFT_OUT ? undefined : { meaning, parts: [] };
  const words = spellings(names[0]).at(-2) ?? [];
  const parts = PHRASES.filter(([phrase]) => phrase.every((word) => words.includes(word)))
    .filter(([phrase]) => words.every((word) => phrase.includes(word) || !REVERSES.test(word)))
    .sort(([a], [b]) => b.length - a.length)
    .map(([, part]) => part);
  return { meaning: NO_NAME, parts: [...new Set(parts)].slice(0, 3) };
}
