import { isAscii, isUtf8 } from "node:buffer";
import { LONGEST_LINE, type Note, Refusal } from "../wording.ts";

/** Zip (and so xlsx and ods), gzip, and the old Office formats. */
const PACKED = ["504b0304", "1f8b", "d0cf11e0"];
/** UTF-32 in both orders, and PDF. */
const UNREADABLE = ["fffe0000", "0000feff", "25504446"];
const SNIFFED_BYTES = 4096;
const [LF, CR] = [10, 13];

function sniff(start: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  const magic = start.toString("hex", 0, 4);
  if (PACKED.some((known) => magic.startsWith(known))) throw new Refusal("packed");
  if (UNREADABLE.includes(magic)) throw new Refusal("binary");
  if (magic.startsWith("fffe")) return "utf-16le";
  if (magic.startsWith("feff")) return "utf-16be";
  // Zero bytes at the very end are padding, or a log that a crash cut off.
  const sample = start.subarray(0, Math.min(SNIFFED_BYTES, start.findLastIndex(Boolean) + 1));
  let [even, odd, controls] = [0, 0, 0];
  sample.forEach((byte, at) => {
    if (byte === 0) at % 2 ? odd++ : even++;
    if (byte < 7 || (byte > CR && byte < 26)) controls++;
  });
  // Without a mark, UTF-16 shows in the zero half of each ASCII character.
  const [fewer, more] = [Math.min(even, odd), Math.max(even, odd)];
  if (more > 1 && more * 20 > sample.length && fewer * 4 < more) return odd > even ? "utf-16le" : "utf-16be";
  if (controls > 2 && controls * 50 > sample.length) throw new Refusal("binary");
  return "utf-8";
}

/** UTF-8, and Windows-1252 for each line that is not: one file may have been added to by several programs. */
function decodeLines(bytes: Buffer, notes: Set<Note>): string {
  if (isAscii(bytes)) return bytes.toString("latin1");
  if (isUtf8(bytes)) return bytes.toString();
  notes.add("windows-1252");
  const legacy = new TextDecoder("windows-1252");
  let text = "";
  for (let start = 0; start < bytes.length; ) {
    const line = bytes.subarray(start, bytes.indexOf(LF, start) + 1 || bytes.length);
    text += isUtf8(line) ? line.toString() : legacy.decode(line);
    start += line.length;
  }
  return text;
}

function* decode(chunks: Iterable<Buffer>, narrow: (bytes: Buffer) => string): Generator<string> {
  let encoding: string | undefined;
  let wide: TextDecoder | undefined;
  let held: Buffer[] = [];
  let heldBytes = 0;
  for (let chunk of chunks) {
    if (!encoding) {
      encoding = sniff(chunk);
      if (encoding !== "utf-8") wide = new TextDecoder(encoding);
      else if (chunk.toString("hex", 0, 3) === "efbbbf") chunk = chunk.subarray(3);
    }
    if (wide) {
      yield wide.decode(chunk, { stream: true });
      continue;
    }
    const end = chunk.lastIndexOf(LF) + 1 || chunk.lastIndexOf(CR) + 1;
    if (end > 0) {
      yield narrow(Buffer.concat([...held, chunk.subarray(0, end)]));
      [held, heldBytes] = [[], 0];
    }
    held.push(Buffer.from(chunk.subarray(end)));
    heldBytes += chunk.length - end;
    if (heldBytes > LONGEST_LINE) throw new Refusal("long-line");
  }
  yield wide ? wide.decode() : narrow(Buffer.concat(held));
}

/** The matcher marks its finds with zeros, so the text keeps none. */
const tidy = (text: string): string =>
  (text.includes("\r") ? text.replace(/\r\r?\n|\r/g, "\n") : text).replaceAll("\0", "\ufffd").normalize();

/**
 * A file's text in blocks of whole lines, each ended by `\n`. A chunk's memory may be used again for the next.
 * With `linesOnly`, letters outside ASCII come out wrong, and sooner.
 */
export function* blocksOf(chunks: Iterable<Buffer>, notes: Set<Note>, linesOnly = false): Generator<string> {
  const narrow = (bytes: Buffer) => (linesOnly ? bytes.toString("latin1") : decodeLines(bytes, notes));
  let rest = "";
  for (const piece of decode(chunks, narrow)) {
    // A carriage return near the end may be the first part of a line break.
    const end = piece.lastIndexOf("\n") + 1 || piece.slice(0, -2).lastIndexOf("\r") + 1;
    if (end > 0) yield tidy(rest + piece.slice(0, end));
    rest = end > 0 ? piece.slice(end) : rest + piece;
    if (rest.length > LONGEST_LINE) throw new Refusal("long-line");
  }
  // DOS programs end a file with Ctrl-Z.
  let end = rest.length;
  while (end > 0 && "\0\x1a".includes(rest.charAt(end - 1))) end--;
  const last = tidy(rest.slice(0, end));
  if (last) yield last.endsWith("\n") ? last : `${last}\n`;
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
