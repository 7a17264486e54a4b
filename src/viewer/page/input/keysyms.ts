// The browser's keys as X keysyms.
export const [SHIFT, CONTROL] = [0xffe1, 0xffe3];
const [ALT, SUPER] = [0xffe9, 0xffeb];
export const NAMED: Record<string, number> = {
  ...{ Backspace: 0xff08, Tab: 0xff09, Enter: 0xff0d, Escape: 0xff1b, Delete: 0xffff, Insert: 0xff63 },
  ...{ Home: 0xff50, End: 0xff57, PageUp: 0xff55, PageDown: 0xff56, ContextMenu: 0xff67 },
  ...{ ArrowLeft: 0xff51, ArrowUp: 0xff52, ArrowRight: 0xff53, ArrowDown: 0xff54 },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`F${at + 1}`, 0xffbe + at])),
};
export const mac = /Mac/.test(navigator.platform);

export const keysymOf = (character: string) => {
  const code = character.codePointAt(0) ?? 0;
  return character === "\n" ? 0xff0d : character === "\t" ? 0xff09 : code <= 0xff ? code : 0x1000000 + code;
};

/** On a Mac, Command stands for Control. */
export const modifiersOf = ({ ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent | MouseEvent) =>
  [(ctrlKey || (mac && metaKey)) && CONTROL, !mac && metaKey && SUPER, altKey && ALT, shiftKey && SHIFT].filter(
    (keysym) => keysym !== false,
  );
