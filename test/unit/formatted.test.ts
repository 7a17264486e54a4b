import { expect, test } from "bun:test";
import { readList } from "../../src/base/field-values.ts";
import { isOnlyFormatted } from "../../src/base/formatted.ts";

test.each([
  ["4111111111111111", "4111 1111 1111 1111"],
  ["4111-1111-1111-1111", "4111 1111 1111 1111"],
  ["5551234567", "(555) 123-4567"],
  ["1225", "12 / 25"],
  ["01022026", "01.02.2026"],
  ["1234.5", "$1,234.50"],
  ["1234.5", "1.234,50 €"],
  ["gb82west1234", "GB82 WEST 1234"],
  [" ana@example.com ", "ana@example.com"],
])("%p is only formatted as %p", (wanted, held) => expect(isOnlyFormatted(wanted, held)).toBe(true));

test.each([
  ["123456", "1234"],
  ["1234", "12.34"],
  ["1234", "12,34"],
  ["1234", "1.234"],
  ["12.50", "1250"],
  ["-5", "5"],
  ["5", "-5"],
  ["5", "(5)"],
  ["007", "7"],
  ["10-20", "1020"],
  ["$5", "€5"],
  ["5%", "5"],
  ["+38640123456", "38640123456"],
  ["192.168.1.10", "192168110"],
  ["Ana Novak", "AnaNovak"],
  ["Ana", "ANA"],
  ["12", "12__"],
  ["", "0"],
])("%p is changed in %p", (wanted, held) => expect(isOnlyFormatted(wanted, held)).toBe(false));

test("a point groups digits only in a language with a decimal comma", () => {
  expect([isOnlyFormatted("1234", "1.234", ","), isOnlyFormatted("1234", "1,234", ",")]).toEqual([true, false]);
});

test("digits in groups are the same number, and never with one of them dropped or changed", () => {
  let seed = 7;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  for (let round = 0; round < 2000; round++) {
    const digits = Array.from({ length: 2 + below(18) }, () => below(10));
    const grouped = (some) => some.map((digit, at) => (at && below(4) === 0 ? " -/"[below(3)] : "") + digit).join("");
    const [wanted, at] = [digits.join(""), below(digits.length)];
    expect(isOnlyFormatted(wanted, grouped(digits))).toBe(true);
    expect(isOnlyFormatted(wanted, grouped(digits.toSpliced(at, 1)))).toBe(false);
    expect(isOnlyFormatted(wanted, grouped(digits.with(at, (digits[at] + 1) % 10)))).toBe(false);
  }
});

test("only a JSON list of texts or numbers is a list", () => {
  expect(['["a", 2]', "[]"].map(readList)).toEqual([["a", "2"], []]);
  for (const text of ["a", "[a]", '"a"', "[[1]]", "[null]", ""]) expect(readList(text)).toBeUndefined();
});
