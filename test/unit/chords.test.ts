import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseChords, parseModifiers } from "../../src/api/keys/chords.ts";
import { Failure } from "../../src/base/errors.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });
const [CTRL, SHIFT, ALT, SUPER] = [0xffe3, 0xffe1, 0xffe9, 0xffeb];
const MODIFIERS = Object.entries({ ctrl: CTRL, control: CTRL, cmd: CTRL, shift: SHIFT, super: SUPER, meta: SUPER });
const NAMED = Object.entries({
  enter: 0xff0d,
  Return: 0xff0d,
  esc: 0xff1b,
  ArrowDown: 0xff54,
  pagedown: 0xff56,
  Page_Up: 0xff55,
  backspace: 0xff08,
  space: 0x20,
  F12: 0xffc9,
  KeyQ: 0x71,
  Digit7: 0x37,
  "+": 0x2b,
  "-": 0x2d,
  "/": 0x2f,
});
const spelled = (names) =>
  fc
    .tuple(fc.constantFrom(...names), fc.constantFrom("toString", "toUpperCase", "toLowerCase"))
    .map(([[name, keysym], casing]) => [name[casing](), keysym]);
const chord = fc
  .tuple(fc.uniqueArray(spelled(MODIFIERS), { selector: ([, keysym]) => keysym }), spelled(NAMED))
  .map(([held, key]) => [...held, key]);
const written = (keys) => keys.map(([name]) => name).join("+");

test("chords of known names, in any case and spacing, give their keysyms", () => {
  holds(
    fc.property(fc.array(chord, { minLength: 1 }), fc.constantFrom(" ", "  ", "\n", "\t"), (chords, gap) => {
      expect(parseChords(` ${chords.map(written).join(gap)}${gap}`).chords).toEqual(
        chords.map((keys) => keys.map(([, keysym]) => keysym)),
      );
    }),
  );
});

test("one bad name among good ones refuses them all", () => {
  const bad = fc.constantFrom("Foo", "-h", "ctrl+", "ctrl+Foo", "constructor", "__proto__", "\u0007", "\ud800");
  holds(
    fc.property(fc.array(chord), bad, fc.array(chord), (before, word, after) => {
      expect(() => parseChords([...before.map(written), word, ...after.map(written)].join(" "))).toThrow(Failure);
    }),
  );
});

test("any text gives chords of keysyms, or a failure with a fix", () => {
  const piece = fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom("+", " ", "ctrl", "alt", "F1"));
  holds(
    fc.property(fc.array(piece), (pieces) => {
      let chords = [];
      try {
        ({ chords } = parseChords(pieces.join("")));
      } catch (cause) {
        return cause instanceof Failure && cause.fix !== "";
      }
      return chords.every((keys) => keys.length > 0 && keys.every((keysym) => Number.isInteger(keysym) && keysym > 0));
    }),
  );
});

test.each([
  ["CTRL+L", [CTRL, 0x6c]],
  ["L", [0x4c]],
  ["ctrl++", [CTRL, 0x2b]],
  ["a+ctrl", [CTRL, 0x61]],
  ["Eacute", [0xc9]],
  ["alt+Č", [ALT, 0x100010d]],
  ["XF86Back", [0x1008ff26]],
])("%s", (keys, keysyms) => expect(parseChords(keys).chords).toEqual([keysyms]));

test.each(["ctrl+alt+BackSpace", "alt+Control_R+f7", "Terminate_Server", "XF86Switch_VT_1"])("%s is refused", (keys) =>
  expect(() => parseChords(keys)).toThrow("X server"),
);

test("long input is refused quickly", () => {
  for (const keys of ["a ".repeat(1e6), "a+".repeat(1e6), "+".repeat(1e6)]) {
    expect(() => parseChords(keys)).toThrow(Failure);
  }
});

test("modifiers are joined by plus signs, commas or spaces", () => {
  expect(["", "ctrl+Shift", "alt, cmd alt"].map(parseModifiers)).toEqual([[], [CTRL, SHIFT], [ALT, CTRL]]);
  expect(() => parseModifiers("ctrl+a")).toThrow("modifiers");
});
