// The laptop's keyboard, which is a US one whatever the instance's layout is.
import type { Chord } from "../../protocol/desktop.ts";
import { KEYSYM, keysymOf } from "../../protocol/keysyms.ts";

export interface Key {
  legend: string;
  /** In widths of a letter's key. */
  width: number;
  keysyms: number[];
  /** What it writes with Shift. */
  shifted?: number;
}

const named = (legend: string, width: number, ...keysyms: number[]): Key => ({ legend, width, keysyms });
const writing = (plain: string, shifted: string): Key[] =>
  [...plain].map((character, at) => ({
    ...named(character.toUpperCase(), 1, keysymOf(character)),
    shifted: keysymOf(shifted.charAt(at)),
  }));

const SHIFT = named("shift", 2.25, KEYSYM.Shift_L);
export const ROW_WIDTH = 14.5;
export const ROWS: Key[][] = [
  [
    named("esc", 1.5, KEYSYM.Escape),
    ...Array.from({ length: 12 }, (_, at) => named(`F${at + 1}`, 1, 0xffbe + at)),
    named("del", 1, 0xffff),
  ],
  [...writing("`1234567890-=", "~!@#$%^&*()_+"), named("back", 1.5, 0xff08)],
  [named("tab", 1.5, KEYSYM.Tab), ...writing("qwertyuiop[]\\", "QWERTYUIOP{}|")],
  [
    named("caps", 1.75, KEYSYM.Caps_Lock),
    ...writing("asdfghjkl;'", 'ASDFGHJKL:"'),
    named("enter", 1.75, KEYSYM.Return),
  ],
  // Home, End and the page keys share the arrows, as on most laptops.
  [SHIFT, ...writing("zxcvbnm,./", "ZXCVBNM<>?"), named("↑", 1, 0xff52, 0xff55), named("shift", 1.25, 0xffe2)],
  [
    named("ctrl", 1.5, KEYSYM.Control_L),
    named("super", 1.25, KEYSYM.Super_L, 0xffec),
    named("alt", 1.25, KEYSYM.Alt_L, 0xffe7),
    named("", 5.25, keysymOf(" ")),
    named("alt", 1, 0xffea, 0xffe8),
    named("ctrl", 1, 0xffe4),
    named("←", 1, 0xff51, 0xff50),
    named("↓", 1, 0xff54, 0xff56),
    named("→", 1.25, 0xff53, 0xff57),
  ],
];

const KEYS = ROWS.flat();

/** The keys that go down for a chord. A character that this keyboard lacks has none. */
export function keysFor(chord: Chord): Key[] {
  return chord.flatMap((keysym) => {
    const withShift = KEYS.find(({ shifted }) => shifted === keysym);
    return withShift ? [SHIFT, withShift] : KEYS.filter(({ keysyms }) => keysyms.includes(keysym));
  });
}
