// Writes the namer's samples, in parts, so that training can start on the first while the rest are drawn.
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { replaceFile } from "../src/base/files.ts";
import { GLYPH_BYTES, glyphsIn } from "../src/vision/icons/glyph.ts";
import { type Master, nonIcon, renderDrawings, renderIcons } from "./masters.ts";
import { MEANINGS, NO_NAME, TURNS } from "./names.ts";
import { paint } from "./paint.ts";
import { Random } from "./random.ts";
import { type SetIcon, setsOf, WORK } from "./sets.ts";

const [PARTS, PART_SIZE] = [20, 25_600];
/** Some sets draw each icon in dozens of styles. */
const MOST_OF_A_MEANING = 12;
const MOST_NAMELESS = 500;
const NON_ICONS = 2500;
/** The answers that are right for a sample, of which the first is the best. */
const ANSWERS = 4;

type Source = Pick<SetIcon, "set" | "name" | "meaning" | "parts" | "coloured"> & { master: Master };

/** Chosen by name, so that a change to one meaning leaves the rest, and their rendered masters, as they were. */
const someOf = (icons: SetIcon[], count: number) =>
  icons.toSorted((a, b) => crc32(a.name) - crc32(b.name)).slice(0, count);

const random = new Random(1);
const sources: Source[] = [];
for (const set of setsOf("training")) {
  const icons = [...Map.groupBy(set, ({ meaning }) => meaning)].flatMap(([meaning, all]) =>
    someOf(all, meaning === NO_NAME ? MOST_NAMELESS / (all[0].coloured && all[0].svg ? 3 : 1) : MOST_OF_A_MEANING),
  );
  const masters = await renderIcons(icons);
  sources.push(...icons.map((icon, at) => ({ ...icon, svg: undefined, master: masters[at] })));
}
const others = Array.from({ length: NON_ICONS }, () => nonIcon(random));
for (const master of await renderDrawings("none", others)) {
  const coloured = master.data.some((value, at) => at % 4 < 3 && value > 0);
  sources.push({ set: "none", name: "none", meaning: NO_NAME, parts: [], coloured, master });
}

// Every set counts the same within a meaning, but the few coloured ones count more, and so does what is no icon.
const weightOf = ([{ set, coloured }]: Source[]) => (set === "none" ? 9 : coloured ? 2 : 1);
const byMeaning = new Map(
  [...Map.groupBy(sources, ({ meaning }) => meaning)].map(([meaning, all]) => {
    const sets = [...Map.groupBy(all, ({ set }) => set).values()];
    return [meaning, sets.flatMap((set) => Array.from({ length: weightOf(set) }, () => set))];
  }),
);
const meanings = MEANINGS.flatMap((meaning) => {
  const pictures = new Set(byMeaning.get(meaning)?.flat()).size;
  return Array.from({ length: Math.round(Math.sqrt(pictures)) }, () => meaning);
});

const classes = [NO_NAME, ...MEANINGS];
const about = { classes, turns: classes.map((meaning) => TURNS.get(meaning)), parts: PARTS };
replaceFile(join(WORK, "namer.json"), JSON.stringify(about));

for (let part = 0; part < PARTS; part++) {
  // A sample is its planes, and then its answers, padded with 255.
  const samples = new Uint8Array(PART_SIZE * (GLYPH_BYTES + ANSWERS)).fill(255);
  for (let at = 0; at < samples.length; ) {
    const meaning = random.chance(0.3) ? NO_NAME : random.pick(meanings);
    const source = random.pick(random.pick(byMeaning.get(meaning) ?? []));
    const look = { coloured: source.coloured, rotates: TURNS.get(meaning) === "t", framed: random.chance(0.03) };
    const frame = paint(source.master, look, random);
    const [glyph] = glyphsIn(frame, [1, 1, frame.width - 2, frame.height - 2]);
    if (!glyph) continue;
    // A whole button need not be named: its icon is looked at by itself too.
    const right = [meaning, ...source.parts, ...(look.framed && meaning !== NO_NAME ? [NO_NAME] : [])];
    const answers = right.map((answer) => classes.indexOf(answer));
    samples.set(glyph.planes, at);
    samples.set(answers, at + GLYPH_BYTES);
    at += GLYPH_BYTES + ANSWERS;
  }
  replaceFile(join(WORK, `namer-${part}.samples`), samples);
}
console.log(`${PARTS * PART_SIZE} samples of ${sources.length} pictures, in ${MEANINGS.length} meanings`);
