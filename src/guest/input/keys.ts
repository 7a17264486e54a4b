import type { KeyName } from "../../injected/fields/kind.ts";
import type { Chord } from "../../protocol/desktop.ts";
import { KEYSYM } from "../../protocol/keysyms.ts";

/** The keys with which fields are filled. */
export const KEYS = {
  SelectAll: [KEYSYM.Control_L, 0x61],
  BackSpace: [KEYSYM.BackSpace],
  Delete: [0xffff],
  Tab: [KEYSYM.Tab],
  ShiftTab: [KEYSYM.Shift_L, KEYSYM.Tab],
  Escape: [KEYSYM.Escape],
  Home: [0xff50],
  Left: [0xff51],
  Right: [0xff53],
  Down: [0xff54],
  End: [0xff57],
  OpenList: [KEYSYM.Alt_L, 0xff54],
  Return: [KEYSYM.Return],
} satisfies Record<KeyName | "BackSpace" | "Tab" | "ShiftTab" | "End" | "Delete" | "OpenList", Chord>;

/** Keysyms of keys that type nothing, such as arrows and modifiers, lie in this block. */
const isFunctionKey = (keysym: number) => keysym >> 8 === 0xff;

/** Several keys together, or one that types nothing. */
export const isShortcut = (chord: Chord): boolean => chord.length > 1 || chord.some(isFunctionKey);

/** Whether the chord at a place is a Return or Tab that follows a typed character. */
export function endsEntry(chords: Chord[], at: number): boolean {
  const [before, key] = [chords[at - 1]?.at(-1), chords[at]?.at(-1)];
  return (key === KEYSYM.Return || key === KEYSYM.Tab) && before !== undefined && !isFunctionKey(before);
}
