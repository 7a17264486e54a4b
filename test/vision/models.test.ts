// What surrounds the models, with stand-ins for the models themselves and for GPUs.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { type Box, type Frame, shareInside } from "../../src/base/geometry.ts";
import { Captioner } from "../../src/vision/icons/captioner.ts";
import { findBlobs } from "../../src/vision/image/blobs.ts";
import { toGray } from "../../src/vision/image/gray.ts";
import { detectIcons, iconBoxes } from "../../src/vision/models/detectors.ts";
import { chooseDevice } from "../../src/vision/models/device.ts";
import { IncrementalDetector } from "../../src/vision/models/incremental.ts";
import { explain } from "../../src/vision/models/onnx.ts";
import { decodeCtc } from "../../src/vision/models/recogniser.ts";
import { toElements } from "../../src/vision/reading.ts";
import { LINES, never } from "./frames.ts";

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 60 });
const blank = (width: number, height: number): Frame => ({ width, height, data: new Uint8Array(width * height * 4) });
/** YOLO's output for boxes of centre x, centre y, width, height and odds. */
const yolo = (...boxes: number[][]) => ({
  data: Float32Array.from([0, 1, 2, 3, 4].flatMap((row) => boxes.map((box) => box[row]))),
  dims: [1, 5, boxes.length],
});

test("CTC decoding recovers any text, doubled letters too", () => {
  const alphabet = ["", "a", "č", " "];
  holds(
    fc.property(fc.array(fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 }))), (letters) => {
      const steps = letters.flatMap(([letter, length]) => [...Array(length).fill(letter), 0]);
      const odds = Float32Array.from(steps.flatMap((best) => alphabet.map((_, index) => (index === best ? 0.7 : 0.1))));
      expect(decodeCtc(odds, alphabet).map(({ text }) => text)).toEqual(letters.map(([letter]) => alphabet[letter]));
    }),
  );
});

test("no two icon boxes overlap by more than 0.7, and the likeliest stays", () => {
  const side = fc.integer({ min: 4, max: 40 });
  const odds = fc.integer({ min: 1, max: 16 }).map((count) => count / 16);
  holds(
    fc.property(fc.array(fc.tuple(side, side, side, side, odds), { minLength: 1 }), (boxes) => {
      const kept = iconBoxes(yolo(...boxes));
      expect(kept[0].confidence).toBe(Math.max(...boxes.map((box) => box[4])));
      for (const a of kept) for (const b of kept) expect(a === b || shareInside(a.box, b.box) <= 0.7).toBe(true);
    }),
  );
});

test.each([
  [
    [1, 3, "height", "width"],
    [1, 3, 224, 512],
  ],
  [
    [1, 3, 640, 640],
    [1, 3, 640, 640],
  ],
])("a detector of shape %j gets %j, and its boxes return in frame pixels", async (shape, dims) => {
  const run = async (input) => {
    expect(input.dims).toEqual(dims);
    return yolo([50, 20, 10, 8, 0.5], [300, 100, 10, 10, 0.001], [505, 220, 4, 4, 0.5]);
  };
  expect(await detectIcons({ shape, run }, blank(1000, 400), 0.5)).toEqual([
    { box: [90, 32, 20, 16], confidence: 0.5 },
  ]);
});

test("text in a detected box labels it, and box_threshold drops boxes but no text", () => {
  const lines = [[{ text: "Save", box: [12, 12, 30, 10] as Box, confidence: 0.9 }]];
  const icons = [
    { box: [0, 0, 60, 30], confidence: 0.3 },
    { box: [100, 0, 20, 20], confidence: 0.8, caption: "a gear" },
    { box: [200, 0, 20, 20], confidence: 0.1 },
  ];
  const listed = (boxThreshold) =>
    toElements({ lines, icons }, { ...LINES, boxThreshold }).map(({ type, label }) => `${type} ${label}`);
  expect(listed(0.05)).toEqual(["icon Save", "icon a gear", "icon icon"]);
  expect(listed(0.5)).toEqual(["text Save", "icon a gear"]);
});

test("detecting only what changed finds what detecting everything does, in fewer pixels", async () => {
  const cells = fc.uniqueArray(fc.nat(199), { maxLength: 12 });
  const frameOf = (lit: number[]) => {
    const frame = blank(800, 400);
    for (const cell of lit) {
      const corner = (Math.floor(cell / 20) * 40 + 9) * 800 + (cell % 20) * 40 + 5;
      for (let row = 0; row < 3; row++) frame.data.fill(255, 4 * (corner + row * 800), 4 * (corner + row * 800 + 30));
    }
    return frame;
  };
  const boxes = (items) => items.map(({ box }) => box.join()).sort();
  await holds(
    fc.asyncProperty(cells, fc.nat(199), async (lit, toggled) => {
      let pixels = 0;
      const regional = new IncrementalDetector(async (part) => {
        pixels = part.width * part.height;
        return findBlobs(toGray(part));
      });
      const [before, after] = [lit, [...new Set(lit).symmetricDifference(new Set([toggled]))]].map(frameOf);
      await regional.find(before, toGray(before));
      expect(boxes(await regional.find(after, toGray(after)))).toEqual(boxes(findBlobs(toGray(after))));
      expect(pixels).toBeLessThan(800 * 100);
    }),
  );
});

test("captions are decoded greedily, kept by their pixels, and never started past the budget", async () => {
  const tokens = "<s> </s> What Ġdoes Ġthe Ġimage Ġdescribe ? A Ġge ar .".split(" ");
  const answer = ["A", "Ġge", "ar", ".", "</s>"].map((token) => tokens.indexOf(token));
  const floats = (...dims) => ({ data: new Float32Array(dims.reduce((a, b) => a * b)), dims });
  let pictures = 0;
  const captioner = new Captioner(
    {
      vision: { run: async () => ++pictures && floats(1, 5, 4) },
      embed: { run: async ({ dims }) => floats(...dims, 4) },
      encoder: { run: async ({ inputs_embeds }) => inputs_embeds },
      decoder: {
        async run({ inputs_embeds: { dims }, encoder_hidden_states, encoder_attention_mask }) {
          expect([encoder_hidden_states.dims, encoder_attention_mask.dims].join(" ")).toBe("1,13,4 1,13");
          const logits = floats(1, dims[1], tokens.length);
          logits.data[(dims[1] - 1) * tokens.length + answer[dims[1] - 2]] = 1;
          return logits;
        },
      },
    },
    Object.fromEntries(tokens.map((token, id) => [token, id])),
  );
  const iconAt = (x, width) => ({ box: [x, 0, width, 8], confidence: 1 });
  expect(await captioner.label(blank(64, 8), [iconAt(0, 8)], Number.POSITIVE_INFINITY, never)).toBeUndefined();
  const late = [iconAt(20, 8), iconAt(40, 9)];
  expect(await captioner.label(blank(64, 8), late, 0, never)).toContain("1 icons have no caption");
  expect([pictures, ...late.map(({ caption }) => caption)]).toEqual([1, "A gear", undefined]);
});

const card = { vendor: "nvidia", name: "Card", totalMb: 8000, freeMb: 2000 };
test.each([
  ["auto", false, { gpu: card, hasCuda: true, hasVulkan: true }, "cuda webgpu cpu", "through cuda"],
  ["auto", false, { gpu: card, hasVulkan: true }, "webgpu cpu", "through webgpu"],
  ["auto", false, { gpu: card }, "cpu", "Vulkan driver"],
  ["auto", true, { gpu: card, hasCuda: true }, "cpu", "2000 MB free"],
  ["cpu", false, { gpu: card, hasCuda: true }, "cpu", "set it to auto"],
  ["cuda", false, { gpu: card, hasVulkan: true }, "", "providers_cuda.so"],
  ["webgpu", false, {}, "", "no GPU"],
])("device %s, captions %p, with %j", (wanted, captions, hardware, devices, reason) => {
  const choice = chooseDevice(wanted, captions, hardware);
  expect([choice.devices.join(" "), choice.note]).toEqual([devices, expect.stringContaining(reason)]);
});

test("out of GPU memory is an error with a fix", () => {
  const { message, fix } = explain(new Error("CUDA failure 2: out of memory"), "model.onnx", "cuda");
  expect(`${message} ${fix}`).toMatch(/GPU is out of memory.*GLOVEBOX_VISION_DEVICE/);
});
