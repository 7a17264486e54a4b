// Scores the names given to icons, and draws the mistakes.
import { join } from "node:path";
import sharp from "sharp";
import { type Box, crop, type Frame } from "../../src/base/geometry.ts";
import { clipped } from "../../src/vision/image/grid.ts";
import { NO_NAME, type Truth } from "../../training/names.ts";
import { TOOLS } from "./screens.ts";

export interface Named extends Truth {
  /** What its set or app calls it. */
  title: string;
  frame: Frame;
  box: Box;
  name?: string;
  confidence?: number;
}

const CELL = { width: 130, height: 84, columns: 12, most: 156 };

export const percent = (part: number, whole: number) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "");
const isKnown = ({ meaning }: Named) => meaning !== NO_NAME;
/** `folder` for `folder-lock` is counted apart: it is neither right nor false. */
const isPartly = ({ name = "", parts }: Named) => parts.includes(name);
export const isWrong = (icon: Named) => icon.name !== undefined && icon.name !== icon.meaning && !isPartly(icon);
export const isMissed = (icon: Named) => isKnown(icon) && icon.name === undefined;

export const SCORE_HEAD = ["Icons", "In the vocabulary", "Of those, right", "Of all, wrong", "Of all, named by a part"];

export function scoreRow(icons: Named[]): unknown[] {
  const known = icons.filter(isKnown);
  const right = known.filter(({ name, meaning }) => name === meaning);
  const shares = [isWrong, isPartly].map((test) => percent(icons.filter(test).length, icons.length));
  return [icons.length, known.length, percent(right.length, known.length), ...shares];
}

/** Red, green, blue and alpha become an X server's order, and back. */
function swapped(data: Uint8Array): Uint8Array {
  for (let at = 0; at < data.length; at += 4) [data[at], data[at + 2], data[at + 3]] = [data[at + 2], data[at], 255];
  return data;
}

export async function frameOf(picture: ReturnType<typeof sharp>): Promise<Frame> {
  const { data, info } = await picture.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data: swapped(data) };
}

/** Saves an even sample of these icons as one picture, each with its title, its meaning and the name that it got. */
export async function drawIcons(file: string, all: Named[]): Promise<string> {
  const icons = all.filter((_, at) => at % Math.ceil(all.length / CELL.most) === 0);
  const [width, height] = [CELL.width * CELL.columns, CELL.height * (Math.ceil(icons.length / CELL.columns) || 1)];
  const placeOf = (at: number) => ({
    left: (at % CELL.columns) * CELL.width,
    top: Math.floor(at / CELL.columns) * CELL.height,
  });
  const captions = icons.flatMap(({ title, meaning, name = "", confidence }, at) => {
    const { left, top } = placeOf(at);
    return [title, meaning, `${name} ${confidence?.toFixed(2) ?? ""}`].map((line, row) => {
      const text = line.slice(0, 24).replace(/[&<>]/g, "");
      return `<text x="${left}" y="${top + 56 + 12 * row}" fill="${["black", "green", "red"][row]}">${text}</text>`;
    });
  });
  const svg = `<svg width="${width}" height="${height}" font-size="11" font-family="Liberation Sans">${captions.join("")}</svg>`;
  const pictures = icons.map(({ frame, box: [x, y, across, down] }, at) => {
    const { data, ...size } = crop(frame, clipped([x, y, Math.min(across, 60), Math.min(down, 46)], frame));
    return { input: Buffer.from(swapped(data)), raw: { ...size, channels: 4 as const }, ...placeOf(at) };
  });
  const path = join(TOOLS, `${file}.png`);
  await sharp({ create: { width, height, channels: 3, background: "#dde" } })
    .composite([{ input: Buffer.from(svg) }, ...pictures])
    .toFile(path);
  return path;
}
