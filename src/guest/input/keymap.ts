/** Keycodes that are remapped to characters which the layout lacks. In evdev they are media keys that few keyboards have. */
export const FIRST_SPARE = 208;
export const SPARE_COUNT = 48;
export const FIRST_KEYCODE = 8;

export interface Key {
  keycode: number;
  shifted: boolean;
}

export interface Batch {
  /** What the spare keycodes must mean before these chords are pressed, where that has to change. */
  spares?: number[];
  chords: Key[][];
}

/** The keypad's digits are reached by Num Lock, Sys_Req by Alt and Break by Control. */
const needsMoreThanShift = (keysym: number) =>
  (keysym >= 0xff80 && keysym <= 0xffbd) || keysym === 0xff15 || keysym === 0xff6b;

/** The keysyms of the first layout group, plain and shifted. Lower keycodes win: they are the main block's. */
export function indexKeymap(rows: number[][]): Map<number, Key> {
  const keys = new Map<number, Key>();
  for (const [index, row] of rows.slice(0, FIRST_SPARE - FIRST_KEYCODE).entries()) {
    // Keycode 8 has no key in evdev, and some toolkits drop it.
    if (index === 0) continue;
    for (const [level, keysym] of row.slice(0, 2).entries()) {
      if (level === 1 && needsMoreThanShift(keysym)) continue;
      if (keysym && !keys.has(keysym)) keys.set(keysym, { keycode: FIRST_KEYCODE + index, shifted: level === 1 });
    }
  }
  return keys;
}

/** Splits chords of keysyms into batches, each of which fits the spare keycodes. `lent` is what those mean now. */
export function planBatches(chords: number[][], keys: Map<number, Key>, lent: number[]): Batch[] {
  const groups: { missing: Set<number>; chords: number[][] }[] = [{ missing: new Set(), chords: [] }];
  for (const chord of chords) {
    const missing = new Set(chord.filter((keysym) => !keys.has(keysym)));
    const last = groups.at(-1);
    if (last && last.missing.size + missing.difference(last.missing).size <= SPARE_COUNT) {
      for (const keysym of missing) last.missing.add(keysym);
      last.chords.push(chord);
    } else groups.push({ missing, chords: [chord] });
  }
  let current = lent;
  return groups.map(({ missing, chords }) => {
    const changed = [...missing].some((keysym) => !current.includes(keysym));
    // Earlier mappings stay as far as there is room, so that a language's letters are mapped only once.
    if (changed) current = [...new Set([...missing, ...current])].slice(0, SPARE_COUNT);
    const spares = current;
    const keyOf = (keysym: number) =>
      keys.get(keysym) ?? { keycode: FIRST_SPARE + spares.indexOf(keysym), shifted: false };
    return { spares: changed ? spares : undefined, chords: chords.map((chord) => chord.map(keyOf)) };
  });
}
