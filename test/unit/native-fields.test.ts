import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { dayIn, firstPart, isSameDate, writeLike } from "../../src/guest/atspi/fields/date-format.ts";
import { labelFields } from "../../src/perception/labels.ts";
import { menuSteps, openedItems } from "../../src/perception/menus.ts";

test.each([
  ["1/1/00", "2026-03-04", "month", "03/04/26"],
  ["01.01.2000", "2026-03-04", "day", "04.03.2026"],
  ["2000-01-01 00:00:00", "2026-03-04T09:05", "year", "2026-03-04 09:05:00"],
  ["January 1, 2000", "2026-03-04", "month", "March 04, 2026"],
  ["1 Jan 2000 12:00 AM", "14:30", "day", "1 Jan 2000 2:30 PM"],
  ["1 Okt 2000", "2026-03-04", "day", undefined],
  ["12:00", "2026-03-04", "day", undefined],
])("a field that shows %s gets %s in its form", (shown, iso, first, written) => {
  expect(writeLike(shown, iso, first)).toBe(written);
});

test("any date that is written like another reads as Intl writes it, and has its day", () => {
  const date = fc.date({ min: new Date("1900-01-01"), max: new Date("2999-12-31"), noInvalidDate: true });
  fc.assert(
    fc.property(date, date, (old, wanted) => {
      const format = new Intl.DateTimeFormat("en-US", {
        month: "short",
        day: "numeric",
        year: "numeric",
        timeZone: "UTC",
      });
      const first = firstPart(format.format(old));
      const written = writeLike(format.format(old), wanted.toISOString().slice(0, 10), first);
      expect(isSameDate(written, format.format(wanted))).toBe(true);
      expect(Number(dayIn(written, first).digits)).toBe(wanted.getUTCDate());
    }),
    { seed: 7, numRuns: 100 },
  );
});

test.each([
  ["File > Export > PDF", ["File", "Export", "PDF"]],
  ["Next >", []],
  ["a>b", []],
  [" > File", []],
])("the text %p has the steps %p", (text, steps) => expect(menuSteps(text)).toEqual(steps));

test("the arrow of an item in pixels is no part of its name", () => {
  const items = ["Rows >", "Zoom (2)"].map((label, id) => ({ id, label, key: "[]", type: "text" }));
  expect(openedItems([], items).map(({ label }) => label)).toEqual(["Rows", "Zoom (2)"]);
});

test("a text names one native field, and not also the unit after it or a slider below", () => {
  const element = (type, label, box) => ({ type, label, box, source: "atspi", naming: label ? undefined : "guess" });
  const row = [
    element("text", "Shrink by", [0, 0, 300, 20]),
    element("input", "", [0, 24, 200, 24]),
    element("select", "", [204, 24, 60, 24]),
  ];
  expect(labelFields(row).map(({ label }) => label)).toEqual(["Shrink by", "Shrink by", ""]);
  const column = [
    element("text", "Mode:", [100, 0, 60, 20]),
    element("select", "", [164, 0, 80, 20]),
    element("slider", "", [0, 24, 200, 24]),
  ];
  expect(labelFields(column).map(({ label }) => label)).toEqual(["Mode:", "Mode:", ""]);
});
