import { shorten } from "../../base/text.ts";
import { compare } from "../../perception/changes.ts";
import { compactLine } from "../../perception/compact.ts";
import type { ScreenElement } from "../../protocol/elements.ts";
import { fitItems } from "../tokens.ts";
import { NOT_ALL_FIT } from "./changes.ts";
import { MAX_LISTED } from "./parse.ts";

const MAX_GONE_LABEL = 40;
const MAX_NAMED_GONE = 20;

/** With `whole`, the lines are no changes but the screen as a compact parse lists it, since that was shorter. */
export type Diff = { diff: string[]; whole?: true; truncated?: true };

const sizeOf = (lines: string[]) => Buffer.byteLength(JSON.stringify(lines));

/** Ids in order, with each run as its two ends: `3-7,12`. */
function idRanges(elements: ScreenElement[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const id of elements.map((element) => element.id).sort((a, b) => a - b)) {
    const range = ranges.at(-1);
    if (range?.[1] === id - 1) range[1] = id;
    else ranges.push([id, id]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join();
}

const goneLine = ({ id, type, label }: ScreenElement) => `- ${id} ${type} ${shorten(label, MAX_GONE_LABEL)}`.trim();

/**
 * The changes as compact lines, marked `+` for appeared, `~` for changed and `-` for gone, and what a client knows of
 * the screen after them. They are never longer than a compact parse of `after`: first what has gone is reduced to its
 * ids, and then that parse takes their place.
 */
export function fitDiff(before: ScreenElement[], after: ScreenElement[], budget: number) {
  const { appeared, changed, disappeared } = compare(before, after);
  const parse = fitItems(after.slice(0, MAX_LISTED).map(compactLine), budget);
  const present = [
    ...appeared.map((element) => `+ ${compactLine(element)}`),
    ...changed.map((element) => `~ ${compactLine(element)}`),
  ];
  const named = [...present, ...disappeared.map(goneLine)];
  const brief = disappeared.length ? [...present, `- ${idRanges(disappeared)}`] : present;
  // A page that is replaced would otherwise be listed twice: as gone, and as new.
  const choices = disappeared.length > MAX_NAMED_GONE ? [brief] : [named, brief];
  const lines = choices.find((one) => sizeOf(one) <= sizeOf(parse) && fitItems(one, budget).length === one.length);
  if (lines) return { fields: { diff: lines } satisfies Diff, known: after, warnings: [] };
  const fields: Diff = { diff: parse, whole: true, ...(parse.length < after.length && { truncated: true }) };
  return { fields, known: after.slice(0, parse.length), warnings: fields.truncated ? [NOT_ALL_FIT] : [] };
}
