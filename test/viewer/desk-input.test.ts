import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Masker } from "../../src/base/secrets/masking.ts";
import { keysymOf } from "../../src/protocol/keysyms.ts";
import { begunJob, endedJob } from "../../src/supervisor/desk/jobs.ts";
import { shownChords } from "../../src/supervisor/desk/shown-input.ts";
import { keysFor, ROW_WIDTH, ROWS } from "../../src/viewer/desk/key-layout.ts";
import { leaks } from "../support/secrets.ts";

const holds = (property) => fc.assert(property, { seed: 19, numRuns: 200 });
const [SHIFT, CONTROL, ALT_GR, TAB, KEYPAD_7, DEAD_ACUTE] = [0xffe1, 0xffe3, 0xfe03, 0xff09, 0xffb7, 0xfe51];
const character = fc.string({ unit: "grapheme-composite", minLength: 1, maxLength: 1 }).map(keysymOf);
const writing = fc
  .tuple(
    fc.constantFrom([], [SHIFT], [ALT_GR], [SHIFT, ALT_GR]),
    fc.oneof(character, fc.constantFrom(KEYPAD_7, DEAD_ACUTE)),
  )
  .map(([modifiers, key]) => [...modifiers, key]);

test("any two passwords that are pressed key by key look the same", () => {
  const password = fc.array(writing, { minLength: 1, maxLength: 30 });
  holds(
    fc.property(password, (keys) => {
      expect(shownChords([[CONTROL, 0x61], ...keys, [SHIFT, TAB]])).toEqual([
        { kind: "keys", chords: [[CONTROL, 0x61]] },
        { kind: "typing" },
        { kind: "keys", chords: [[SHIFT, TAB]] },
      ]);
    }),
  );
});

test("a written file's outcome does not give its length", () => {
  const [short, long] = [7, 23].map((size_bytes) => endedJob({ path: "a", created: true, size_bytes }, String));
  expect(short).toEqual(long);
});

test("no cut of a long command or file leaves a piece of a secret", () => {
  const value = "Vq7-wombat-93Zx";
  const masker = new Masker([{ name: "shop", value }]);
  const filler = fc.string({ unit: fc.constantFrom(..."x \n😀"), maxLength: 220, size: "max" });
  holds(
    fc.property(filler, filler, (before, after) => {
      const text = `${before.replaceAll("\n", "")}${value}${after}`;
      const jobs = [
        { method: "execute", params: { run: text } },
        { method: "writeFile", params: { path: "a", bytes: Buffer.from(text) } },
        { method: "editFile", params: { path: "a", oldText: text, newText: text } },
      ].map((call) => begunJob(call, (one) => masker.text(one)));
      expect(leaks(JSON.stringify(jobs), value)).toEqual([]);
      expect(JSON.stringify(jobs).length).toBeLessThan(5000);
    }),
  );
});

test("the laptop's rows are even, and each ASCII character has its key", () => {
  expect(ROWS.map((keys) => keys.reduce((sum, { width }) => sum + width, 0))).toEqual(ROWS.map(() => ROW_WIDTH));
  for (let keysym = 0x20; keysym < 0x7f; keysym++) expect(keysFor([keysym]).length).toBeWithin(1, 3);
  const legends = (text) => keysFor([keysymOf(text)]).map(({ legend }) => legend);
  expect(["a", "?", "\n", "ж"].map(legends)).toEqual([["A"], ["shift", "/"], ["enter"], []]);
});
