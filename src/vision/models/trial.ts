import { Failure, quote } from "../../base/errors.ts";
import type { Frame } from "../../base/geometry.ts";
import { LocalEngine } from "../engines/local.ts";
import type { LocalSetup } from "../engines/setup.ts";
import { padded, resized } from "../image/gray.ts";
import font from "../text/fixed-font.json" with { type: "json" };
import { unpackGlyphs } from "../text/terminal.ts";

const SAMPLE = "Start 2457";
const TRIAL_MS = 120_000;

/** Enlarged, so that the models must read it: at its own size the font is matched without them. */
function sampleFrame(): Frame {
  const glyphs = new Map(unpackGlyphs(font.regular));
  const width = 6 * SAMPLE.length;
  const small = Uint8Array.from({ length: 13 * width }, (_, at) => {
    const row = glyphs.get(SAMPLE.charAt((at % width) / 6))?.[Math.floor(at / width)] ?? 0;
    return row & (32 >> (at % 6)) ? 0 : 255;
  });
  const image = padded(resized({ width, height: 13, data: small }, 2 * width, 26), 32, 32, 255);
  return { ...image, data: Uint8Array.from({ length: 4 * image.data.length }, (_, at) => image.data[at >> 2] ?? 0) };
}

/** Runs every model once, and throws unless they read a sample. Returns the device that they ran on. */
export async function tryModels(setup: LocalSetup): Promise<string> {
  const engine = await LocalEngine.load(setup);
  try {
    const { lines } = await engine.read(sampleFrame(), Number.POSITIVE_INFINITY, AbortSignal.timeout(TRIAL_MS));
    const read = lines.flatMap((words) => words.map(({ text }) => text)).join(" ");
    if (read.replaceAll(" ", "") === SAMPLE.replaceAll(" ", "")) return engine.device;
    const cause = `the models in ${setup.folder} read "${SAMPLE}" as ${quote(read)}`;
    throw new Failure("backend", cause, "Empty that folder and install again, or run `glovebox install basic`.");
  } finally {
    await engine.close();
  }
}
