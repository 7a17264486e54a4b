import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { matchOptions, placesIn, standsForRecord } from "../../src/base/partial-match.ts";
import { fold } from "../../src/base/text.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 300 });
const isIn = (wanted, text) => placesIn(fold(text), fold(wanted)).length > 0;
const word = fc.stringMatching(/^[a-z]{1,8}$/);

test.each([
  ["Order 12", "Order 125"],
  ["B10", "B109"],
  ["B", "B10"],
  ["10", "B10"],
  ["INV-7", "INV-7a"],
  ["INV-7", "INV-7-2"],
  ["SKU-AB", "SKU-ABC"],
  ["12", "12.5"],
  ["25", "1.25"],
  ["$12", "$12,500"],
  ["v1.2", "v1.2.3"],
  ["10", "10:30"],
  ["user", "user_old"],
  ["ana@example.com", "ana@example.com.au"],
  ["ana@example.com", "jo.ana@example.com"],
  ["OK", "Bookmark"],
])("%p is not in %p", (wanted, text) => expect(isIn(wanted, text)).toBe(false));

test.each([
  ["Order 12", "Order 12, shipped"],
  ["Order 12", "Order 125 and Order 12."],
  ["Creat", "Create account"],
  ["Sign", "Sign-in"],
  ["Total", "Total:42"],
  ["42", "order#42"],
  ["INV-", "INV-7"],
  ["report", "report.pdf"],
  ["50", "50%"],
  ["京都", "東京都"],
  ["3", "3件"],
])("%p is in %p", (wanted, text) => expect(isIn(wanted, text)).toBe(true));

test.each([
  ["Acme", "Acme Europe", false],
  ["Acme", "★ Acme (EU)", false],
  ["C", "C++", false],
  ["Ann", "Anna", false],
  ["acme", "11 - acme europe", false],
  ["Ann", "Dr Anna", false],
  ["Germany", "DE - Germany", true],
  ["Acme", "★ Acme ›", true],
  ["Europe", "Acme Europe", true],
])("%p for the record %p: %p", (wanted, name, stands) => expect(standsForRecord(name, wanted)).toBe(stands));

test.each([
  ["Pro", ["pro", "Pro", "Pro Plus"], ["Pro"], false],
  ["Newport", ["Newport", "Bath", "Newport"], ["Newport", "Newport"], false],
  ["Acme", ["Acme Europe", "Not Acme"], [], true],
  ["Kingdom", ["United Kingdom", "United States"], ["United Kingdom"], true],
  ["", ["One"], [], true],
])("the option %p among %p", (wanted, options, matches, partial) => {
  expect(matchOptions(options, wanted, String)).toMatchObject({ matches, partial });
});

test("a number is found only where it is the whole number", () => {
  check(word, fc.nat(200), fc.nat(2000), (noun, wanted, shown) => {
    expect(isIn(`${noun} ${wanted}`, `${noun} ${shown} of many`)).toBe(wanted === shown);
    expect(isIn(String(wanted), `${noun} ${shown}`)).toBe(wanted === shown);
  });
});

test("a name stands for itself, and never for one that goes on", () => {
  check(word, fc.constantFrom("", " ", "-", ", ", " ("), word, (name, gap, rest) => {
    expect(standsForRecord(name, name)).toBe(true);
    expect(standsForRecord(name + gap + rest, name)).toBe(false);
  });
});
