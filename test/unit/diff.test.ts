import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fitDiff } from "../../src/api/screen/diff.ts";
import { fitItems } from "../../src/api/tokens.ts";
import { stopsAlong } from "../../src/guest/input/pointer.ts";
import { compactLine } from "../../src/perception/compact.ts";

const SEED = { seed: 13, numRuns: 300 };
const element = fc.record({
  id: fc.integer({ min: 1, max: 60 }),
  type: fc.constantFrom("button", "text"),
  label: fc.constantFrom("", "Save", "Žluťoučký kůň", "x".repeat(200)),
  center: fc.constant([5, 5]),
});
const screen = fc.uniqueArray(element, { selector: ({ id }) => id, maxLength: 50, size: "max" });
const bytes = (lines) => Buffer.byteLength(JSON.stringify(lines));

/** What a reader of the lines takes the screen to be. */
function apply(before, { diff, whole }) {
  const lines = new Map(whole ? [] : before.map((one) => [one.id, compactLine(one)]));
  for (const line of whole ? diff.map((one) => `+ ${one}`) : diff) {
    const [mark, ids] = line.split(" ");
    for (const [first, last = first] of ids.split(",").map((range) => range.split("-").map(Number)))
      for (let id = first; id <= last; id++) mark === "-" ? lines.delete(id) : lines.set(id, line.slice(2));
  }
  return [...lines.values()].sort();
}

test("a diff is never larger than a compact parse, and leads to the screen that is remembered", () => {
  fc.assert(
    fc.property(screen, screen, fc.constantFrom(300, 18_000), (before, after, budget) => {
      const { fields, known, warnings } = fitDiff(before, after, budget);
      expect(bytes(fields.diff)).toBeLessThanOrEqual(bytes(fitItems(after.map(compactLine), budget)));
      expect(apply(before, fields)).toEqual(known.map(compactLine).sort());
      expect(known.length < after.length).toBe(fields.truncated === true);
      expect(warnings.length > 0).toBe(fields.truncated === true);
    }),
    SEED,
  );
});

test("a drag stops at each corner of its path, in order, and ends at its end", () => {
  const point = fc.tuple(fc.nat(2000), fc.nat(2000));
  fc.assert(
    fc.property(point, fc.array(point), point, fc.integer({ min: 1, max: 100 }), (from, via, to, steps) => {
      const stops = stopsAlong({ from, via, to, steps }).map(String);
      expect(stops.at(-1)).toBe(String(to));
      let at = 0;
      for (const corner of via) {
        at = stops.indexOf(String(corner), at);
        expect(at).toBeGreaterThanOrEqual(0);
      }
    }),
    SEED,
  );
});
