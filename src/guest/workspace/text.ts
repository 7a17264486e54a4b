import { Failure, quote } from "../../base/errors.ts";
import { encodingOf } from "../../base/files.ts";

const BOM = "\ufeff";
const LINE_END = /\r\n|\n|\r/;

/** A text file's content, and how it was saved. */
export interface Saved {
  text: string;
  encoding: ReturnType<typeof encodingOf>;
  bom: boolean;
}

/** Undefined for bytes that are no text, or that would not be saved again as they are. */
export function decode(bytes: Uint8Array): Saved | undefined {
  const encoding = encodingOf(bytes);
  const whole = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  const bom = whole.startsWith(BOM);
  const saved = { text: bom ? whole.slice(1) : whole, encoding, bom };
  return !whole.includes("\0") && encode(saved).equals(bytes) ? saved : undefined;
}

export function encode({ text, encoding, bom }: Saved): Buffer {
  const whole = bom ? BOM + text : text;
  if (encoding === "utf-8") return Buffer.from(whole);
  if (encoding === "utf-16le") return Buffer.from(whole, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(whole, "utf16le").swap16();
  const alphabet = new TextDecoder(encoding).decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  return Buffer.from(
    Array.from(whole, (character) => {
      const byte = alphabet.indexOf(character);
      if (byte >= 0) return byte;
      const fix = "Leave that character out, or save the whole file as UTF-8 with write_file.";
      throw new Failure("usage", `the file is in ${encoding}, which has no ${quote(character)}`, fix);
    }),
  );
}

/** Where `wanted` stands in a text, as start and end, with any kind of line end matching any other. */
function placesOf(text: string, wanted: string, overlapping: boolean): [number, number][] {
  const level = (lines: string) => lines.split(LINE_END).join("\n");
  const [plain, needle] = [level(text), level(wanted)];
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

/** Replaces the one match of `oldText`, or all. New lines end as the line of the match does. */
export function replaceIn(text: string, oldText: string, newText: string, all: boolean, longest = Infinity) {
  const places = placesOf(text, oldText, !all);
  if (places.length === 0) {
    const fix = "Copy it from read_file, with its indentation. Nothing was changed.";
    throw new Failure("not-found", `the file does not hold ${quote(oldText)}`, fix);
  }
  if (places.length > 1 && !all) {
    const lines = places.map(([start]) => text.slice(0, start).split(LINE_END).length);
    const fix = "Add the text around one of them to `old_text`, or pass replace_all=true. Nothing was changed.";
    throw new Failure("usage", `${quote(oldText)} is in the file more than once`, fix, { lines });
  }
  const ends = [...text.matchAll(new RegExp(LINE_END, "g"))];
  const newLines = newText.split(LINE_END);
  let [edited, from, next] = ["", 0, 0];
  for (const [start, end] of places) {
    while (next < ends.length - 1 && (ends[next]?.index ?? 0) < start) next++;
    const lineEnd = ends[next]?.[0];
    edited += text.slice(from, start) + (lineEnd ? newLines.join(lineEnd) : newText);
    from = end;
    if (edited.length > longest)
      throw new Failure("usage", "the edit would make the file too large", "Use terminal_execute.");
  }
  return { text: edited + text.slice(from), replacements: places.length };
}
