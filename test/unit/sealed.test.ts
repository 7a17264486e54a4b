import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { heapBytes } from "rregex";
import { count, Figure, measure, Page, release, statistic } from "../../src/data/figures.ts";
import { NumberColumn, readingsOf } from "../../src/data/reader/numbers.ts";
import { Pattern } from "../../src/data/reader/pattern.ts";
import { histogramOf } from "../../src/data/reader/statistics.ts";
import { Table } from "../../src/data/reader/table.ts";
import { blocksOf } from "../../src/data/reader/text.ts";
import { ENCODINGS, toCsv } from "../support/data.ts";

const check = (property) => fc.assert(property, { seed: 7_031_985, numRuns: 300 });
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30, size: "max" });
const POLICY = { minCell: 5, showName: (name) => name };

/** The first chunk is long enough to show the encoding, as a file's always is. */
function* chunked(bytes, size) {
  yield bytes.subarray(0, 16);
  for (let at = 16; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
const saving = [
  fc.constantFrom(...Object.values(ENCODINGS)),
  fc.constantFrom("\n", "\r\n", "\r"),
  fc.integer({ min: 1, max: 50 }),
];

test("the gate lets out nothing that a tool has not marked", () => {
  for (const value of [
    "text",
    7,
    ["text"],
    { inner: "text" },
    new Page(["text"], 0, 1),
    new Figure("measure", "text"),
    Buffer.from("x"),
  ]) {
    expect(() => release({ value }, POLICY)).toThrow();
  }
  const answer = {
    rows: count(4),
    mean: statistic(1),
    list: [measure(1)],
    page: new Page([measure(1)], 0, 1),
    columns: measure(2),
  };
  expect(release(answer, POLICY)).toEqual({ suppressed: true, rows_bucket: "<5", columns: 2 });
});

test("text is the same however it is saved, and wherever it is cut", () => {
  check(
    fc.property(fc.array(textOf("a", " ", "é", "€", "ö")), ...saving, (lines, encode, ending, size) => {
      const text = `first line\n${lines.map((line) => `${line}\n`).join("")}`;
      const blocks = [...blocksOf(chunked(encode(text.replaceAll("\n", ending)), size), new Set())];
      expect(blocks.join("")).toBe(text);
      expect(blocks.every((block) => block.endsWith("\n"))).toBe(true);
    }),
  );
});

test("a table comes back as it was written", () => {
  const cell = textOf("a", "1", " ", "é", ",", ";", "\t", '"', "\n").map((text) => `x${text}`);
  const tables = fc
    .integer({ min: 2, max: 5 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 2 }));
  check(
    fc.property(
      tables,
      fc.constantFrom(",", ";", "\t"),
      fc.boolean(),
      ...saving,
      (rows, delimiter, titled, encode, ending, size) => {
        const header = rows[0].map((_, at) => `column ${at}`);
        const text = `${titled ? "A title\n\n" : ""}${toCsv([header, ...rows], delimiter)}`;
        const table = new Table(blocksOf(chunked(encode(text.replaceAll("\n", ending)), size), new Set()), new Set());
        const read = [table.header];
        table.each((row) => read.push(row));
        expect(read).toEqual([header, ...rows]);
      },
    ),
  );
});

test("a pattern finds in a block what it finds line by line", () => {
  const patterns = fc.constantFrom(
    "a",
    "ab",
    "a+",
    "^a",
    "b$",
    "\\s+",
    "[^a]+",
    "a\\s*b",
    "\\ba\\b",
    "^$",
    "(?:a|ab)b",
  );
  check(
    fc.property(patterns, textOf("a", "b", " ", "\n"), (source, text) => {
      using pattern = new Pattern(source);
      const found = text.split("\n").map(() => 0);
      pattern.scan(text, (line, matches) => {
        found[line] = matches;
      });
      expect(found).toEqual(text.split("\n").map((line) => line.match(new RegExp(source, "g"))?.length ?? 0));
    }),
  );
});

test("the engine's heap stays small, however much it has searched", () => {
  using pattern = new Pattern("\\d+");
  let [found, largest] = [0, 0];
  for (let at = 0; at < 1500; at++) {
    pattern.scan(`${"č word ".repeat(3000 + at)}${at}`, () => found++);
    largest = Math.max(largest, heapBytes());
  }
  expect(found).toBe(1500);
  expect(largest).toBeLessThan(16e6);
});

test("numbers are read in each locale's way, or not at all", () => {
  const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE");
  check(
    fc.property(locales, fc.array(fc.integer({ min: -1e9, max: 1e9 })), (locale, cents) => {
      const values = [...cents.map((value) => value / 100), 0.5];
      const column = new NumberColumn(undefined, ";");
      for (const value of values) column.add(value.toLocaleString(locale), 1, true);
      expect([...column.finish()]).toEqual(values);
    }),
  );
  for (const cell of ["", "NaN", "Infinity", "1e999", "0x10", "2024-03-01", "1.2.3", "12 apples", "-", "5²", "1$2"]) {
    expect([cell, readingsOf(cell)]).toEqual([cell, [Number.NaN, Number.NaN]]);
  }
  const column = new NumberColumn(undefined, ";");
  column.add("1,5", 1, true);
  expect(() => column.add("1.5", 2, true)).toThrow("mixed-decimals");
});

test("a histogram's bins hold each value once, between the edges that it shows", () => {
  const values = fc.array(fc.integer({ min: -1e7, max: 1e7 }), { minLength: 1 });
  check(
    fc.property(values, fc.constantFrom(1, 100, 1e7), fc.integer({ min: 1, max: 100 }), (whole, scale, most) => {
      const sorted = Float64Array.from(whole, (value) => value / scale).sort();
      let at = 0;
      for (const [from, to, rows] of histogramOf(sorted, most)) {
        expect(sorted[at]).toBeGreaterThanOrEqual(from);
        at += rows;
        expect(sorted[at - 1]).toBeLessThanOrEqual(to);
      }
      expect(at).toBe(sorted.length);
    }),
  );
});
