import {
  decodeText,
  type EditableText,
  type Encoder,
  type Encoding,
  editableText,
  encodingOf,
  isUtf16,
  markLength,
} from "../../base/encoding.ts";
import { Failure, quote } from "../../base/errors.ts";

const LINE_END = /\r\n|\n|\r/;

/** A text file's content, and how it was saved. */
export interface Saved {
  text: string;
  encoding: Encoding;
  /** What had to be assumed, or could not be read. */
  warnings: string[];
  editable: EditableText;
}

/** Undefined for bytes that are no text. */
export function decode(bytes: Buffer): Saved | undefined {
  const encoding = encodingOf(bytes);
  const [text, editable] = [decodeText(bytes, encoding), editableText(bytes, encoding)];
  const damaged = encoding !== "windows-1252" && text !== editable.text;
  const unmarked = isUtf16(encoding) && markLength(bytes) === 0;
  if (text.includes("\0") || (unmarked && damaged)) return undefined;
  const name = encoding.toUpperCase();
  const warnings = [
    damaged &&
      `The file is ${name}, but some of its bytes are no whole character. They read as U+FFFD, which old_text cannot match, and an edit leaves them as they are.`,
    unmarked && `The file has no byte-order mark, and was taken for ${name}.`,
    encoding === "windows-1252" && "The file is not UTF-8, and was taken for Windows-1252.",
  ].filter((warning) => warning !== false);
  return { text, encoding, warnings, editable };
}

/** The file's bytes, with `edited` in the place of its editable text. */
export const encode = ({ editable }: Saved, edited = editable.text): Buffer => editable.toBytes(edited);

/** Where `wanted` stands in a text, as start and end, with any kind of line end matching any other. */
function placesOf(text: string, wanted: string, overlapping: boolean): [number, number][] {
  const withLf = (lines: string) => lines.split(LINE_END).join("\n");
  const [plain, needle] = [withLf(text), withLf(wanted)];
  const origins = new Uint32Array(plain.length + 1);
  for (let at = 0, origin = 0; at < plain.length; at++)
    origins[at + 1] = origin += text.startsWith("\r\n", origin) ? 2 : 1;
  const places: [number, number][] = [];
  for (let at = plain.indexOf(needle); at >= 0; at = plain.indexOf(needle, at + (overlapping ? 1 : needle.length))) {
    places.push([origins[at] ?? 0, origins[at + needle.length] ?? 0]);
    // Enough to say that there are too many.
    if (overlapping && places.length === 10) break;
  }
  return places;
}

/** A text as it stands in a file's editable text, or undefined where the file's encoding cannot hold it. */
type Spelling = (text: string) => string | undefined;

export const spellingIn = ({ encoding, editable }: Saved, encoder: Encoder): Spelling =>
  editable.bytewise ? (text) => encoder(text, encoding)?.toString("latin1") : (text) => text;

/** Replaces the one match of `oldText`, or all. New lines end as the line of the match does. */
export function replaceIn(
  text: string,
  oldText: string,
  newText: string,
  all: boolean,
  longest = Infinity,
  spell: Spelling = (same) => same,
) {
  const [wanted, replacement] = [spell(oldText), spell(newText)];
  const places = wanted === undefined ? [] : placesOf(text, wanted, !all);
  if (places.length === 0) {
    const fix = "Copy it from read_file, with its indentation. Nothing was changed.";
    throw new Failure("not-found", `the file does not hold ${quote(oldText)}`, fix);
  }
  if (places.length > 1 && !all) {
    const lines = places.map(([start]) => text.slice(0, start).split(LINE_END).length);
    const fix = "Add the text around one of them to `old_text`, or pass replace_all=true. Nothing was changed.";
    throw new Failure("usage", `${quote(oldText)} is in the file more than once`, fix, { lines });
  }
  if (replacement === undefined) {
    const lacking = [...new Set(newText)].find((character) => spell(character) === undefined);
    const fix = "Leave that character out, or save the whole file as UTF-8 with write_file.";
    throw new Failure("usage", `the file is in windows-1252, which has no ${quote(lacking)}`, fix);
  }
  const ends = [...text.matchAll(new RegExp(LINE_END, "g"))];
  const newLines = replacement.split(LINE_END);
  let [edited, from, next] = ["", 0, 0];
  for (const [start, end] of places) {
    while (next < ends.length - 1 && (ends[next]?.index ?? 0) < start) next++;
    const lineEnd = ends[next]?.[0];
    edited += text.slice(from, start) + (lineEnd ? newLines.join(lineEnd) : replacement);
    from = end;
    if (edited.length > longest)
      throw new Failure("usage", "the edit would make the file too large", "Use terminal_execute.");
  }
  return { text: edited + text.slice(from), replacements: places.length };
}
