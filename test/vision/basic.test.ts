import { afterAll, expect, test } from "bun:test";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { builtInLanguageFile } from "../../src/base/assets.ts";
import { type Box, center, contains, shareInside } from "../../src/base/geometry.ts";
import { BasicEngine } from "../../src/vision/engines/basic.ts";
import { findBlobs } from "../../src/vision/image/blobs.ts";
import { PixelReader } from "../../src/vision/read.ts";
import { chooseMode } from "../../src/vision/status.ts";
import { drawn, LINES, labelsOf, never, rectangle, settingsOf, text } from "./frames.ts";

const HERE = { GLOVEBOX_VISION: "basic", GLOVEBOX_VISION_SERVICE: "0" };
const reader = new PixelReader(settingsOf(HERE));
afterAll(() => reader.close());

const toolbar = await drawn(
  640,
  260,
  ...["File", "Edit", "Window"].map((name, index) => text(10 + 44 * index, 20, name)),
  rectangle(10, 40, 120, 32, "#0a58ca", 'rx="5"'),
  text(24, 61, "Save changes", 14, 'fill="#fff"'),
  ...[0, 5, 10].map((down) => rectangle(200, 48 + down, 16, 2, "#333")),
  '<circle cx="260" cy="55" r="8" fill="none" stroke="#333" stroke-width="2"/>',
  text(10, 110, "Nadja Kovačič"),
  text(10, 150, "Pale hint", 14, 'fill="#aaa"'),
  text(10, 220, "New Game", 42, 'font-weight="bold"'),
  rectangle(400, 90, 200, 60, "none", 'stroke="#888"'),
  text(410, 125, "Total 1280"),
);

test("text is read in any colour and size, a menu bar as its items", async () => {
  const read = await reader.read(toolbar, LINES, never);
  expect(labelsOf(read).sort()).toEqual(
    ["File", "Edit", "Window", "Save changes", "Nadja Kovačič", "Pale hint", "New Game", "Total 1280"].sort(),
  );
  expect(read).toMatchObject({ via: "in-process", warnings: [] });
  const save = read.elements.find(({ label }) => label === "Save changes");
  expect(shareInside(save.box, [10, 40, 120, 32])).toBe(1);
  expect(save.confidence).toBeGreaterThan(0.8);
});

test("a monospaced line stays whole, and ends at two spaces", async () => {
  const mono = 'font-family="DejaVu Sans Mono" xml:space="preserve"';
  const frame = await drawn(
    640,
    60,
    text(10, 30, "Redistribution and use in source and binary forms  are free", 15, mono),
  );
  expect(labelsOf(await reader.read(frame, LINES, never))).toEqual([
    "Redistribution and use in source and binary forms",
    "are free",
  ]);
});

test("icons are listed as icons, not as letters, up to a threshold of a half", async () => {
  const icons = async (boxThreshold) =>
    (await reader.read(toolbar, { ...LINES, boxThreshold }, never)).elements.filter(({ type }) => type === "icon");
  expect((await icons(0.05)).map(({ box }) => center(box).join()).sort()).toEqual(["208,54", "260,55"]);
  expect(await icons(0.6)).toEqual([]);
});

test("words have boxes of their own", async () => {
  const { elements } = await reader.read(toolbar, { ...LINES, granularity: "word" }, never);
  const [save, changes] = ["Save", "changes"].map((word) => elements.find(({ label }) => label === word).box);
  expect(contains(save, [40, 56]) && contains(changes, [90, 56])).toBe(true);
  expect(save[0] + save[2]).toBeLessThanOrEqual(changes[0]);
});

test("areas limit the work, overlap without doubling, and cost nothing while unchanged", async () => {
  const areas: Box[] = [
    [390, 80, 400, 100],
    [380, 100, 200, 40],
    [-20, 90, 200, 30],
    [900, 900, 5, 5],
  ];
  const first = await reader.read(toolbar, { ...LINES, areas }, never);
  expect(labelsOf(first).sort()).toEqual(["Nadja Kovačič", "Total 1280"]);
  expect(contains(first.elements.find(({ label }) => label === "Total 1280").box, [440, 120])).toBe(true);
  const elsewhere = { ...toolbar, data: Uint8Array.from(toolbar.data).fill(0, 0, 640 * 4 * 30) };
  expect(await reader.read(elsewhere, { ...LINES, areas }, never)).toMatchObject({
    elements: first.elements,
    parse_ms: 0,
  });
});

test("with no time left, a line that has only moved is still known, and the rest is flagged", async () => {
  const engine = await BasicEngine.load([{ code: "eng" }], 2);
  await engine.read(await drawn(300, 100, text(10, 30, "Known line")), Number.POSITIVE_INFINITY, never);
  const late = await engine.read(
    await drawn(300, 100, text(10, 20, "Fresh words"), text(33, 77, "Known line")),
    0,
    never,
  );
  expect(late.lines.map((words) => words.map((word) => word.text).join(" "))).toEqual(["Known line"]);
  expect(late.unfinished).toContain("Parse again");
  await engine.close();
});

test("any pixels give boxes inside the frame", async () => {
  const side = fc.integer({ min: 1, max: 70 });
  const patch = fc.tuple(side, side, side, side, fc.constantFrom("#000", "#777", "#fff"));
  await fc.assert(
    fc.asyncProperty(side, side, fc.array(patch, { maxLength: 30 }), async (width, height, patches) => {
      const frame = await drawn(
        width,
        height,
        ...patches.map(([x, y, w, h, fill]) => rectangle(x - 9, y - 9, w / 4, h / 4, fill)),
      );
      const { elements } = await reader.read(frame, LINES, never);
      expect(elements.filter(({ box }) => shareInside(box, [0, 0, width, height]) !== 1)).toEqual([]);
    }),
    { seed: 7, numRuns: 80 },
  );
});

test("a dithered background leaves no marks to group", () => {
  const data = Uint8Array.from({ length: 256 * 256 }, (_, at) => ((at % 256) % 3 || (at >> 8) % 3 ? 255 : 0));
  expect(findBlobs({ width: 256, height: 256, data })).toEqual([]);
});

test("a cancelled read stops, and the next one works", async () => {
  const frame = await drawn(300, 60, text(10, 30, "After the cancel"));
  const cancel = new AbortController();
  const cancelled = reader.read(frame, LINES, cancel.signal);
  cancel.abort(new Error("enough"));
  await expect(cancelled).rejects.toThrow("enough");
  expect(labelsOf(await reader.read(frame, LINES, never))).toEqual(["After the cancel"]);
});

test("a frame past the limit is refused", async () => {
  const huge = { width: 9000, height: 9000, data: new Uint8Array() };
  await expect(reader.read(huge, LINES, never)).rejects.toMatchObject({ code: "usage" });
});

test("a missing language is named: basic fails with the fix, and auto falls back", async () => {
  const missing = { ...HERE, GLOVEBOX_TESS_LANG: "eng+xx_yy" };
  await expect(new PixelReader(settingsOf(missing)).read(toolbar, LINES, never)).rejects.toMatchObject({
    message: expect.stringContaining("xx_yy"),
    fix: expect.stringContaining("tesseract-ocr-xx-yy"),
  });
  const auto = chooseMode(settingsOf({ ...missing, GLOVEBOX_VISION: "auto" }));
  expect(auto).toMatchObject({ effective: "none", ready: true, fallback: true });
});

test("TESSDATA_PREFIX adds languages, and a corrupt one is named", async () => {
  const folder = mkdtempSync("/tmp/glovebox-test-");
  copyFileSync(builtInLanguageFile("slv"), join(folder, "own.traineddata"));
  writeFileSync(join(folder, "bad.traineddata"), "not a model");
  const hollow = Buffer.alloc(400);
  hollow.writeInt32LE(24, 0);
  hollow.fill(0xff, 4, 196).writeBigInt64LE(196n, 4 + 8 * 17);
  writeFileSync(join(folder, "hollow.traineddata"), hollow);
  process.env.TESSDATA_PREFIX = folder;
  const readerOf = (GLOVEBOX_TESS_LANG) => new PixelReader(settingsOf({ ...HERE, GLOVEBOX_TESS_LANG }));
  const [own, bad, mixed] = ["own+eng", "hollow", "eng+bad"].map(readerOf);
  try {
    expect(labelsOf(await own.read(toolbar, LINES, never))).toContain("Nadja Kovačič");
    await expect(bad.read(toolbar, LINES, never)).rejects.toThrow("hollow.traineddata");
    await expect(mixed.read(toolbar, LINES, never)).rejects.toThrow("bad.traineddata");
  } finally {
    delete process.env.TESSDATA_PREFIX;
    await Promise.all([own.close(), bad.close(), mixed.close()]);
    rmSync(folder, { recursive: true });
  }
});
