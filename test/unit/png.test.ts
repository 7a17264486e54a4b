import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { inflateSync } from "node:zlib";
import * as fc from "fast-check";
import sharp from "sharp";
import { crop, scaled, union } from "../../src/base/geometry.ts";
import { packRuns } from "../../src/protocol/runs.ts";
import { Framebuffer } from "../../src/supervisor/screen/framebuffer.ts";
import { PngEncoder } from "../../src/supervisor/screen/png.ts";

async function expectDecodesTo(png, { width, height, data }) {
  // libpng may forgive a wrong Adler-32; zlib does not.
  expect(inflateSync(png.subarray(41, -16)).length).toBe((width * 3 + 1) * height);
  const decoded = await sharp(png, { failOn: "warning" }).raw().toBuffer({ resolveWithObject: true });
  expect(decoded.info).toMatchObject({ width, height, channels: 3 });
  const rgb = Buffer.alloc(width * height * 3).map((_, at) => data[Math.floor(at / 3) * 4 + 2 - (at % 3)]);
  expect(decoded.data.equals(rgb)).toBe(true);
}

const size = fc.tuple(
  fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constantFrom(256, 257, 600)),
  fc.integer({ min: 1, max: 110 }),
);
const stroke = fc.record({
  at: fc.tuple(fc.nat(), fc.nat(), fc.nat(), fc.nat()),
  ink: fc.uint8Array({ minLength: 1 }),
});
const step = fc.record({ resize: fc.option(size, { freq: 2 }), strokes: fc.array(stroke, { maxLength: 3 }) });

test("after any drawing and resizing, the PNG of the shadow decodes to the screen", () =>
  fc.assert(
    fc.asyncProperty(size, fc.array(step, { minLength: 1, maxLength: 6 }), async (first, steps) => {
      const blank = ([width, height]) => ({ width, height, data: Buffer.alloc(width * height * 4) });
      let [screen, drawn] = [blank(first), []];
      const shadow = new Framebuffer(async (all) => {
        const boxes = all ? [[0, 0, screen.width, screen.height]] : drawn.length ? [drawn.reduce(union)] : [];
        drawn = [];
        return { ...screen, boxes, bytes: Buffer.concat(boxes.map((box) => packRuns(crop(screen, box).data, box[2]))) };
      });
      const encoder = new PngEncoder();
      for (const { resize, strokes } of steps) {
        if (resize) [screen, drawn] = [blank(resize), [[0, 0, ...resize]]];
        for (const { at, ink } of strokes) {
          const [x, y] = [at[0] % screen.width, at[1] % screen.height];
          const box = [x, y, 1 + (at[2] % (screen.width - x)), 1 + (at[3] % (screen.height - y))];
          for (let row = y; row < y + box[3]; row++) {
            screen.data.fill(ink, (row * screen.width + x) * 4, (row * screen.width + x + box[2]) * 4);
          }
          drawn.push(box);
        }
        await expectDecodesTo(encoder.encode(await shadow.refresh(), shadow.rowVersions), screen);
      }
    }),
    { seed: 7, numRuns: 100 },
  ));

/** A channel's exact mean over the area of the screen that a pixel of the picture covers. */
function meanAt(screen, picture, x, y, channel) {
  const share = (side, at, source) => {
    const step = screen[side] / picture[side];
    return Math.max(0, Math.min((at + 1) * step, source + 1) - Math.max(at * step, source)) / step;
  };
  let sum = 0;
  for (let row = 0; row < screen.height; row++) {
    const tall = share("height", y, row);
    for (let column = 0; tall && column < screen.width; column++)
      sum += tall * share("width", x, column) * screen.data[(row * screen.width + column) * 4 + 2 - channel];
  }
  return sum;
}

test("a shrunk PNG holds the mean of each area, also when only its changed strips are encoded again", () =>
  fc.assert(
    fc.asyncProperty(
      fc.tuple(fc.integer({ min: 1, max: 24 }), fc.integer({ min: 1, max: 300 })),
      fc.integer({ min: 240, max: 999 }),
      fc.array(fc.tuple(fc.nat(), fc.nat(), fc.uint8Array({ minLength: 1 })), { minLength: 1, maxLength: 4 }),
      async ([width, height], thousandths, strokes) => {
        const screen = { width, height, data: Buffer.alloc(width * height * 4, 255) };
        const size = scaled(screen, thousandths / 1000, 1999);
        const [encoder, versions] = [new PngEncoder(), new Uint32Array(height)];
        let png = encoder.encode(screen, versions, size);
        for (const [index, [top, rows, ink]] of strokes.entries()) {
          const [from, to] = [top % height, Math.min(height, (top % height) + 1 + (rows % 70))];
          screen.data.fill(ink, from * width * 4, to * width * 4);
          versions.fill(index + 1, from, to);
          encoder.update(screen, versions, size, from);
          png = encoder.encode(screen, versions, size);
        }
        expect(png.equals(new PngEncoder().encode(screen, versions, size))).toBe(true);
        const { data, info } = await sharp(png, { failOn: "warning" }).raw().toBuffer({ resolveWithObject: true });
        expect(info).toMatchObject({ width: size.width, height: size.height, channels: 3 });
        const errors = Array.from(data, (value, at) => {
          const pixel = Math.floor(at / 3);
          return Math.abs(value - meanAt(screen, size, pixel % size.width, Math.floor(pixel / size.width), at % 3));
        });
        // The weights are whole 256ths.
        expect(Math.max(...errors)).toBeLessThan(4);
      },
    ),
    { seed: 7, numRuns: 40 },
  ));

test("noise as wide as the largest display keeps its checksum", async () => {
  const frame = { width: 8192, height: 40, data: new Uint8Array(randomBytes(8192 * 40 * 4)) };
  await expectDecodesTo(new PngEncoder().encode(frame, new Uint32Array(40)), frame);
});

test("pixels that do not fit the screen are refused", async () => {
  for (const damage of [
    { width: 2, height: 2, boxes: [[1, 1, 2, 1]], bytes: Buffer.alloc(8) },
    { width: 2, height: 2, boxes: [[0, 0, 2, 2]], bytes: Buffer.alloc(8) },
    { width: 2, height: 1, boxes: [[0, 0, 2, 1]], bytes: Buffer.from([0, 0, 0, 2]) },
    { width: 1e6, height: 1e6, boxes: [] },
  ]) {
    await expect(new Framebuffer(async () => damage).refresh()).rejects.toThrow(/fit|larger/);
  }
});
