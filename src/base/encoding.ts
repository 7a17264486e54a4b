// Bytes to text and back, for every file that a person saved.
import { isUtf8 } from "node:buffer";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

const BYTE_ORDER_MARKS = [
  ["utf-8", Buffer.of(0xef, 0xbb, 0xbf)],
  ["utf-16le", Buffer.of(0xff, 0xfe)],
  ["utf-16be", Buffer.of(0xfe, 0xff)],
] as const;
const SAMPLE_BYTES = 4096;

const markOf = (bytes: Buffer) => BYTE_ORDER_MARKS.find(([, mark]) => mark.equals(bytes.subarray(0, mark.length)));

export const markLength = (bytes: Buffer): number => markOf(bytes)?.[1].length ?? 0;

export const isUtf16 = (encoding: Encoding): boolean => encoding === "utf-16le" || encoding === "utf-16be";

/** Without a byte-order mark, UTF-16 shows in the zero half of each ASCII character. */
function unmarkedUtf16(bytes: Buffer): Encoding | undefined {
  // Zero bytes at the very end are padding, or a log that a crash cut off.
  const sample = bytes.subarray(0, Math.min(SAMPLE_BYTES, bytes.findLastIndex(Boolean) + 1));
  const zeros = (side: number) => sample.filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  const [fewer, more] = [Math.min(even, odd), Math.max(even, odd)];
  if (more > 1 && more * 20 > sample.length && fewer * 4 < more) return odd > even ? "utf-16le" : "utf-16be";
  // A text with few ASCII characters is known by its first, if the rest is whole in that byte order.
  if (bytes.length % 2 || !bytes[0] === !bytes[1]) return undefined;
  const encoding = bytes[0] ? "utf-16le" : "utf-16be";
  const start = new TextDecoder(encoding).decode(bytes.subarray(0, SAMPLE_BYTES), { stream: true });
  return /[\0\ufffd]/.test(start) ? undefined : encoding;
}

/**
 * UTF-8 where over two thirds of the characters outside ASCII are whole: Windows-1252 makes a few whole ones by chance,
 * as in „Fuß“. A last one that is cut short does not count.
 */
export function utf8OrWindows(bytes: Buffer): "utf-8" | "windows-1252" {
  if (isUtf8(bytes)) return "utf-8";
  const characters = bytes.toString().replace(/\p{ASCII}+|\ufffd$/gu, "");
  return characters.replaceAll("\ufffd", "").length * 3 > characters.length * 2 ? "utf-8" : "windows-1252";
}

/**
 * Not a statistical detector: chardet and jschardet take UTF-16 without a mark for binary data or for the other byte
 * order, above all in tables of numbers.
 */
export const encodingOf = (bytes: Buffer): Encoding =>
  markOf(bytes)?.[0] ?? unmarkedUtf16(bytes) ?? utf8OrWindows(bytes);

/** Drops a byte-order mark, and gives U+FFFD for bytes that are no character. */
export const decodeText = (bytes: Buffer, encoding = encodingOf(bytes)): string =>
  new TextDecoder(encoding).decode(bytes);

/** Gives undefined for a text with a character that the encoding lacks. */
export type Encoder = (text: string, encoding: Encoding) => Buffer | undefined;

/** The library is loaded only by a process that edits a file. */
export async function loadEncoder(): Promise<Encoder> {
  const { default: iconv } = await import("iconv-lite");
  return (text, encoding) => {
    const bytes = iconv.encode(text, encoding);
    return encoding !== "windows-1252" || decodeText(bytes, encoding) === text ? bytes : undefined;
  };
}

/** A file's content as a string that can be spliced, and then saved with every other byte as it was. */
export interface EditableText {
  /** Without the byte-order mark. */
  text: string;
  /** Each character stands for one byte, since the file is neither UTF-16 nor valid UTF-8. */
  bytewise: boolean;
  toBytes(text: string): Buffer;
}

export function editableText(bytes: Buffer, encoding = encodingOf(bytes)): EditableText {
  const view = isUtf16(encoding) ? "utf16le" : isUtf8(bytes) ? "utf8" : "latin1";
  const ordered = (part: Buffer) => (encoding === "utf-16be" ? Buffer.from(part).swap16() : part);
  const [start, end] = [markLength(bytes), bytes.length - (isUtf16(encoding) ? bytes.length % 2 : 0)];
  return {
    text: ordered(bytes.subarray(start, end)).toString(view),
    bytewise: view === "latin1",
    toBytes: (text) => Buffer.concat([bytes.subarray(0, start), ordered(Buffer.from(text, view)), bytes.subarray(end)]),
  };
}
