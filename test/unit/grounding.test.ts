import { expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import * as fc from "fast-check";
import { completeUrl } from "../../src/api/desktop/browser.ts";
import { area, contains, intersect } from "../../src/base/geometry.ts";
import { freePoint, subtract } from "../../src/guest/elements/visibility.ts";
import { compare, withChanges } from "../../src/perception/changes.ts";
import { labelFields } from "../../src/perception/labels.ts";
import { bestMatches, findText } from "../../src/perception/match.ts";
import { keyPixels, merge, readingOrder } from "../../src/perception/merge.ts";
import { ElementIds } from "../../src/supervisor/screen/element-ids.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 200 });
const side = fc.integer({ min: 1, max: 300 });
const box = fc.tuple(fc.nat(500), fc.nat(500), side, side);
const screen = fc.uniqueArray(
  fc.record({ id: fc.nat(30), label: fc.constantFrom("a", "b", "c"), type: fc.constant("button"), box }),
  { selector: ({ id }) => id },
);
const text = (label, box) => ({ type: "text", label, box, interactive: false, source: "dom" });
const control = (label, more) => ({ type: "button", label, interactive: true, ...more });

test.each([
  ["save", [control("Save all"), text("Save")], "Save"],
  ["Name", [control("Name: *"), control("Name of the pet")], "Name: *"],
  ["in", [control("Print"), control("Log in")], "Log in"],
  ["don't", [control("Don’t  save")], "Don’t  save"],
  ["Open", [control("Open…"), control("Open Recent")], "Open…"],
  ["close", [control("Dismiss", { hints: ["Close"] }), control("Closet")], "Dismiss"],
  ["Back", [control("Back", { toolbar: true }), text("back")], "back"],
  ["ok", [control("OK", { covered: true }), control("Ok")], "Ok"],
])("%s chooses one element", (wanted, elements, label) => {
  expect(bestMatches(elements, wanted).map((element) => element.label)).toEqual([label]);
});

test("a text matches from the start of a word, or anywhere in a script that has no spaces", () => {
  expect(bestMatches([control("Bookmark")], "OK")).toEqual([]);
  expect(findText([text("Bookmark")], "OK")).toBeUndefined();
  expect(bestMatches([control("Bookmark"), control("order#42"), control("東京都")], "42")).toHaveLength(1);
  expect(bestMatches([control("東京都")], "京都")).toHaveLength(1);
});

test("an element is always among the best matches for its own label", () => {
  check(fc.array(fc.string({ unit: "grapheme", minLength: 1 }), { minLength: 1 }), (labels) => {
    const elements = labels.map((label) => control(label));
    expect(bestMatches(elements, labels[0])).toContain(elements[0]);
  });
});

test("a text is found across the elements that share it, but a single word is not", () => {
  const elements = [text("Intro"), text("Read the"), control("terms"), text(", please")];
  expect(findText(elements, "the terms, please").label).toBe("Read the");
  expect(findText(elements, "theterms")).toBeUndefined();
  expect(findText([text("Step 1"), text("2 files")], "Step 12")).toBeUndefined();
});

test("applying the changes to the earlier screen gives the later one", () => {
  check(screen, screen, (before, after) => {
    const patched = withChanges(before, compare(before, after));
    expect(compare(patched, after)).toEqual({ appeared: [], disappeared: [], changed: [] });
  });
});

test("reading order keeps every element, and never goes back up by more than a row", () => {
  check(screen, (elements) => {
    const ordered = readingOrder(elements);
    expect(new Set(ordered)).toEqual(new Set(elements));
    const lines = ordered.map(({ box }) => box[1] + Math.min(box[3], 48) / 2);
    expect(lines.every((line, at) => at === 0 || line >= lines[at - 1] - 7)).toBe(true);
  });
});

test("what holes leave of a box lies in it, outside them, and nowhere twice", () => {
  check(box, fc.array(box, { maxLength: 5 }), (whole, holes) => {
    const parts = subtract(whole, holes);
    for (const part of parts) {
      expect(area(intersect(part, whole))).toBe(area(part));
      expect([...holes, ...parts.filter((other) => other !== part)].some((other) => intersect(part, other))).toBe(
        false,
      );
    }
    const point = freePoint(whole, holes);
    expect(!point || (contains(whole, point) && !holes.some((hole) => contains(hole, point)))).toBe(true);
  });
});

test("pixels add nothing that a tree lists, and all that a canvas shows", () => {
  const listed = [text("Total", [0, 0, 60, 20]), { ...text("canvas", [0, 100, 300, 200]), type: "image" }];
  const seen = [text("Totai", [2, 2, 50, 14]), text("Score", [20, 120, 60, 20])];
  expect(merge(listed, seen, { blind: [[0, 100, 300, 200]], layers: [] }).map(({ label }) => label)).toEqual([
    "Total",
    "canvas",
    "Score",
  ]);
});

test("a pixel element keeps its key when it or its window moves, and namesakes get their own", () => {
  const reading = { source: "auto", granularity: "line", boxThreshold: 0.05 };
  const keys = (shift, scroll) => {
    const seen = [
      text("Play", [shift + 10, 50 - scroll, 40, 12]),
      text("Go", [shift + 10, 80, 20, 12]),
      text("Go", [shift + 90, 80, 20, 12]),
    ];
    return keyPixels(seen, [{ id: 5, box: [shift, 0, 400, 300] }], reading).map(({ key }) => key);
  };
  expect(new Set(keys(0, 0)).size).toBe(3);
  expect(keys(200, 30)).toEqual(keys(0, 0));
});

test("text beyond another field is no label", () => {
  const field = (x) => ({ type: "input", label: "", naming: "guess", box: [x, 0, 80, 20], source: "dom" });
  expect(labelFields([text("From", [0, 2, 40, 16]), field(50), field(140)]).map(({ label }) => label)).toEqual([
    "From",
    "From",
    "",
  ]);
});

test("an id belongs to one key for ever, across instances with one number too", () => {
  const folder = mkdtempSync("/tmp/glovebox-test-");
  const owners = new Map();
  try {
    let instance = 0;
    check(fc.array(fc.array(fc.string({ maxLength: 1 }))), (parses) => {
      const ids = new ElementIds(`${folder}/2.ids`);
      instance++;
      for (const keys of parses) {
        for (const [at, id] of ids.identify(keys.map((key) => ({ key }))).entries()) {
          expect(owners.get(id) ?? `${instance} ${keys[at]}`).toBe(`${instance} ${keys[at]}`);
          owners.set(id, `${instance} ${keys[at]}`);
          expect(ids.recall(id).key).toBe(keys[at]);
        }
      }
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.each([
  ["example.com/a b", "https://example.com/a%20b"],
  ["localhost:8080", "http://localhost:8080/"],
  [" 127.0.0.1:81/x ", "http://127.0.0.1:81/x"],
  ["/tmp/a.html", "file:///tmp/a.html"],
  ["about:blank", "about:blank"],
])("the address %p is completed", (written, url) => expect(completeUrl(written)).toBe(url));
