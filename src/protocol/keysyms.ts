export const KEYSYM = {
  BackSpace: 0xff08,
  Tab: 0xff09,
  Return: 0xff0d,
  Escape: 0xff1b,
  F1: 0xffbe,
  F2: 0xffbf,
  F5: 0xffc2,
  F12: 0xffc9,
  Caps_Lock: 0xffe5,
  Shift_L: 0xffe1,
  Control_L: 0xffe3,
  Control_R: 0xffe4,
  Alt_L: 0xffe9,
  Alt_R: 0xffea,
  Super_L: 0xffeb,
};

/** Latin-1 is its own keysym, and the rest of Unicode has a range set aside. */
export function keysymOf(character: string): number {
  if (character === "\n") return KEYSYM.Return;
  if (character === "\t") return KEYSYM.Tab;
  const point = character.codePointAt(0) ?? 0;
  return point <= 0xff ? point : 0x1000000 + point;
}
