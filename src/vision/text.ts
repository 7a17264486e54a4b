// Reads the text of a flat screen: lines are found by their edges, and recognised unless their pixels were seen before.
import { type Box, intersect, shareInside } from "../base/geometry.ts";
import { findBlobs } from "./blobs.ts";
import { findRuns, type Run } from "./lines.ts";
import type { Plane } from "./plane.ts";
import { moved, OUT_OF_TIME, splitAtGaps, type Word } from "./reading.ts";
import { Recent } from "./recent.ts";
import { peelIcons, spaced } from "./shapes.ts";
import { type Strip, stripAt } from "./strip.ts";
import { readTerminalText } from "./terminal.ts";

export interface Recogniser {
  /** The words of one line, dark on white, with boxes in its own pixels. */
  read(strip: Plane): Promise<Word[]>;
  /** The confidence that a word needs: of three or more characters, and shorter. */
  readonly least: { long: number; short: number };
}

export interface TextReading {
  lines: Word[][];
  /** The marks that are no text. */
  loose: Box[];
  unfinished?: string;
}

const REMEMBERED_STRIPS = 20_000;
const MOST_CLUTTER = 0.35;
const PUNCTUATION = /^[{}()[\]$#%&=/\\;:,.'"*?!-]+$/;

/** A lone, wide mark that is read as a letter or two is nearly always an icon: a circle as O, an arrow as v. */
function isMisreadIcon(text: string, { box, parts }: Run, alone: boolean): boolean {
  const [, , width, height] = box;
  if (width > 1.7 * height) return alone && !/[\p{L}\p{N}]/u.test(text);
  if (PUNCTUATION.test(text)) return width > 0.8 * height && height > 6 && alone;
  if (!/[\p{L}\p{N}]/u.test(text)) return height > (alone ? 0 : 8);
  if (alone && parts.length > 2 * text.length + 1) return true;
  if (text.length > 1 && parts.every((part) => part[2] < 0.75 * width)) return false;
  if (text.length > 1 && !/^(\D)\1$/i.test(text)) return alone && !/^\d+\W?$/.test(text);
  if (/\d/.test(text)) return width > 0.85 * height;
  return alone ? !/[A-NPR-UW]/.test(text) || width > 0.95 * height : width >= (height > 9 ? 0.95 : 1.3) * height;
}

/** Sorts a run's groups of marks into those that were read as words and those that were not. */
function sift(words: Word[], run: Run): { words: Word[]; loose: Box[] } {
  const groups = spaced(run);
  // A recogniser's boxes are rough. Where it agrees with the spaces, the marks give exact ones.
  if (words.length === groups.length)
    words = words.map((word, index) => ({ ...word, box: groups[index]?.box ?? word.box }));
  const loose: Box[] = [];
  for (const group of new Set([groups[0], groups.at(-1)])) {
    if (!group) continue;
    const here = words.filter(({ box }) => shareInside(group.box, [box[0], run.box[1], box[2], run.box[3]]) > 0.3);
    if (here.some(({ box }) => box[2] > group.box[2] + run.box[3])) continue;
    const text = here.map((word) => word.text).join("");
    const doubtful = groups.length === 1 && text.length === 1 && here.some(({ confidence }) => confidence < 0.88);
    if (text && !doubtful && !isMisreadIcon(text, group, groups.length === 1)) continue;
    loose.push(...group.parts);
    words = words.filter((word) => !here.includes(word));
  }
  return { words, loose: words.length ? loose : run.parts };
}

export class TextReader {
  private readonly known = new Recent<Word[]>(REMEMBERED_STRIPS);

  constructor(private readonly recogniser: Recogniser) {}

  async read(screen: Plane, deadline: number, signal: AbortSignal): Promise<TextReading> {
    const { lines, rest } = readTerminalText(screen, findBlobs(screen));
    const found = findRuns(rest);
    const peeled = found.runs.map((run) => peelIcons(screen, run));
    const reading: TextReading = { lines, loose: [...found.loose, ...peeled.flatMap(({ loose }) => loose)] };
    for (const run of peeled.flatMap(({ runs }) => runs)) {
      signal.throwIfAborted();
      const strip = stripAt(screen, run.box);
      const legible = run.box[3] >= 6 && run.box[2] >= 3 && strip.clutter <= MOST_CLUTTER;
      const words = legible ? await this.words(strip, deadline) : [];
      if (!words) reading.unfinished = OUT_OF_TIME;
      const sifted = sift(words ?? [], run);
      lines.push(...splitAtGaps(sifted.words));
      reading.loose.push(...sifted.loose);
    }
    return reading;
  }

  /** The confident words of a strip, in screen pixels; undefined where there was no time to read it. */
  async words(strip: Strip, deadline: number): Promise<Word[] | undefined> {
    let words = this.known.get(strip.key);
    if (!words && performance.now() > deadline) return undefined;
    words ??= this.known.set(strip.key, await this.recogniser.read(strip));
    const { long, short } = this.recogniser.least;
    // Among sure words, an unsure one is a word too.
    const inProse = words.filter(({ text, confidence }) => text.length > 2 && confidence >= short).length >= 2;
    return words.flatMap((word, index) => {
      const within = inProse && index > 0 && index < words.length - 1;
      if (!within && word.confidence < (word.text.length > 2 ? long : short)) return [];
      const box = intersect(moved(word, [strip.box[0], strip.box[1]]).box, strip.box);
      return box ? [{ ...word, box }] : [];
    });
  }
}
