import { expect, test } from "bun:test";
import * as fc from "fast-check";
import type { Box } from "../../src/base/geometry.ts";
import { compare } from "../../src/perception/changes.ts";
import SYNONYMS from "../../src/perception/icon-synonyms.json";
import { isUnmoved, lookingLike, needingIconNames } from "../../src/perception/icons.ts";
import { withoutMisread } from "../../src/vision/icons/combine.ts";
import { GLYPH_BYTES, glyphsIn } from "../../src/vision/icons/glyph.ts";
import { colourName } from "../../src/vision/icons/swatch.ts";
import MEANINGS from "../../src/vision/icons/trained/namer.json";
import { toElements } from "../../src/vision/reading.ts";
import { drawn, rectangle } from "./frames.ts";

const WHOLE: Box = [1, 1, 46, 46];
const corner = (ink) => rectangle(16, 16, 16, 4, ink) + rectangle(16, 16, 4, 16, ink);

test("each meaning that the network knows has a row of synonyms", () => {
  expect(Object.keys(SYNONYMS)).toEqual(MEANINGS);
  expect(MEANINGS.length).toBeGreaterThanOrEqual(200);
});

test("an icon is the same in any theme, and is found on a button's face", async () => {
  const [light] = glyphsIn(await drawn(48, 48, corner("#000")), WHOLE);
  const [dark] = glyphsIn(await drawn(48, 48, rectangle(0, 0, 48, 48, "#222"), corner("#999")), WHOLE);
  expect(light.box).toEqual([16, 16, 16, 16]);
  expect(dark).toEqual(light);
  const framed = glyphsIn(await drawn(48, 48, rectangle(6, 6, 36, 36, "#444", 'rx="18"'), corner("#fff")), WHOLE);
  expect(framed).toMatchObject([{ box: [6, 6, 36, 36] }, light]);
});

test("any pixels and any box give whole glyphs inside the frame, or none", () => {
  const side = fc.integer({ min: 1, max: 40 });
  const place = fc.integer({ min: -10, max: 45 });
  const box = fc.tuple(place, place, side, side);
  fc.assert(
    fc.property(side, side, fc.array(box, { maxLength: 4 }), box, (width, height, inked, asked) => {
      const data = new Uint8Array(width * height * 4);
      for (const [x, y, across, down] of inked.map((one) => one.map(Math.abs))) {
        for (let row = y; row < y + down; row++) data.fill(200, (row * width + x) * 4, (row * width + x + across) * 4);
      }
      for (const { box, planes } of glyphsIn({ width, height, data }, asked)) {
        expect(planes).toHaveLength(GLYPH_BYTES);
        expect(Math.min(box[0], box[1], width - box[0] - box[2], height - box[1] - box[3])).toBeGreaterThanOrEqual(0);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("CSS's basic colours get their own names", () => {
  const colours = {
    red: 0xff0000,
    orange: 0xffa500,
    yellow: 0xffff00,
    green: 0x008000,
    cyan: 0x00ffff,
    blue: 0x0000ff,
  };
  const others = { purple: 0x800080, magenta: 0xff00ff, pink: 0xffc0cb, brown: 0x8b4513, grey: 0x808080, black: 0 };
  for (const [name, rgb] of Object.entries({ ...colours, ...others, white: 0xffffff })) {
    expect(colourName(rgb >> 16, (rgb >> 8) & 255, rgb & 255)).toBe(name);
  }
});

test.each([
  ["Settings", ["settings"]],
  ["preferences", ["settings", "adjust"]],
  ["Crop Tool", ["crop"]],
  ["gray", ["grey swatch"]],
  ["set", []],
  ["constructor", []],
])("%s means %j", (text, meant) => {
  const icons = ["settings", "adjust", "crop", "grey swatch", undefined].map((looksLike) => ({ label: "", looksLike }));
  expect(lookingLike(icons, text, false).map(({ looksLike }) => looksLike)).toEqual(meant);
});

test.each([
  ["trash alt", "delete", true],
  ["blue", "delete", true],
  ["sync alt", "refresh", true],
  ["delete row", "close", false],
  ["reply", "undo", false],
  ["share", "redo", false],
])("a control that its markup calls %s answers to its picture %s: %p", (label, looksLike, answers) => {
  expect(lookingLike([{ label, looksLike }], looksLike, false).length > 0).toBe(answers);
});

test("pictures are looked at only where a name is missing, or where a lookup needs them", () => {
  const control = (label, naming) => ({ type: "button", label, naming, box: [0, 0, 30, 30] });
  const elements = [control("Save"), control("icon", "guess"), control("trash", "guess")];
  const looked = (namesIcons, query) => needingIconNames(elements, { namesIcons, query }).map(({ label }) => label);
  expect([looked("listed", ""), looked("sought", "delete")]).toEqual([["icon"], ["icon", "trash"]]);
  expect([looked(undefined, "delete"), looked("sought", "Save"), looked("sought", "Order 12")]).toEqual([[], [], []]);
});

test("a word that is taken for an icon is still searched for secrets, with the rest of its line", () => {
  const line = ["x7", "#@", "k2"].map((text, at) => ({ text, box: [20 * at, 0, 16, 16], confidence: 0.6 }));
  const reading = { icons: [], ...withoutMisread({ lines: [line] }, [{ box: line[1].box, confidence: 0.5 }]) };
  const read = (unsure) =>
    toElements(reading, { granularity: "word", boxThreshold: 1, unsure }).map(({ label }) => label);
  expect(read(false)).toEqual(["x7", "k2"]);
  expect(read(true).join(" ")).toContain("x7 #@ k2");
});

test("a box with a word in it is not named by its picture", () => {
  const icons = [{ box: [0, 0, 40, 40], confidence: 0.9, name: "close" }];
  const guessFor = (text) => {
    const lines = [[{ text, box: [5, 5, 30, 12], confidence: 0.9 }]];
    return toElements({ lines, icons }, { granularity: "line", boxThreshold: 0 })[0].looksLike;
  };
  expect(["X", "Delete"].map(guessFor)).toEqual(["close", undefined]);
});

test("a control is at rest only if its place and its picture both stay", () => {
  const control = { key: "dom 1", box: [0, 0, 30, 30], looksLike: "delete" };
  const changes = [{}, { box: [30, 0, 30, 30] }, { looksLike: "save" }, { key: "dom 2" }];
  expect(changes.map((change) => isUnmoved(control, [{ ...control, ...change }]))).toEqual([true, false, false, false]);
});

test("a guess that comes or goes is no change", () => {
  const before = [{ id: 1, type: "button", label: "icon" }];
  expect(compare(before, [{ ...before[0], label: "save", guessed: true }]).changed).toEqual([]);
});
