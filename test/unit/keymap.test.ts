import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { FIRST_SPARE, indexKeymap, planBatches, SPARE_COUNT } from "../../src/guest/input/keymap.ts";

const keysym = fc.integer({ min: 1, max: 200 });
const rows = fc.array(fc.array(fc.nat(60), { minLength: 4, maxLength: 4 }), { maxLength: 30 });
const chords = fc.array(fc.uniqueArray(keysym, { minLength: 1, maxLength: 8 }), { maxLength: 120, size: "max" });
const lent = fc.array(fc.nat(200), { minLength: SPARE_COUNT, maxLength: SPARE_COUNT });

test("played on a keyboard, the batches give back the chords", () => {
  fc.assert(
    fc.property(rows, chords, lent, (rows, chords, lent) => {
      let spares = lent;
      const played = planBatches(chords, indexKeymap(rows), lent).flatMap((batch) => {
        spares = batch.spares ?? spares;
        expect(spares.length).toBeLessThanOrEqual(SPARE_COUNT);
        const meaning = ({ keycode, shifted }) =>
          keycode >= FIRST_SPARE ? spares[keycode - FIRST_SPARE] : rows[keycode - 8][Number(shifted)];
        return batch.chords.map((chord) => chord.map(meaning));
      });
      expect(played).toEqual(chords);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("what is lent already is not mapped again", () => {
  fc.assert(
    fc.property(fc.array(keysym, { minLength: 1, maxLength: SPARE_COUNT }), (keysyms) => {
      const text = keysyms.map((one) => [one]);
      const [{ spares }, ...more] = planBatches(text, new Map(), []);
      expect(more).toEqual([]);
      expect(planBatches(text.toReversed(), new Map(), spares).map((batch) => batch.spares)).toEqual([undefined]);
    }),
    { seed: 7 },
  );
});
