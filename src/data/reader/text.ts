import { isAscii, isUtf8 } from "node:buffer";
import { decodeText, type Encoding, encodingOf, isUtf16, markLength, utf8OrWindows } from "../../base/encoding.ts";
import { LONGEST_LINE, type Note, Refusal } from "../wording.ts";

/** Zip (and so xlsx and ods), gzip, and the old Office formats. */
const PACKED = ["504b0304", "1f8b", "d0cf11e0"];
/** UTF-32 in both orders, and PDF. */
const UNREADABLE = ["fffe0000", "0000feff", "25504446"];
const SAMPLE_BYTES = 4096;
const [LF, CR] = [10, 13];

/** The encoding of a file that starts so, unless it is no text. */
function requireText(start: Buffer): Encoding {
  const magic = start.toString("hex", 0, 4);
  if (PACKED.some((known) => magic.startsWith(known))) throw new Refusal("packed");
  if (UNREADABLE.includes(magic)) throw new Refusal("binary");
  const encoding = encodingOf(start);
  // Zero bytes at the very end are padding, or a log that a crash cut off.
  const sample = start.subarray(0, Math.min(SAMPLE_BYTES, start.findLastIndex(Boolean) + 1));
  const controls = sample.filter((byte) => byte < 7 || (byte > CR && byte < 26)).length;
  if (!isUtf16(encoding) && controls > 2 && controls * 50 > sample.length) throw new Refusal("binary");
  return encoding;
}

/** Each line is UTF-8 or Windows-1252 by itself: several programs may have added to one file. */
function decodeLines(bytes: Buffer, notes: Set<Note>): string {
  if (isAscii(bytes)) return bytes.toString("latin1");
  if (isUtf8(bytes)) return bytes.toString();
  // The usual case, at once: nothing outside ASCII is UTF-8.
  if (!/[\x80-\ufffc]/.test(bytes.toString())) {
    notes.add("windows-1252");
    return decodeText(bytes, "windows-1252");
  }
  let text = "";
  for (let start = 0; start < bytes.length; ) {
    const line = bytes.subarray(start, bytes.indexOf(LF, start) + 1 || bytes.length);
    if (isUtf8(line)) text += line.toString();
    else {
      const encoding = utf8OrWindows(line);
      notes.add(encoding === "utf-8" ? "damaged-utf-8" : encoding);
      text += decodeText(line, encoding);
    }
    start += line.length;
  }
  return text;
}

function* decode(chunks: Iterable<Buffer>, narrow: (bytes: Buffer) => string): Generator<string> {
  let encoding: Encoding | undefined;
  let wide: TextDecoder | undefined;
  let held: Buffer[] = [];
  let heldBytes = 0;
  for (let chunk of chunks) {
    if (!encoding) {
      encoding = requireText(chunk);
      if (isUtf16(encoding)) wide = new TextDecoder(encoding);
      else chunk = chunk.subarray(markLength(chunk));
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
