// PaddleOCR's recogniser: one line of pixels in, and for each step along it the odds of each character out.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { Failure } from "../../base/errors.ts";
import { cut, type Plane, padded, resized } from "../plane.ts";
import type { Word } from "../reading.ts";
import type { Recogniser } from "../text/reader.ts";
import { roundUp } from "./image-tensor.ts";
import { checkedFile, REINSTALL } from "./models.ts";
import type { Model, Runtime } from "./onnx.ts";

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
export function decodeSteps(odds: Float32Array, alphabet: string[]): Letter[] {
  const letters: Letter[] = [];
  for (let step = 0, last = 0; step * alphabet.length < odds.length; step++) {
    const row = odds.subarray(step * alphabet.length, (step + 1) * alphabet.length);
    let best = 0;
    if ((row[0] as number) < 0.5) {
      for (let index = 1; index < row.length; index++) if ((row[index] as number) > (row[best] as number)) best = index;
    }
    if (best && best !== last) letters.push({ text: alphabet[best] as string, step, confidence: row[best] as number });
    last = best;
  }
  return letters;
}

function inkedColumns({ width, data }: Plane): Uint8Array {
  const inked = new Uint8Array(width);
  for (let at = 0; at < data.length; at++) if ((data[at] as number) < 176) inked[at % width] = 1;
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
  readonly least = { long: 0.6, short: 0.8 };

  private constructor(
    private readonly model: Model,
    private readonly alphabet: string[],
    private readonly alphabetFile: string,
  ) {}

  static async load(runtime: Runtime): Promise<PaddleRecogniser> {
    const path = await checkedFile(runtime.folder, "text-recogniser.yml");
    let characters: string[];
    try {
      // Plain strings only: the characters 1, ~ and y are no number, null or boolean.
      characters = [...parse(readFileSync(path, "utf8"), { schema: "failsafe" }).PostProcess.character_dict];
    } catch {
      throw new Failure("backend", `${path} has no PostProcess.character_dict`, `Remove that file. ${REINSTALL}`);
    }
    return new PaddleRecogniser(await runtime.open("text-recogniser.onnx"), ["", ...characters, " "], path);
  }

  async read(strip: Plane): Promise<Word[]> {
    const inked = inkedColumns(strip);
    const longest = LONGEST_PIECE * strip.height;
    const words: Word[] = [];
    for (let start = 0; start < strip.width; ) {
      const gap = widestGap(inked, start + longest / 2, start + longest);
      const end = strip.width - start > 1.2 * longest ? gap.start + (gap.width >> 1) : strip.width;
      const piece = await this.readPiece(cut(strip, [start, 0, end - start, strip.height]), inked.subarray(start, end));
      for (const word of piece) word.box[0] += start;
      words.push(...piece);
      start = end;
    }
    return words;
  }

  private async readPiece(piece: Plane, inked: Uint8Array): Promise<Word[]> {
    const margin = Math.round(piece.height * 0.08);
    const framed = padded(piece, 3 * margin, margin, 255);
    const width = Math.max(32, roundUp((framed.width * HEIGHT) / framed.height, STEP));
    const line = Float32Array.from(resized(framed, width, HEIGHT).data, (shade) => shade / 127.5 - 1);
    const data = new Float32Array(3 * line.length);
    for (const channel of [0, 1, 2]) data.set(line, channel * line.length);
    const odds = await this.model.run({ data, dims: [1, 3, HEIGHT, width] });
    if (odds.dims[2] !== this.alphabet.length) {
      const cause = `${this.alphabetFile} has ${this.alphabet.length - 2} characters, which is not its model's number`;
      throw new Failure("backend", cause, `Remove that file and its model. ${REINSTALL}`);
    }
    const columnOf = ({ step }: Letter) => ((step + 0.5) * framed.width) / (odds.dims[1] as number) - 3 * margin;

    const letters = decodeSteps(odds.data, this.alphabet).map((letter) => ({ ...letter, x: columnOf(letter) }));
    return toWords(letters, inked, piece.height);
  }
}
