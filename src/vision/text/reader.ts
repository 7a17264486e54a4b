// Reads text on plain backgrounds: lines are found by their edges, and recognised unless their pixels were seen before.
import { type Box, intersect, shareInside } from "../../base/geometry.ts";
import { Recent } from "../../base/recent.ts";
import { isCheckbox } from "../icons/fields.ts";
import { separateIcons } from "../icons/inline.ts";
import { findBlobs } from "../image/blobs.ts";
import type { GrayImage } from "../image/gray.ts";
import { Grid } from "../image/grid.ts";
import { pixelKey } from "../image/pixel-key.ts";
import { moved, OUT_OF_TIME, type Word } from "../reading.ts";
import { cropLine, type LineImage } from "./line-image.ts";
import { findRuns } from "./runs.ts";
import { joinAtSpaces, splitAtGaps } from "./spacing.ts";
import { readTerminalText } from "./terminal.ts";
import { verifyWords } from "./verify.ts";

export interface Recogniser {
  /** The words of one line, dark on white, with boxes in its own pixels. */
  read(lineImage: GrayImage): Promise<Word[]>;
  /** The confidence that a word needs: of three or more characters, and shorter. */
  readonly minConfidence: { long: number; short: number };
}

export interface TextReading {
  lines: Word[][];
  unsure: Word[];
  squares: Box[];
  /** The blobs that are no text. */
  nonText: Box[];
  unfinished?: string;
}

const REMEMBERED_LINES = 20_000;
const MAX_BORDER_NOISE = 0.35;

export class TextReader {
  private readonly known = new Recent<Word[]>(REMEMBERED_LINES);

  constructor(private readonly recogniser: Recogniser) {}

  async read(screen: GrayImage, deadline: number, signal: AbortSignal): Promise<TextReading> {
    const { lines, rest } = readTerminalText(screen, findBlobs(screen));
    const squares = rest.map(({ box }) => box).filter((box) => isCheckbox(screen, box));
    const inSquares = Grid.of(squares);
    // A checkbox and its tick would be read as the first letters of its label.
    const found = findRuns(rest.filter(({ box }) => !inSquares.near(box).some((one) => shareInside(box, one) === 1)));
    const separated = found.runs.map((run) => separateIcons(screen, run));
    const reading: TextReading = {
      lines,
      unsure: [],
      squares,
      nonText: [...squares, ...found.nonText, ...separated.flatMap(({ nonText }) => nonText)],
    };
    for (const run of separated.flatMap(({ runs }) => runs)) {
      signal.throwIfAborted();
      const lineImage = cropLine(screen, run.box);
      const legible = run.box[3] >= 6 && run.box[2] >= 3 && lineImage.borderNoise <= MAX_BORDER_NOISE;
      const all = legible ? await this.recognise(lineImage, deadline) : [];
      if (!all) reading.unfinished = OUT_OF_TIME;
      const verified = verifyWords(this.confident(all ?? [], lineImage), run);
      if (all && verified.words.length < all.length) reading.unsure.push(...onScreen(all, lineImage));
      lines.push(...splitAtGaps(verified.words));
      reading.nonText.push(...verified.nonText);
    }
    return { ...reading, lines: joinAtSpaces(lines) };
  }

  /** The confident words of a line, in screen pixels; undefined where there was no time to read it. */
  async words(lineImage: LineImage, deadline: number): Promise<Word[] | undefined> {
    const all = await this.recognise(lineImage, deadline);
    return all && this.confident(all, lineImage);
  }

  private async recognise(lineImage: LineImage, deadline: number): Promise<Word[] | undefined> {
    const key = pixelKey(lineImage);
    const words = this.known.get(key);
    return words || performance.now() > deadline ? words : this.known.set(key, await this.recogniser.read(lineImage));
  }

  private confident(words: Word[], lineImage: LineImage): Word[] {
    const { long, short } = this.recogniser.minConfidence;
    // Among sure words, an unsure one is a word too.
    const inProse = words.filter(({ text, confidence }) => text.length > 2 && confidence >= short).length >= 2;
    // A photo is full of shapes that read as a few unsure letters.
    if (!lineImage.flat && !words.some(({ text, confidence }) => /[\p{L}\p{N}]{3}/u.test(text) && confidence >= 0.85))
      return [];
    const kept = words.filter(
      ({ text, confidence }, index) =>
        (inProse && index > 0 && index < words.length - 1) || confidence >= (text.length > 2 ? long : short),
    );
    return onScreen(kept, lineImage);
  }
}

const onScreen = (words: Word[], line: LineImage): Word[] =>
  words.flatMap((word) => {
    const box = intersect(moved(word, [line.box[0], line.box[1]]).box, line.box);
    return box ? [{ ...word, box }] : [];
  });
