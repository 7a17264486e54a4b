// How well the namer names whole icon sets that it was not trained on.
// `ORT_DISABLE_TELEMETRY=1 bun bench/vision/icon-sets.ts` shows the tuning sets at each confidence, to choose one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import sharp from "sharp";
import { trainedFolder } from "../../src/base/assets.ts";
import type { Box } from "../../src/base/geometry.ts";
import { IconNamer, LEAST_CONFIDENCE, patchAround } from "../../src/vision/icons/namer.ts";
import { OnnxModels } from "../../src/vision/models/onnx.ts";
import { NAMESPACES } from "../../training/masters.ts";
import type { Truth } from "../../training/names.ts";
import { type SetIcon, type Split, setsOf } from "../../training/sets.ts";
import { printTable } from "../measure.ts";
import { drawIcons, frameOf, isMissed, isWrong, type Named, SCORE_HEAD, scoreRow } from "./icon-score.ts";

const [CELL, COLUMNS] = [48, 12];
const SIZES = [16, 16, 20, 24, 32];
const THEMES = [
  ["#fff", "#212529"],
  ["#f0f0f0", "#5f6368"],
  ["#1e1e1e", "#ccc"],
  ["#fff", "#0d6efd"],
];

const CORRECTIONS = readFileSync(join(import.meta.dirname, "set-icons.txt"), "utf8")
  .split("\n")
  .filter((line) => /^\w/.test(line))
  .flatMap((line) => {
    const [set, entries] = line.split(": ");
    return entries.split(", ").map((entry) => {
      const [name, meaning] = entry.split("=");
      return {
        pattern: new RegExp(`^${set}:${name.replaceAll("*", ".*")}(-(fill|filled|solid|outline|\\d\\d))*$`),
        meaning,
      };
    });
  });

function truthOf({ set, name, meaning, parts }: SetIcon): Truth {
  const corrected = CORRECTIONS.find(({ pattern }) => pattern.test(`${set}:${name}`))?.meaning;
  if (corrected?.startsWith("~")) return { meaning, parts: [...parts, corrected.slice(1)] };
  return { meaning: corrected ?? meaning, parts };
}

/** Draws each icon at its real size, in a size and theme that its name chooses. Pictures keep their own. */
async function drawSheet(icons: SetIcon[]): Promise<Named[]> {
  const placed = icons.map((icon, at) => ({ ...icon, x: (at % COLUMNS) * CELL, y: Math.floor(at / COLUMNS) * CELL }));
  const sizeOf = ({ name, svg }: SetIcon) => (svg ? SIZES[crc32(name) % SIZES.length] : 22);
  const cells = placed.map((icon) => {
    const { x, y, name, svg } = icon;
    const [paper, ink] = THEMES[svg ? (crc32(name) >> 8) & 3 : 1];
    const size = `width="${sizeOf(icon)}" height="${sizeOf(icon)}"`;
    const drawing =
      svg && `<svg x="${x + 8}" y="${y + 8}" ${size} viewBox="${svg.viewBox}" color="${ink}">${svg.body}</svg>`;
    return `<rect x="${x}" y="${y}" width="${CELL}" height="${CELL}" fill="${paper}"/>${drawing ?? ""}`;
  });
  const pictures = [];
  for (const { picture, x, y } of placed) {
    if (picture) pictures.push({ input: await (await picture()).resize(22).png().toBuffer(), left: x + 8, top: y + 8 });
  }
  const svg = `<svg ${NAMESPACES} width="${CELL * COLUMNS}" height="${CELL * COLUMNS}">${cells.join("")}</svg>`;
  const frame = await frameOf(sharp(Buffer.from(svg)).composite(pictures));
  return placed.map((icon) => {
    const box: Box = [icon.x + 4, icon.y + 4, sizeOf(icon) + 8, sizeOf(icon) + 8];
    return { title: icon.name, ...truthOf(icon), frame, box };
  });
}

async function nameSets(split: Split, leastConfidence: number): Promise<Map<string, Named[]>> {
  const namer = new IconNamer(await new OnnxModels(trainedFolder(), "cpu").open("namer.onnx"), leastConfidence);
  const sets = new Map<string, Named[]>();
  for (const set of setsOf(split)) {
    const named: Named[] = [];
    for (let at = 0; at < set.length; at += COLUMNS ** 2) {
      const icons = await drawSheet(set.slice(at, at + COLUMNS ** 2));
      const guesses = await namer.name(icons.map(({ frame, box }) => patchAround(frame, box)));
      // A filled disc or square is in every set, and its colour is its right name.
      named.push(
        ...icons.map((icon, place) => ({ ...icon, ...(!guesses[place]?.name.endsWith(" swatch") && guesses[place]) })),
      );
    }
    sets.set(set[0].set, named);
  }
  return sets;
}

async function report(split: Split, sets: Map<string, Named[]>): Promise<void> {
  const all = [...sets.values()].flat();
  const rows = [...sets, ["all", all] as const].map(([set, icons]) => [set, ...scoreRow(icons)]);
  printTable([["Set", ...SCORE_HEAD], ...rows]);
  console.log(`\nWrong: ${await drawIcons(`icons-${split}-wrong`, all.filter(isWrong))}`);
  console.log(`Left unnamed: ${await drawIcons(`icons-${split}-missed`, all.filter(isMissed))}\n`);
}

export const measureSets = async (): Promise<void> => report("test", await nameSets("test", LEAST_CONFIDENCE));

if (import.meta.main) {
  const sets = await nameSets("tuning", 0);
  const above = (least: number) => (icon: Named) =>
    (icon.confidence ?? 0) < least ? { ...icon, name: undefined } : icon;
  const all = [...sets.values()].flat();
  const rows = [0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95].map((least) => [
    least,
    ...scoreRow(all.map(above(least))),
  ]);
  printTable([["Confidence", ...SCORE_HEAD], ...rows]);
  await report("tuning", new Map([...sets].map(([set, icons]) => [set, icons.map(above(LEAST_CONFIDENCE))])));
}
