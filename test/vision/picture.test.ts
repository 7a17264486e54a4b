import { expect, test } from "bun:test";
import sharp from "sharp";
import { type Box, crop } from "../../src/base/geometry.ts";
import { toGray } from "../../src/vision/image/gray.ts";
import { drawNumbered, encodePicture } from "../../src/vision/picture.ts";
import { cropLine } from "../../src/vision/text/line-image.ts";
import { Tesseract } from "../../src/vision/text/tesseract.ts";
import { decode, drawn, rectangle, text } from "./frames.ts";

test("a PNG holds the frame's colours exactly, whatever the unused byte is", async () => {
  const frame = { width: 2, height: 1, data: Uint8Array.of(1, 2, 250, 0, 200, 100, 0, 77) };
  const png = await encodePicture(frame, { size: [2, 1], format: "png", quality: 80 });
  expect([...(await sharp(png).raw().toBuffer())]).toEqual([250, 2, 1, 0, 100, 200]);
});

test.each([
  ["png", [30, 7]],
  ["jpeg", [400, 200]],
] as const)("a %s is resized to %j", async (format, size) => {
  const frame = await drawn(100, 50, rectangle(0, 0, 100, 50, "#c02040"));
  const picture = await encodePicture(frame, { size: [...size], format, quality: 90 });
  expect(await sharp(picture).metadata()).toMatchObject({ format, width: size[0], height: size[1] });
  const { data } = await decode(picture);
  for (const [channel, value] of [0x40, 0x20, 0xc0].entries()) expect(Math.abs(data[channel] - value)).toBeLessThan(4);
});

test("OCR reads every digit of the numbers", async () => {
  const tesseract = await Tesseract.load([{ code: "eng" }], 2);
  for (const id of [1234, 5678, 9012]) {
    const numbered = await drawNumbered(await drawn(200, 80), [{ id, box: [100, 20, 60, 30], interactive: id > 5000 }]);
    const words = await tesseract.read(cropLine(toGray(numbered), [69, 19, 28, 11]));
    expect(words.map((word) => word.text)).toEqual([String(id)]);
  }
  await tesseract.close();
});

test("a number avoids the text around its box, and the frame is left as it was", async () => {
  const frame = await drawn(300, 80, text(20, 44, "Left of it"), text(84, 44, "Target"), text(84, 26, "Above it"));
  const before = Uint8Array.from(frame.data);
  const numbered = await drawNumbered(frame, [{ id: 123, box: [84, 33, 46, 15], interactive: true }]);
  expect(Uint8Array.from(frame.data)).toEqual(before);
  expect(numbered.data).not.toEqual(before);
  for (const box of ["0 30 80 18", "84 33 46 15", "84 12 60 16"].map((sides) => sides.split(" ").map(Number) as Box)) {
    expect(crop(numbered, box).data).toEqual(crop(frame, box).data);
  }
});

test.each([-50, 0, 2.5, 500])("a box with sides of %d draws without error", async (side) => {
  const numbered = await drawNumbered(await drawn(8, 8), [{ id: 12, box: [-1, 3, side, side], interactive: false }]);
  expect([numbered.width, numbered.height, numbered.data.length]).toEqual([8, 8, 256]);
});
