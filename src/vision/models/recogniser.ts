// PaddleOCR's recogniser: one line of pixels in, and for each step along it the scores of each character out.

import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { cropGray, type GrayImage, padded, resized } from "../image/gray.ts";
import type { Word } from "../reading.ts";
import type { Recogniser } from "../text/reader.ts";
import { roundUp } from "./image-tensor.ts";
import { checkedFile, REINSTALL } from "./models.ts";
import type { Model, OnnxModels } from "./onnx.ts";

const HEIGHT = 48;
const STEP = 8;
/** Attention makes a very long line slow, so one is read in pieces. */
const LONGEST_PIECE = 50;

/** What arrows, ticks and other icons are read as. */
const PICTURE = /[<>‹›«»∨∧\p{So}]/u;

export interface Letter {
  text: string;
  step: number;
  confidence: number;
}

/** Greedy CTC: the likeliest class of each step, less repeats and class 0, which is "nothing here". */
export function decodeCtc(scores: Float32Array, alphabet: string[]): Letter[] {
  const letters: Letter[] = [];
  for (let step = 0, last = 0; step * alphabet.length < scores.length; step++) {
    const row = scores.subarray(step * alphabet.length, (step + 1) * alphabet.length);
    let best = 0;
    if ((row[0] ?? 0) < 0.5) {
      for (let index = 1; index < row.length; index++) if ((row[index] ?? 0) > (row[best] ?? 0)) best = index;
    }
    if (best && best !== last) letters.push({ text: alphabet[best] ?? "", step, confidence: row[best] ?? 0 });
    last = best;
  }
  return letters;
}

function inkedColumns({ width, data }: GrayImage): Uint8Array {
  const inked = new Uint8Array(width);
  for (let at = 0; at < data.length; at++) if ((data[at] ?? 0) < 176) inked[at % width] = 1;
  return inked;
}

/** The widest stretch without ink between two columns. */
function widestGap(inked: Uint8Array, from: number, to: number): { start: number; width: number } {
  let widest = { start: Math.round((from + to) / 2), width: 0 };
  for (let x = Math.max(0, Math.round(from)), run = 0; x < Math.min(to, inked.length); x++) {
    run = inked[x] ? 0 : run + 1;
    if (run > widest.width) widest = { start: x + 1 - run, width: run };
  }
  return widest;
}

/** Words end at the model's spaces, and at any gap too wide to be less. Their boxes end at the gaps between them. */
function toWords(all: (Letter & { x: number })[], inked: Uint8Array, height: number): Word[] {
  const words: { letters: typeof all; from: number }[] = [];
  let spaced = false;
  for (const letter of all) {
    const isSpace = !letter.text.trim();
    const word = words.at(-1);
    const before = word?.letters.at(-1);
    const gap = widestGap(inked, before?.x ?? letter.x - 0.8 * height, letter.x);
    // An icon before the text is often read as an unsure first letter.
    const afterIcon = words.length === 1 && word?.letters.length === 1 && (before?.confidence ?? 1) < 0.8;
    const leastGap = afterIcon || PICTURE.test(letter.text + (before?.text ?? "")) ? 0.18 : 0.9;
    if (!isSpace && (!word || spaced || gap.width >= leastGap * height)) {
      words.push({ letters: [letter], from: word || gap.width > 1 ? gap.start + (gap.width >> 1) : 0 });
    } else if (!isSpace) word?.letters.push(letter);
    spaced = isSpace;
  }
  return words.map(({ letters, from }, index) => {
    const to = words[index + 1]?.from ?? inked.length;
    const left = Math.max(from, Math.min(inked.indexOf(1, from), to - 1));
    return {
      text: letters.map(({ text }) => text).join(""),
      box: [left, 0, Math.max(1, inked.lastIndexOf(1, to - 1) + 1 - left), height],
      confidence: letters.reduce((sum, { confidence }) => sum + confidence, 0) / letters.length,
    };
  });
}

export class PaddleRecogniser implements Recogniser {
  readonly minConfidence = { long: 0.6, short: 0.8 };

  private constructor(
    private readonly model: Model,
    private readonly alphabet: string[],
    private readonly alphabetFile: string,
  ) {}

  static async load(onnx: OnnxModels): Promise<PaddleRecogniser> {
    const path = await checkedFile(onnx.folder, "text-recogniser.yml");
    let characters: string[];
    try {
      // Plain strings only: the characters 1, ~ and y are no number, null or boolean.
      characters = [...parse(readFileSync(path, "utf8"), { schema: "failsafe" }).PostProcess.character_dict];
    } catch (cause) {
      logDropped("reading the recogniser's alphabet", cause);
      throw new Failure("backend", `${path} has no PostProcess.character_dict`, `Remove that file. ${REINSTALL}`);
    }
    return new PaddleRecogniser(await onnx.open("text-recogniser.onnx"), ["", ...characters, " "], path);
  }

  async read(lineImage: GrayImage): Promise<Word[]> {
    const inked = inkedColumns(lineImage);
    const longest = LONGEST_PIECE * lineImage.height;
    const words: Word[] = [];
    for (let start = 0; start < lineImage.width; ) {
      const gap = widestGap(inked, start + longest / 2, start + longest);
      const end = lineImage.width - start > 1.2 * longest ? gap.start + (gap.width >> 1) : lineImage.width;
      const piece = await this.readPiece(
        cropGray(lineImage, [start, 0, end - start, lineImage.height]),
        inked.subarray(start, end),
      );
      for (const word of piece) word.box[0] += start;
      words.push(...piece);
      start = end;
    }
    return words;
  }

  private async readPiece(piece: GrayImage, inked: Uint8Array): Promise<Word[]> {
    const margin = Math.round(piece.height * 0.08);
    const framed = padded(piece, 3 * margin, margin, 255);
    const width = Math.max(32, roundUp((framed.width * HEIGHT) / framed.height, STEP));
    const line = Float32Array.from(resized(framed, width, HEIGHT).data, (shade) => shade / 127.5 - 1);
    const data = new Float32Array(3 * line.length);
    for (const channel of [0, 1, 2]) data.set(line, channel * line.length);
    const scores = await this.model.run({ data, dims: [1, 3, HEIGHT, width] });
    if (scores.dims[2] !== this.alphabet.length) {
      const cause = `${this.alphabetFile} has ${this.alphabet.length - 2} characters, which is not its model's number`;
      throw new Failure("backend", cause, `Remove that file and its model. ${REINSTALL}`);
    }
    const columnOf = ({ step }: Letter) => ((step + 0.5) * framed.width) / (scores.dims[1] ?? 0) - 3 * margin;

    const letters = decodeCtc(scores.data, this.alphabet).map((letter) => ({ ...letter, x: columnOf(letter) }));
    return toWords(letters, inked, piece.height);
  }
}
