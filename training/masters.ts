// Renders each picture once, large. Samples are then drawn from these masters, which is far cheaper than SVG.
import { hash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import sharp from "sharp";
import type { Random } from "./random.ts";
import { type SetIcon, WORK } from "./sets.ts";

/** Icons on grids of 12, 16 and 24 stay sharp when this is scaled down. */
const SIDE = 48;
const COLUMNS = 8;
export const NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"';
const FONTS = ["DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "Liberation Sans", "Liberation Serif"];
const CHARACTERS = [..."abcdefghijklmnopqrstuvwyzABCDEFGHIJKLMNOPQRSTUVWYZ0123456789&*()[]/=~:;"];

/** A square picture in red, green, blue and alpha. */
export interface Master {
  side: number;
  data: Uint8Array;
}

type Drawing = NonNullable<SetIcon["svg"]>;

sharp.concurrency(1);
sharp.cache(false);

async function renderSheet(drawings: Drawing[]): Promise<Master[]> {
  const cells = drawings.map(({ viewBox, body }, at) => {
    const place = `x="${(at % COLUMNS) * SIDE}" y="${Math.floor(at / COLUMNS) * SIDE}"`;
    return `<svg ${place} width="${SIDE}" height="${SIDE}" viewBox="${viewBox}">${body}</svg>`;
  });
  const width = COLUMNS * SIDE;
  const svg = `<svg ${NAMESPACES} width="${width}" height="${width}">${cells.join("")}</svg>`;
  const sheet = await sharp(Buffer.from(svg), { unlimited: true }).raw().toBuffer();
  return drawings.map((_, at) => {
    const data = new Uint8Array(SIDE * SIDE * 4);
    for (let row = 0; row < SIDE; row++) {
      const start = ((Math.floor(at / COLUMNS) * SIDE + row) * width + (at % COLUMNS) * SIDE) * 4;
      data.set(sheet.subarray(start, start + SIDE * 4), row * SIDE * 4);
    }
    return { side: SIDE, data };
  });
}

/** What was rendered under this name before is read from disk. */
export async function renderDrawings(name: string, drawings: Drawing[]): Promise<Master[]> {
  const path = join(WORK, `${name}.masters`);
  const known: Map<string, Master> = existsSync(path) ? deserialize(readFileSync(path)) : new Map();
  const keyOf = ({ viewBox, body }: Drawing) => hash("sha1", viewBox + body);
  const missing = drawings.filter((drawing) => !known.has(keyOf(drawing)));
  for (let at = 0; at < missing.length; at += COLUMNS ** 2) {
    const some = missing.slice(at, at + COLUMNS ** 2);
    for (const [place, master] of (await renderSheet(some)).entries()) known.set(keyOf(some[place]), master);
  }
  if (missing.length > 0) writeFileSync(path, serialize(known));
  return drawings.map((drawing) => known.get(keyOf(drawing)) as Master);
}

/** Takes the icons of one set. */
export async function renderIcons(icons: SetIcon[]): Promise<Master[]> {
  const drawings = icons.flatMap(({ svg }) => svg ?? []);
  const masters = await renderDrawings(icons[0].set, drawings);
  for (const { picture } of icons) {
    if (!picture) continue;
    const { data, info } = await (await picture()).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    masters.push({ side: Math.min(info.width, info.height), data });
  }
  return masters;
}

/** Something that is no icon, yet small and compact: letters, an avatar's initials, a bullet or an empty box. */
export function nonIcon(random: Random): Drawing {
  const text = (count: number, size: number, fill: string) => {
    const letters = Array.from({ length: count }, () => random.pick(CHARACTERS)).join("");
    const font = `font-family="${random.pick(FONTS)}" font-weight="${random.pick([400, 400, 700])}" font-size="${size}"`;
    const content = (fill === "#fff" ? letters.toUpperCase() : letters).replaceAll("&", "&amp;");
    return `<text x="24" y="${24 + size / 3}" text-anchor="middle" fill="${fill}" ${font}>${content}</text>`;
  };
  const paint = () => `rgb(${random.colour(0, 230).map(Math.round)})`;
  const round = random.pick([0, 4, 8, 22, 22]);
  const box = (style: string) => `<rect x="2" y="2" width="44" height="44" rx="${round}" ${style}/>`;
  const blot = () => {
    const [x, y, across, down] = [14, 14, 2, 2].map((least) => random.between(least, least === 2 ? 12 : 34));
    return `<ellipse cx="${x}" cy="${y}" rx="${across}" ry="${down}" fill="${paint()}"/>`;
  };
  const body = random.pick([
    () => text(1, 44, "#000"),
    () => text(1, 44, "#000"),
    () => text(2, 32, "#000"),
    () => text(3, 23, "#000"),
    () => box(`fill="${paint()}"`) + text(random.whole(1, 2), 22, "#fff"),
    () => box(`fill="${paint()}"`) + Array.from({ length: random.whole(3, 12) }, blot).join(""),
    () => box(`fill="${random.pick(["none", "#fff"])}" stroke="#444" stroke-width="${random.between(1, 4)}"`),
    () => `<circle cx="24" cy="24" r="${random.between(12, 22)}"/>`,
  ])();
  return { viewBox: "0 0 48 48", body };
}
