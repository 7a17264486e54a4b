import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { findBlobs } from "../../src/vision/image/blobs.ts";
import { padded } from "../../src/vision/image/gray.ts";
import font from "../../src/vision/text/fixed-font.json";
import { readTerminalText, unpackGlyphs } from "../../src/vision/text/terminal.ts";

const glyphs = new Map(unpackGlyphs(font.regular));

/** Reads one line. `paint` gives a cell's rows of pixels from its letter's. */
function readPainted(text, paint) {
  const cells = [...text].map((letter, at) => paint(glyphs.get(letter) ?? Array(13).fill(0), at));
  const width = 6 * cells.length;
  const pixel = (_, at) => (cells[Math.floor((at % width) / 6)][Math.floor(at / width)] & (32 >> (at % 6)) ? 0 : 255);
  const screen = padded({ width, height: 13, data: Uint8Array.from({ length: 13 * width }, pixel) }, 20, 20, 255);
  const { lines, rest } = readTerminalText(screen, findBlobs(screen));
  return { text: lines.flat().map((word) => word.text), rest };
}

test.each([
  ["a block", (rows) => rows.map((row) => row ^ 63)],
  ["a frame", (rows) => rows.map((row, at) => (at % 12 ? row | 33 : 63))],
])("a line is read whole under a cursor that is %s", (_, cursor) => {
  for (const line of ["a", "if", "second line"])
    expect(readPainted(line, (rows, at) => (at ? rows : cursor(rows)))).toEqual({ text: line.split(" "), rest: [] });
});

test("a letter that another font shares is left to the rest of its word", () => {
  expect(readPainted("Large", (rows, at) => (at ? rows.toReversed().with(0, 8) : rows)).text).toEqual([]);
});

test("any ASCII in xterm's font, in any two shades and at any place, is read exactly", () => {
  const line = fc.stringMatching(/^[ -~]{0,30}$/).map((text) => `$ ${text}`.padEnd(32));
  const [margin, shade] = [fc.nat(9), fc.nat(255)];
  fc.assert(
    fc.property(
      fc.array(line, { minLength: 1, maxLength: 4 }),
      margin,
      margin,
      shade,
      shade,
      (lines, x, y, ink, paper) => {
        fc.pre(Math.abs(ink - paper) > 30);
        const [width, height] = [6 * 32, 13 * lines.length];
        const data = Uint8Array.from({ length: width * height }, (_, at) => {
          const row = Math.floor(at / width);
          const bits = glyphs.get(lines[Math.floor(row / 13)].charAt((at % width) / 6))?.[row % 13] ?? 0;
          return bits & (32 >> (at % 6)) ? ink : paper;
        });
        const screen = padded({ width, height, data }, x + 1, y, paper);
        const words = readTerminalText(screen, findBlobs(screen)).lines.flat();
        const expected = lines.flatMap((text, row) =>
          [...text.matchAll(/\S+/g)].map((word) => `${word[0]} at ${x + 1 + 6 * word.index},${y + 13 * row}`),
        );
        expect(words.map(({ text, box }) => `${text} at ${box[0]},${box[1]}`).sort()).toEqual(expected.sort());
      },
    ),
    { seed: 7, numRuns: 200 },
  );
});
