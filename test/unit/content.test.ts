import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseRange, rangeName } from "../../src/base/content/cell-range.ts";
import { showsNumber } from "../../src/base/content/numbers.ts";
import { chooseOccurrence, findWords } from "../../src/base/content/words.ts";
import { mayShowAs, parseCopied } from "../../src/guest/atspi/tables/copied.ts";
import { formulaOf, isSameFormula } from "../../src/guest/atspi/tables/formulas.ts";

const SEEDED = { seed: 14, numRuns: 300 };

test("a range's name reads back as that range", () => {
  const size = fc.nat(5000);
  const readsBack = (top, left, down, across) => {
    const range = { top, left, bottom: top + down, right: left + across };
    expect(parseRange(rangeName(range))).toEqual(range);
  };
  fc.assert(fc.property(size, size, size, size, readsBack), SEEDED);
  expect(parseRange("$aa$10:b2")).toEqual({ top: 1, left: 1, bottom: 9, right: 26 });
  for (const text of ["", "A0", "A", "10", "A1:", "A1:B2:C3", "ABCD1", "B 10"])
    expect(parseRange(text)).toBeUndefined();
});

test.each([
  ["The Old\n mill", "old mill", ["Old\n mill"]],
  ["Order 125, Order 12.", "order 12", ["Order 12"]],
  ["Bookmark", "ok", []],
  ["it’s cafe\u0301", "it's café", ["it’s cafe\u0301"]],
  ["hy\u00adphen (a+b)", "hyphen (a+b)", ["hy\u00adphen (a+b)"]],
])("%j has %j as %j", (text, words, found) => expect(findWords(text, words).map((one) => one.text)).toEqual(found));

test("any words are found where they stand apart", () => {
  const words = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text.trim() === text);
  const isFound = (text) => findWords(`: ${text.normalize()} :`, text).some(({ start }) => start <= 2);
  fc.assert(fc.property(words, isFound), SEEDED);
});

test("a whole word beats a beginning, and two are a tie", () => {
  const choose = (text, nth) => chooseOccurrence(findWords(text, "wheel"), "wheel", nth)?.start;
  expect([choose("wheels wheel"), choose("Wheel wheel"), choose("Wheel wheel", 1), choose("cart")]).toEqual([
    7,
    6,
    0,
    undefined,
  ]);
  expect(() => choose("wheel wheel")).toThrow("2 times");
});

test("copied cells read back, with tabs, line breaks and quotes in them", () => {
  const cell = fc.string({ unit: fc.constantFrom("a", "1", " ", "\t", "\n", '"') }).filter((text) => text[0] !== '"');
  const quoted = (text) => (/[\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const readsBack = (rows) =>
    expect(parseCopied(rows.map((row) => `${row.map(quoted).join("\t")}\n`).join(""))).toEqual(rows);
  fc.assert(fc.property(fc.array(fc.array(cell, { minLength: 2 })), readsBack), SEEDED);
});

test("a format changes numbers, and no words", () => {
  expect([mayShowAs("4640.78", "$4,640.78"), mayShowAs("", "#REF!"), mayShowAs("0", "")]).toEqual([true, true, true]);
  expect([mayShowAs("Part 1", "Part 2"), mayShowAs("", "1"), mayShowAs("5", "")]).toEqual([false, false, false]);
});

test("a formula is the same whatever its case and separators, but not with another text or number", () => {
  expect([formulaOf("IF(A1\\=1\\,2)"), formulaOf("SUM(B2\\"), formulaOf("")]).toEqual([
    "=IF(A1=1,2)",
    "=SUM(B2…",
    undefined,
  ]);
  expect(isSameFormula("=sum(b2:b4; 1.50)", "=SUM(B2:B4,1.5)")).toBe(true);
  expect([isSameFormula('="a"', '="A"'), isSameFormula("=B2*10", "=B2*1")]).toEqual([false, false]);
});

test("a number is known in any spelling, and no other number is taken for it", () => {
  for (const text of ["$4,640.78", "4.640,78 €", "4640.8", "4,641"])
    expect([text, showsNumber(text, "4640.781")]).toEqual([text, true]);
  for (const text of ["S4,640.78", "$4,640.79", "-4640.78", "$464.08", ""])
    expect([text, showsNumber(text, "4640.781")]).toEqual([text, false]);
});
