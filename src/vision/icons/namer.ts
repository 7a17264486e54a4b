// Names icons with the small network that training/ makes.
import { type Box, crop, type Frame } from "../../base/geometry.ts";
import { Recent } from "../../base/recent.ts";
import { clipped, grown } from "../image/grid.ts";
import { pixelKey } from "../image/pixel-key.ts";
import type { Model } from "../models/onnx.ts";
import { GLYPH_BYTES, GLYPH_SIDE, type Glyph, glyphsIn } from "./glyph.ts";
import { GREYS, swatchColour } from "./swatch.ts";
import MEANINGS from "./trained/namer.json" with { type: "json" };

export interface Guess {
  name: string;
  confidence: number;
}

/** A part of the screen, with a pixel of margin around the icon or control in it. */
export interface Patch {
  box: Box;
  picture: Frame;
}

export function patchAround(frame: Frame, inner: Box): Patch {
  const box = clipped(grown(inner, 1), frame);
  return { box, picture: crop(frame, box) };
}

interface Seen {
  guess?: Guess;
  /** Its colour, where it is a patch of one. */
  swatch?: string;
}

/** The least at which under 2% of the tuning sets are named wrongly: see `bench/vision/icon-sets.ts`. */
export const LEAST_CONFIDENCE = 0.75;
/** More than this on one screen are a pattern, and would take a second. */
const MAX_ICONS = 1000;
const REMEMBERED_ICONS = 10_000;

/** Grey patches are also empty checkboxes, stop buttons and bullets, so they are swatches only in a palette. */
function isInPalette(box: Box, coloured: Box[]): boolean {
  const isAlike = (other: Box) =>
    Math.abs(other[2] - box[2]) <= 2 &&
    Math.abs(other[3] - box[3]) <= 2 &&
    Math.hypot(other[0] - box[0], other[1] - box[1]) <= 8 * box[2];
  return coloured.filter(isAlike).length >= 2;
}

export class IconNamer {
  private readonly known = new Recent<Seen>(REMEMBERED_ICONS);

  constructor(
    private readonly model: Model,
    private readonly leastConfidence = LEAST_CONFIDENCE,
  ) {}

  /** A name for each patch that shows an icon or a swatch, unless the network is unsure. It may be a whole button. */
  async name(patches: Patch[]): Promise<(Guess | undefined)[]> {
    const unknown = new Map<string, Glyph[]>();
    const found = new Map<string, Seen>();
    const keys = patches.slice(0, MAX_ICONS).map(({ picture }) => {
      const key = pixelKey(picture);
      if (found.has(key)) return key;
      const known = this.known.get(key);
      const glyphs = known ? [] : glyphsIn(picture, [1, 1, picture.width - 2, picture.height - 2]);
      const swatch = glyphs.map((glyph) => swatchColour(picture, glyph.box)).find(Boolean);
      found.set(key, known ?? { swatch });
      if (!known) unknown.set(key, glyphs);
      return key;
    });
    const guesses = await this.classify([...unknown.values()].flat());
    for (const [key, glyphs] of unknown) {
      const guess = glyphs.map((glyph) => guesses.get(glyph)).find(Boolean);
      found.set(key, this.known.set(key, { ...found.get(key), guess }));
    }
    const seen = patches.map(({ box }, at) => ({ box, ...found.get(keys[at] ?? "") }));
    const coloured = seen.filter(({ swatch }) => swatch && !GREYS.includes(swatch)).map(({ box }) => box);
    return seen.map(({ box, swatch, guess }) => {
      if (!swatch || (GREYS.includes(swatch) && !isInPalette(box, coloured))) return guess;
      // A heart or a folder is also of one colour in its middle.
      return guess && guess.name !== "stop" ? guess : { name: `${swatch} swatch`, confidence: 1 };
    });
  }

  private async classify(glyphs: Glyph[]): Promise<Map<Glyph, Guess>> {
    const guesses = new Map<Glyph, Guess>();
    if (glyphs.length === 0) return guesses;
    const data = new Float32Array(glyphs.length * GLYPH_BYTES);
    for (const [at, { planes }] of glyphs.entries()) data.set(planes, at * GLYPH_BYTES);
    const output = await this.model.run({ data, dims: [glyphs.length, 2, GLYPH_SIDE, GLYPH_SIDE] });
    // The first of an icon's chances is that it means nothing in the vocabulary.
    const count = MEANINGS.length + 1;
    for (const [at, glyph] of glyphs.entries()) {
      const chances = output.data.subarray(at * count + 1, (at + 1) * count);
      const confidence = Math.max(...chances);
      const name = MEANINGS[chances.indexOf(confidence)];
      if (name && confidence >= this.leastConfidence) guesses.set(glyph, { name, confidence });
    }
    return guesses;
  }
}
