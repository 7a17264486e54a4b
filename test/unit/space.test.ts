import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import sharp from "sharp";
import { pictureOf, Space } from "../../src/api/computer/space.ts";
import { shareInside } from "../../src/base/geometry.ts";

const screen = fc.record({ width: fc.integer({ min: 1, max: 8192 }), height: fc.integer({ min: 1, max: 4320 }) });

test("each coordinate lies on the screen, and comes back as itself", () => {
  fc.assert(
    fc.property(screen, fc.nat(), fc.nat(), (screen, across, down) => {
      const space = new Space(screen);
      const { width, height } = space.size;
      expect(Math.max(width, height)).toBe(Math.min(1280, Math.max(screen.width, screen.height)));
      const [x, y] = [across % width, down % height];
      expect(space.fromScreen(space.toScreen([x, y]))).toEqual([x, y]);
      expect(shareInside(space.boxOnScreen([x, y, width, height]), [0, 0, screen.width, screen.height])).toBe(1);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("a picture of noise keeps its size within the limit on bytes", async () => {
  const size = { width: 1280, height: 1280 };
  const { bytes } = await pictureOf({ ...size, data: randomBytes(1280 * 1280 * 4) }, size);
  expect(await sharp(bytes).metadata()).toMatchObject(size);
  expect(bytes.length).toBeLessThan(700_000);
});
