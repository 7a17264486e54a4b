// Reads the text of a flat screen: lines are found by their edges, and recognised unless their pixels were seen before.
import { hash } from "node:crypto";
import { type Box, intersect } from "../../base/geometry.ts";
import { Recent } from "../../base/recent.ts";
import { peelIcons } from "../icons/shapes.ts";
import type { Plane } from "../plane.ts";
import { moved, OUT_OF_TIME, type Word } from "../reading.ts";
import { findBlobs } from "./blobs.ts";
import { sift } from "./confirm.ts";
import { findRuns } from "./lines.ts";
import { joinAtSpaces, splitAtGaps } from "./spacing.ts";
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
    return { ...reading, lines: joinAtSpaces(lines) };
  }

  /** The confident words of a strip, in screen pixels; undefined where there was no time to read it. */
  async words(strip: Strip, deadline: number): Promise<Word[] | undefined> {
    const key = `${strip.width} ${hash("sha1", strip.data, "base64")}`;
    let words = this.known.get(key);
    if (!words && performance.now() > deadline) return undefined;
    words ??= this.known.set(key, await this.recogniser.read(strip));
    const { long, short } = this.recogniser.least;
    // Among sure words, an unsure one is a word too.
    const inProse = words.filter(({ text, confidence }) => text.length > 2 && confidence >= short).length >= 2;
    // A photo is full of shapes that read as a few unsure letters.
    if (!strip.flat && !words.some(({ text, confidence }) => /[\p{L}\p{N}]{3}/u.test(text) && confidence >= 0.85))
      return [];
    return words.flatMap((word, index) => {
      const within = inProse && index > 0 && index < words.length - 1;
      if (!within && word.confidence < (word.text.length > 2 ? long : short)) return [];
      const box = intersect(moved(word, [strip.box[0], strip.box[1]]).box, strip.box);
      return box ? [{ ...word, box }] : [];
    });
  }
}
