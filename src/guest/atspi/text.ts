import { findWords } from "../../base/content/words.ts";
import { shorten } from "../../base/text.ts";
import { MAX_CONTENT } from "../../protocol/content.ts";
import { type AccessibilityBus, isNull, type Ref } from "./bus.ts";

export const MAX_READ = 200_000;

/** Collapses white space, and drops the marks that stand for embedded objects. */
export const tidy = (text = ""): string => text.replace(/[\s\ufffc]+/g, " ").trim();

/** Whether a text is only the dots that hide a password. */
export const isMasked = (text: string): boolean => /^[•●*]+$/.test(text);

export async function readText(bus: AccessibilityBus, ref: Ref, longest = MAX_READ): Promise<string | undefined> {
  const length = await bus.get<number>(ref, "Text.CharacterCount");
  return length
    ? bus.call<string>(ref, "Text.GetText", "ii", 0, Math.min(length, longest))
    : length === 0
      ? ""
      : undefined;
}

export const readName = async (bus: AccessibilityBus, ref: Ref | undefined): Promise<string> =>
  ref && !isNull(ref) ? tidy(await bus.get<string>(ref, "Accessible.Name")) : "";

export const readWholeText = (bus: AccessibilityBus, ref: Ref): Promise<string | undefined> =>
  readText(bus, ref, MAX_CONTENT);

/** Turns indexes into a node's text into its offsets. GTK counts code points, and Qt and LibreOffice count as strings do. */
export async function offsetsIn(bus: AccessibilityBus, ref: Ref, text: string): Promise<(index: number) => number> {
  const pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map(({ index }) => index);
  if (pairs.length === 0 || (await bus.get<number>(ref, "Text.CharacterCount")) === text.length)
    return (index) => index;
  return (index) => index - pairs.filter((at) => at < index).length;
}

/** A long text is cut: around `query` if it has that, else at its end, or with `fromEnd` at its start. */
export function excerpt(text: string, query: string, longest: number, fromEnd = false): string {
  if (text.length <= longest) return text;
  const at = query ? (findWords(text, query)[0]?.start ?? text.toLowerCase().indexOf(query.toLowerCase())) : -1;
  const from = Math.max(0, at >= 0 ? at - 60 : fromEnd ? text.length - longest + 1 : 0);
  return shorten(`${from ? "…" : ""}${text.slice(from)}`, longest);
}

/** The text of a node whose children are its paragraphs. */
export async function readParagraphs(bus: AccessibilityBus, ref: Ref): Promise<string | undefined> {
  const paragraphs = await bus.call<Ref[]>(ref, "Accessible.GetChildren");
  return paragraphs && (await Promise.all(paragraphs.map((one) => readText(bus, one)))).join("\n");
}

export async function selectedText(bus: AccessibilityBus, ref: Ref): Promise<string> {
  const [start = 0, end = 0] = (await bus.call<number[]>(ref, "Text.GetSelection", "i", 0)) ?? [];
  return start === end
    ? ""
    : ((await bus.call<string>(ref, "Text.GetText", "ii", Math.min(start, end), Math.max(start, end))) ?? "");
}
