// What a video has drawn over the screen, as small pictures with an alpha channel.
import sharp from "sharp";
import type { Point } from "../../base/geometry.ts";
import { HIDDEN_MARKS } from "../../base/text.ts";
import type { Size } from "../../protocol/desktop.ts";
import type { RgbFrame } from "./encoder.ts";

/** Four bytes for each pixel. */
export interface Sprite extends Size {
  data: Uint8Array;
}

const PADDING = 6;

async function spriteOf(image: ReturnType<typeof sharp>): Promise<Sprite> {
  const { data, info } = await image.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

const svg = (side: number, shape: string) =>
  spriteOf(
    sharp(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}">${shape}</svg>`)),
  );

/** Its tip is at its top left corner. */
export const arrow = (): Promise<Sprite> =>
  svg(26, '<path d="M1 1v20l5-5 4 9 4-2-4-8h7z" fill="#000" stroke="#fff" stroke-width="1.5"/>');

export const ring = (): Promise<Sprite> =>
  svg(44, '<circle cx="22" cy="22" r="18" fill="#ff2d55" fill-opacity=".25" stroke="#ff2d55" stroke-width="4"/>');

/** One line of white text on a box of a colour. */
export async function caption(words: string, background: string): Promise<Sprite> {
  const escaped = words.replace(HIDDEN_MARKS, " ").replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const text = { text: `<span foreground="white">${escaped.toWellFormed()}</span>`, font: "sans 15", rgba: true };
  const padding = { top: PADDING, bottom: PADDING, left: PADDING, right: PADDING, background };
  return spriteOf(sharp({ text }).flatten({ background }).extend(padding));
}

/** Blends a sprite into a frame, as far as it lies on it. */
export function draw(frame: RgbFrame, { data, width, height }: Sprite, [left, top]: Point): void {
  for (let y = Math.max(0, top); y < Math.min(frame.height, top + height); y++) {
    for (let x = Math.max(0, left); x < Math.min(frame.width, left + width); x++) {
      const [from, to] = [((y - top) * width + x - left) * 4, (y * frame.width + x) * 3];
      const alpha = (data[from + 3] ?? 0) / 255;
      for (let channel = 0; channel < 3; channel++)
        frame.data[to + channel] = (data[from + channel] ?? 0) * alpha + (frame.data[to + channel] ?? 0) * (1 - alpha);
    }
  }
}
