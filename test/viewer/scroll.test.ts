import { expect, test } from "bun:test";
import * as fc from "fast-check";
import sharp from "sharp";
import { findScroll } from "../../src/supervisor/screen/scroll.ts";
import { thumbnailOf } from "../../src/supervisor/screen/thumbnail.ts";

function frameOf(width, height, colourAt) {
  const words = Int32Array.from({ length: width * height }, (_, at) => colourAt(at % width, Math.floor(at / width)));
  return { width, height, words, data: new Uint8Array(words.buffer) };
}

/** Lines of noise, with blank space between them. */
const text = (x, y) =>
  ((y % 12) + 12) % 12 < 4 ? 0xffffff : Math.imul(x * 7919 + y * 104_729 + x * y, 0x9e3779b1) >>> 8;
const isIn = ([left, top, width, height], x, y) => x >= left && y >= top && x < left + width && y < top + height;
const areaOf = (boxes) => boxes.reduce((sum, box) => sum + box[2] * box[3], 0);

test("a scroll and its patches give the new picture exactly, whatever stays in place or changes besides", () => {
  const box = fc.tuple(fc.nat(200), fc.nat(200), fc.nat(90), fc.nat(40));
  const scene = fc.record({
    width: fc.integer({ min: 180, max: 260 }),
    height: fc.integer({ min: 220, max: 300 }),
    by: fc.integer({ min: -70, max: 70 }).filter(Boolean),
    margin: fc.nat(30),
    fixed: fc.array(box, { maxLength: 2 }),
    specks: fc.array(fc.tuple(fc.nat(260), fc.nat(300), fc.nat(3), fc.nat(3)), { maxLength: 60, size: "max" }),
  });
  const property = fc.property(scene, ({ width, height, by, margin, fixed, specks }) => {
    const changed = [margin, margin, width - margin, height - margin];
    const stays = (x, y) => !isIn(changed, x, y) || fixed.some((one) => isIn(one, x, y));
    const old = frameOf(width, height, text);
    const now = frameOf(width, height, (x, y) => (stays(x, y) ? text(x, y) : text(x, y - by)));
    for (const [left, top, across, down] of specks)
      for (let at = 0; at < across * down; at++) {
        const [x, y] = [left + (at % across), top + Math.floor(at / across)];
        if (isIn(changed, x, y)) now.words[y * width + x] = 1;
      }
    const { scrolled, rest } = findScroll(old, now, changed);
    expect(scrolled.by).toBe(by);
    const shown = old.words.slice();
    const copy = (boxes, from, shift) => {
      for (const [x, top, across, down] of boxes)
        for (let at = top * width + x; at < (top + down) * width; at += width)
          shown.set(from.subarray(at - shift * width, at - shift * width + across), at);
    };
    copy(scrolled.boxes, old.words, by);
    copy(rest, now.words, 0);
    expect(Buffer.from(shown.buffer).equals(now.data)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a plain scroll sends little more than its new rows, and another picture is no scroll", () => {
  const [old, whole] = [frameOf(640, 480, text), [0, 0, 640, 480]];
  const { rest } = findScroll(
    old,
    frameOf(640, 480, (x, y) => text(x, y + 50)),
    whole,
  );
  expect(areaOf(rest)).toBeLessThanOrEqual(640 * 64);
  expect(
    findScroll(
      old,
      frameOf(640, 480, (x, y) => text(x + 999, y)),
      whole,
    ),
  ).toBeUndefined();
});

test.each([
  [1440, 900, 360, 225],
  [300, 200, 300, 200],
  [2001, 3, 667, 1],
])("a thumbnail of %ix%i has its colours in their places", async (width, height, ...size) => {
  const png = thumbnailOf(frameOf(width, height, (x) => (x < width / 2 ? 0xff0000 : 0x00ffff)));
  const { data, info } = await sharp(png).raw().toBuffer({ resolveWithObject: true });
  expect([info.width, info.height, ...data.subarray(0, 3), ...data.subarray(-3)]).toEqual([
    ...size,
    255,
    0,
    0,
    0,
    255,
    255,
  ]);
});
