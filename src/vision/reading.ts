// What an engine finds in a frame, and how that becomes elements.
import { area, type Box, type Frame, type Point, shareInside, union } from "../base/geometry.ts";
import type { FoundElement } from "../protocol/elements.ts";

export interface Word {
  text: string;
  box: Box;
  confidence: number;
}

export interface Icon {
  box: Box;
  confidence: number;
  caption?: string;
  /** What the namer takes it for. */
  name?: string;
}

export interface Reading {
  /** Each is one target: a line is split at wide gaps. */
  lines: Word[][];
  /** All the words of each line that lacks some in `lines`, since they may be no text at all. */
  unsure?: Word[];
  icons: Icon[];
  /** Small square frames. Each is among the icons too. */
  squares?: Box[];
  emptyFields?: Box[];
  /** Why the same frame would give more next time. */
  unfinished?: string;
}

export interface Engine {
  readonly device?: string;
  /** Past `deadline`, on the clock of `performance.now()`, it returns what it has. */
  read(frame: Frame, deadline: number, signal: AbortSignal): Promise<Reading>;
  close(): Promise<void>;
}

export interface PixelElement extends Pick<FoundElement, "label" | "states" | "naming" | "looksLike"> {
  type: "text" | "icon" | "input" | "checkbox";
  /** Given for a line of several. */
  wordBoxes?: Word[];
  box: Box;
  source: "ocr" | "detector";
  confidence: number;
  interactive: boolean;
}

export interface ElementOptions {
  granularity: "line" | "word";
  boxThreshold: number;
  unsure?: boolean;
}

export const OUT_OF_TIME = "There was too much text to read in time. Parse again for the rest, or give a `region`.";

export const moved = <Item extends { box: Box }>(item: Item, [dx, dy]: Point): Item => ({
  ...item,
  box: [item.box[0] + dx, item.box[1] + dy, item.box[2], item.box[3]],
});

const FIELD_CONFIDENCE = 0.5;

const rounded = (confidence: number) => Math.round(confidence * 100) / 100;

/** Geometry finds an icon's picture, and a detector the button around it. */
const isSameIcon = (a: Box, b: Box) => shareInside(a, b) > 0.7 && area(a) > area(b) / 16;

function textElement(words: Word[]): PixelElement {
  return {
    type: "text",
    label: words.map(({ text }) => text).join(" "),
    box: words.map(({ box }) => box).reduce(union),
    wordBoxes: words.length > 1 ? words : undefined,
    source: "ocr",
    confidence: rounded(words.reduce((sum, { confidence }) => sum + confidence, 0) / words.length),
    interactive: false,
  };
}

/** Whether a line starts just after a square, as a checkbox's label does. */
function follows([x, y, , height]: Box, [left, top, side]: Box): boolean {
  const gap = x - left - side;
  return gap >= 0 && gap <= 1.3 * side && Math.abs(y + height / 2 - top - side / 2) <= side / 2;
}

/** Pixels do not tell whether a field is enabled, nor a tick from another theme's empty box. */
const field = (type: "input" | "checkbox", label: string, box: Box): PixelElement => ({
  type,
  label,
  box,
  states: ["unknown"],
  naming: label ? undefined : "guess",
  source: "ocr",
  confidence: FIELD_CONFIDENCE,
  interactive: true,
});

/** A detected box around one line of text is a control, and that text is its label. */
export function toElements(reading: Reading, { granularity, boxThreshold, unsure }: ElementOptions): PixelElement[] {
  const { lines, icons, squares = [], emptyFields = [] } = reading;
  const texts = lines.map((words) => ({ words, line: textElement(words), taken: false }));
  const controls: PixelElement[] = [];
  const listsFields = granularity === "line" && boxThreshold <= FIELD_CONFIDENCE;
  for (const box of listsFields ? emptyFields : []) controls.push(field("input", "", box));
  for (const box of listsFields ? squares : []) {
    const text = texts.find(({ line, taken }) => !taken && follows(line.box, box));
    if (!text) continue;
    text.taken = true;
    controls.push(field("checkbox", text.line.label, box));
  }
  for (const { box, confidence, caption, name } of icons) {
    if (confidence < boxThreshold) continue;
    const inside = texts.filter(({ line }) => shareInside(line.box, box) >= 0.8);
    for (const text of inside) text.line.interactive = true;
    if (inside.length > 1 || texts.some(({ line }) => !inside.length && shareInside(box, line.box) >= 0.8)) continue;
    const [text] = inside;
    if (text && (text.taken || granularity === "word")) continue;
    if (text) text.taken = true;
    else if (controls.some((other) => isSameIcon(other.box, box))) continue;
    const label = text?.line.label ?? caption ?? "icon";
    // A letter or two may be the picture itself, as with bold's B. More is a real label.
    const looksLike = caption || (text && label.length > 2) ? undefined : name;
    controls.push({
      type: "icon",
      label,
      looksLike,
      box,
      source: "detector",
      confidence: rounded(confidence),
      interactive: true,
    });
  }
  const plain = texts.flatMap(({ words, line, taken }) => {
    if (granularity === "word") return words.map((word) => ({ ...textElement([word]), interactive: line.interactive }));
    return taken ? [] : [line];
  });
  const doubted = (unsure && reading.unsure) || [];
  return [...plain, ...controls, ...doubted.map((word) => textElement([word]))];
}
