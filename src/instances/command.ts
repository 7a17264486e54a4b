import { split } from "shlex";
import { Failure, messageOf, quote } from "../base/errors.ts";
import type { Size } from "../protocol/desktop.ts";
import { DEFAULT_DISPLAY, LARGEST_DISPLAY } from "../protocol/supervisor.ts";

export const DEFAULT_SIZE = `${DEFAULT_DISPLAY.width}x${DEFAULT_DISPLAY.height}`;
const SMALLEST = 100;
const MAX_COMMAND = 32_000;

export function parseSize(text: string): Size {
  const [, width = 0, height = 0] = (/^\s*(\d{1,6})\s*[x×*,]\s*(\d{1,6})\s*$/i.exec(text) ?? []).map(Number);
  if (width >= SMALLEST && height >= SMALLEST && width <= LARGEST_DISPLAY.width && height <= LARGEST_DISPLAY.height) {
    return { width, height };
  }
  const largest = `${LARGEST_DISPLAY.width}x${LARGEST_DISPLAY.height}`;
  throw new Failure(
    "usage",
    `${quote(text)} is not a usable size`,
    `Give WIDTHxHEIGHT, from ${SMALLEST}x${SMALLEST} to ${largest}.`,
  );
}

/** Splits a command as a shell would, and expands nothing. */
export function splitCommand(command: string): string[] {
  const invalid = (why: string, fix: string) => new Failure("usage", `the command ${quote(command)} ${why}`, fix);
  if (command.length > MAX_COMMAND) throw invalid(`is longer than ${MAX_COMMAND} characters`, "Put it in a script.");
  let words: string[];
  try {
    words = split(command);
  } catch (cause) {
    throw invalid(`cannot be split: ${messageOf(cause)}`, "Close each quote, as in a shell.");
  }
  if (!words[0]) throw invalid("names no program", 'Give one, such as "chromium https://example.com".');
  if (words.some((word) => word.includes("\0"))) throw invalid("holds a zero byte", "Remove it.");
  return words;
}
