// @ts-types="./keysyms.d.ts"
import keysyms from "x11/lib/keysyms.js";

/** What models, browsers and other tools call keys, in lower case and without separators. */
const ALIASES: Record<string, string> = {
  Control_L: "ctrl control ctl controlleft ctrlleft leftctrl controlormeta cmdorctrl",
  Control_R: "controlright ctrlright rightctrl",
  Shift_L: "shift shiftleft leftshift",
  Shift_R: "shiftright rightshift",
  Alt_L: "alt option opt altleft leftalt",
  Alt_R: "altright rightalt",
  Super_L: "super win windows meta metaleft",
  ISO_Level3_Shift: "altgr altgraph",
  Return: "enter ret",
  KP_Enter: "numpadenter",
  Escape: "esc",
  BackSpace: "bksp",
  Delete: "del",
  Insert: "ins",
  space: "spacebar",
  Up: "arrowup uparrow",
  Down: "arrowdown downarrow",
  Left: "arrowleft leftarrow",
  Right: "arrowright rightarrow",
  Prior: "pgup",
  Next: "pgdn pgdown",
  Print: "printscreen prtsc prtscr",
  Menu: "contextmenu apps",
  minus: "dash",
  equal: "equals",
  period: "dot",
  grave: "backtick backquote",
  apostrophe: "quote",
};

/** XF86keysym.h's, which the library's list lacks. */
const MEDIA: Record<string, number> = {
  AudioLowerVolume: 0x11,
  AudioMute: 0x12,
  AudioRaiseVolume: 0x13,
  AudioPlay: 0x14,
  AudioStop: 0x15,
  AudioPrev: 0x16,
  AudioNext: 0x17,
  HomePage: 0x18,
  Search: 0x1b,
  Back: 0x26,
  Forward: 0x27,
  Stop: 0x28,
  Refresh: 0x29,
  AudioPause: 0x31,
  Copy: 0x57,
  Cut: 0x58,
  Paste: 0x6d,
};

const loose = (name: string) => name.toLowerCase().replace(/(?<=.)[_-]/g, "");
const exact = (name: string) => keysyms[`XK_${name}`]?.code;

const LOOSE = new Map<string, number | undefined>([
  ...Object.keys(keysyms).map((name) => [loose(name.slice(3)), keysyms[name]?.code] as const),
  ...Object.entries(MEDIA).map(([name, code]) => [loose(`XF86${name}`), 0x1008ff00 + code] as const),
  ...Object.entries(ALIASES).flatMap(([name, aliases]) =>
    aliases.split(" ").map((alias) => [alias, exact(name)] as const),
  ),
  // A model that says cmd+t means the shortcut, which on Linux is ctrl's.
  ...["cmd", "command"].map((alias) => [alias, exact("Control_L")] as const),
]);

/** An X keysym by its own name, else by any spelling of it or of an alias, else by a browser's `KeyA` or `Digit1`. */
export function keysymNamed(name: string): number | undefined {
  if (name.length > 64) return undefined;
  if (/^XF86_?(Switch_VT|Ungrab|ClearGrab|Next_VMode|Prev_VMode)/i.test(name)) return 0x1008fe01;
  const physical = /^(?:key([a-z])|digit(\d))$/.exec(name.toLowerCase());
  const alias = /^(up|down|left|right)arrow$/.test(name) ? undefined : exact(name);
  return alias ?? LOOSE.get(loose(name)) ?? exact(physical?.[1] ?? physical?.[2] ?? "");
}
