import sharp from "sharp";
import type { Frame } from "../../src/base/geometry.ts";
import { loadSettings } from "../../src/base/settings/settings.ts";

export const never = new AbortController().signal;
export const LINES = { granularity: "line", boxThreshold: 0.05 } as const;

/** Settings that owe nothing to the machine's own. */
export const settingsOf = (env: Record<string, string>) =>
  loadSettings({}, { GLOVEBOX_HOME: "/nonexistent", GLOVEBOX_MODELS: "/nonexistent", ...env });

export async function decode(picture: Uint8Array): Promise<Frame> {
  const { data, info } = await sharp(picture).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  for (let at = 0; at < data.length; at += 4) [data[at], data[at + 2]] = [data[at + 2], data[at]];
  return { width: info.width, height: info.height, data };
}

export const drawn = (width: number, height: number, ...shapes: string[]): Promise<Frame> =>
  decode(
    Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="DejaVu Sans">
      ${rectangle(0, 0, width, height, "#fff")}${shapes.join("")}</svg>`),
  );

export const rectangle = (x: number, y: number, width: number, height: number, fill: string, more = "") =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}" ${more}/>`;

/** `y` is the baseline. */
export const text = (x: number, y: number, words: string, size = 14, more = "") =>
  `<text x="${x}" y="${y}" font-size="${size}" ${more}>${words}</text>`;

export const labelsOf = ({ elements }): string[] =>
  elements.filter(({ type }) => type === "text").map(({ label }) => label);
