// Reads xterm's default font, "fixed", by exact match. Its letters are too coarse for OCR, and never vary.
import type { Box } from "../../base/geometry.ts";
import type { GrayImage } from "../image/gray.ts";
import type { Word } from "../reading.ts";
import font from "./fixed-font.json" with { type: "json" };

const [WIDTH, HEIGHT, FULL_ROW, UNDERLINE_ROW] = [6, 13, 63, 12];
const FRAME_SIDES = 33;
const MAX_UNKNOWN_CELLS = 2;

const keyOf = (rows: number[]) => String.fromCharCode(...rows);

/** Unpacks fixed-font.json: each glyph is its character, then one character for each row of pixels. */
export function unpackGlyphs(packed: string): [character: string, rows: number[]][] {
  return (packed.match(/.{14}/g) ?? []).map((glyph) => [
    glyph.charAt(0),
    [...glyph.slice(1)].map((row) => row.charCodeAt(0) - 48),
  ]);
}

/** Without a bold font, xterm draws each letter twice, one pixel apart. */
const overstruck = unpackGlyphs(font.regular).map(
  ([text, rows]) => [text, rows.map((row) => row | (row >> 1))] as const,
);
const GLYPHS: ReadonlyMap<string, string> = new Map(
  [...unpackGlyphs(font.regular), ...unpackGlyphs(font.bold), ...overstruck]
    .reverse()
    .map(([text, rows]) => [keyOf(rows), text]),
);

/** A terminal that lacks the focus draws its cursor as a frame, which hides the outermost pixels of a letter. */
const framed = (rows: number[]) => rows.map((row, at) => (at % (HEIGHT - 1) === 0 ? FULL_ROW : row | FRAME_SIDES));
/** A frame's ink is taken for the background, so these are inverted. Letters that a frame makes alike are left out. */
const FRAMED: ReadonlyMap<string, string> = new Map(
  [...Map.groupBy(unpackGlyphs(font.regular), ([, rows]) => keyOf(framed(rows).map((row) => row ^ FULL_ROW)))].flatMap(
    ([key, [first, ...alike]]) => (first && alike.length === 0 ? [[key, first[0]] as const] : []),
  ),
);

/** The character in the cell at x, y: a space where it is empty, and undefined where it holds anything else. */
function readCell({ width, height, data }: GrayImage, x: number, y: number): string | undefined {
  if (x < 0 || y < 0 || x + WIDTH > width || y + HEIGHT > height) return undefined;
  const background = data[y * width + x + WIDTH - 1];
  const rows: number[] = [];
  let ink: number | undefined;
  for (let row = 0; row < HEIGHT; row++) {
    let bits = 0;
    for (let column = 0, at = (y + row) * width + x; column < WIDTH; column++, at++) {
      if (data[at] === background) continue;
      ink ??= data[at];
      if (data[at] !== ink) return undefined;
      bits |= 32 >> column;
    }
    rows.push(row === UNDERLINE_ROW && bits === FULL_ROW ? 0 : bits);
  }
  return rows.some(Boolean) ? (GLYPHS.get(keyOf(rows)) ?? FRAMED.get(keyOf(rows))) : " ";
}

function readRow(screen: GrayImage, x: number, y: number): Word[] {
  const words: Word[] = [];
  for (let at = x - WIDTH, unknown = 0; at >= 0 && unknown <= MAX_UNKNOWN_CELLS; at -= WIDTH) {
    unknown = readCell(screen, at, y) ? 0 : unknown + 1;
    if (!unknown) x = at;
  }
  for (let unknown = 0; unknown <= MAX_UNKNOWN_CELLS; x += WIDTH) {
    const text = readCell(screen, x, y);
    unknown = text ? 0 : unknown + 1;
    if (!text || text === " ") continue;
    const last = words.at(-1);
    if (last && last.box[0] + last.box[2] === x) {
      last.text += text;
      last.box[2] += WIDTH;
    } else words.push({ text, box: [x, y, WIDTH, HEIGHT], confidence: 1 });
  }
  // Another font can share a plain letter, such as an L, with this one. The rest of its word is then unknown.
  const end = words.at(-1)?.box;
  const isShort = words.reduce((sum, { text }) => sum + text.length, 0) < 3;
  return isShort && end && end[0] + end[2] + WIDTH <= screen.width && !readCell(screen, end[0] + end[2], y)
    ? []
    : words;
}

/** The lines in that font, split at two spaces, and the blobs that are no part of them. */
export function readTerminalText<Item extends { box: Box }>(
  screen: GrayImage,
  blobs: Item[],
): { lines: Word[][]; rest: Item[] } {
  const lines: Word[][] = [];
  const covered = new Uint8Array(screen.data.length);
  const isRead = ({ box }: Item) => covered[(box[1] + (box[3] >> 1)) * screen.width + box[0] + (box[2] >> 1)];
  for (const blob of blobs) {
    const [x, y, width, height] = blob.box;
    if (width < 5 || height < 6 || height > HEIGHT || isRead(blob)) continue;
    // Most letters start in their cell's first column, and in the row of capitals or that of small letters.
    // One under the cursor, or on an underline, ends with its cell.
    const top = [y - 2, y - 5, y + height - HEIGHT].find((top) => /[^\s|_]/.test(readCell(screen, x, top) ?? ""));
    let end = Number.NaN;
    for (const word of top === undefined ? [] : readRow(screen, x, top)) {
      const [left, row, length] = word.box;
      if (covered[(row + 6) * screen.width + left]) continue;
      // An underline runs on through the space between two words.
      const from = left - end <= WIDTH ? end : left;
      if (from === left) lines.push([]);
      lines.at(-1)?.push(word);
      end = left + length;
      for (let at = row * screen.width, count = HEIGHT; count--; at += screen.width) {
        covered.fill(1, at + from, at + end);
      }
    }
  }
  return { lines, rest: lines.length ? blobs.filter((blob) => !isRead(blob)) : blobs };
}
