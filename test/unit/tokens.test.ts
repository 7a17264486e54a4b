import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { estimateTokens, fitItems, pageOfText } from "../../src/api/tokens.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });
const unit = fc.oneof(fc.constantFrom(..."aZ 9\n.č東😀", "\ud800", "\u0000"), fc.string());
const text = fc.string({ unit, maxLength: 80, size: "max" });
const budget = fc.integer({ min: 4, max: 60 });

test("the pages of a text fit their budget and add up to it", () => {
  holds(
    fc.property(text, budget, (whole, budget) => {
      let [read, page] = ["", { truncated: true, next_offset: 0 }];
      while (page.truncated) {
        expect(page.next_offset).toBe([...read].length);
        page = pageOfText(whole, page.next_offset, budget);
        expect(page.length).toBe([...whole].length);
        expect(estimateTokens(page.text)).toBeLessThanOrEqual(budget);
        read += page.text;
      }
      expect(read).toBe(whole.toWellFormed());
    }),
  );
});

test("an offset counts code points, and may lie past the end", () => {
  holds(
    fc.property(text, fc.nat(300), (whole, offset) => {
      expect(pageOfText(whole, offset).text).toBe([...whole].slice(offset).join("").toWellFormed());
    }),
  );
});

test("items are kept from the front, as many as fit", () => {
  holds(
    fc.property(fc.array(fc.string()), budget, (items, budget) => {
      const cost = (some) => some.reduce((sum, item) => sum + estimateTokens(JSON.stringify(item)), 0);
      const kept = fitItems(items, budget);
      expect(kept).toEqual(items.slice(0, kept.length));
      expect(cost(kept)).toBeLessThanOrEqual(budget);
      if (kept.length < items.length) expect(cost(items.slice(0, kept.length + 1))).toBeGreaterThan(budget);
    }),
  );
});
