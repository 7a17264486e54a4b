import { Failure, quote } from "../../base/errors.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { KEYSYM, keysymOf } from "../../protocol/keysyms.ts";
import { keysymNamed } from "./key-names.ts";

const MAX_CHORDS = 1000;
const MAX_KEYS = 8;
/** Shift_L to Hyper_R, less the two locks, and the third-level shift. */
const isModifier = (keysym: number) =>
  (keysym >= 0xffe1 && keysym <= 0xffee && keysym !== 0xffe5 && keysym !== 0xffe6) || keysym === 0xfe03;
/** Terminate_Server, the switches between screens and terminals, and mouse keys. */
const isServerKey = (keysym: number) => (keysym >= 0xfed0 && keysym <= 0xfefc) || keysym >> 8 === 0x1008fe;

/** `ctrl++` is ctrl and plus, so a plus sign joins only where a name came before it. */
function namesIn(word: string): string[] {
  const names = /^(?:\+|[^+]+)(?:\+(?:\+|[^+]+))*$/u.test(word) ? word.match(/(?:\+|[^+]+)(?:\+|$)/gu) : null;
  return names?.map((name, index) => (index < names.length - 1 ? name.slice(0, -1) : name)) ?? [word];
}

function parseChord(word: string): Chord {
  const names = word.length <= 200 ? namesIn(word) : [word];
  if (names.length > MAX_KEYS)
    throw new Failure("usage", `${quote(word)} holds more than ${MAX_KEYS} keys`, "Separate chords with spaces.");
  const chord = names.map((name) => {
    // In a chord a capital names its key, and adds no Shift.
    const character = names.length > 1 && [...name.toLowerCase()].length === 1 ? name.toLowerCase() : name;
    const keysym = /^[^\p{Cc}\p{Cs}]$/u.test(name) ? keysymOf(character) : keysymNamed(name);
    if (keysym) return keysym;
    const fix =
      "Use names such as Return, Tab, Escape, Down, F5 or ctrl+l, with spaces between chords. For text, use type_text.";
    throw new Failure("usage", `${quote(name)} is not a key, so nothing was pressed`, fix);
  });
  const has = (...keysyms: number[]) => keysyms.some((keysym) => chord.includes(keysym));
  const switches = chord.some((keysym) => keysym === KEYSYM.BackSpace || (keysym >= KEYSYM.F1 && keysym <= KEYSYM.F12));
  if (
    chord.some(isServerKey) ||
    (switches && has(KEYSYM.Control_L, KEYSYM.Control_R) && has(KEYSYM.Alt_L, KEYSYM.Alt_R))
  ) {
    throw new Failure(
      "refused",
      `${quote(word)} would act on the X server itself`,
      "To end an instance, use close_instance.",
    );
  }
  return [...new Set([...chord.filter(isModifier), ...chord])];
}

/** Spaces separate chords, and `+` joins the keys of one. */
export function parseChords(keys: string): { words: string[]; chords: Chord[] } {
  const words = keys.trim().split(/\s+/, MAX_CHORDS + 1);
  if (words.length > MAX_CHORDS)
    throw new Failure("usage", `there are more than ${MAX_CHORDS} chords`, "Press them in several calls.");
  if (!words[0])
    throw new Failure("usage", "`keys` names no key", 'Give one, such as "Return"; the space bar is "space".');
  const loose = words.findIndex((word, index) => word === "+" && parseChord(words[index - 1] ?? "a").every(isModifier));
  if (loose > 0)
    throw new Failure("usage", `${quote(keys)} has spaces around a plus sign`, 'Join a chord without them: "ctrl+l".');
  return { words, chords: words.map(parseChord) };
}

export function parseModifiers(text: string): Chord {
  const names = text
    .slice(0, 200)
    .split(/[\s,+]+/)
    .filter(Boolean);
  const chord = names.map((name) => keysymNamed(name) ?? 0);
  if (chord.every(isModifier)) return [...new Set(chord)];
  throw new Failure(
    "usage",
    `${quote(text)} is not a list of modifiers`,
    'Use ctrl, shift, alt and super, as in "ctrl+shift".',
  );
}
