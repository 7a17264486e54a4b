// `{{name}}` in a flow's texts. A value stays text wherever it is put.
import { basename } from "node:path";
import { join, split } from "shlex";
import { Failure, messageOf, quote } from "../base/errors.ts";

export type Values = Record<string, string>;

export const NAME = /^[A-Za-z_][\w-]{0,63}$/;
/** `{{{{` stands for two braces that begin no name. */
const PLACEHOLDER = /\{\{\{\{|\{\{\s*([A-Za-z_][\w-]*(?:\.name)?)\s*\}\}/g;

/** `{{file.name}}` is the last part of the path in `file`, as a window's title or a list of files shows it. */
export const fileNames = (values: Values): Values =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`${name}.name`, basename(value)]));

export const withFileNames = (values: Values): Values => ({ ...values, ...fileNames(values) });

export const escapeTemplate = (text: string): string => text.replaceAll("{{", "{{{{");

/** Literal text and names, in order. */
export function partsOf(template: string): (string | { name: string })[] {
  const parts: ReturnType<typeof partsOf> = [];
  let from = 0;
  for (const { index, 0: all, 1: name } of template.matchAll(PLACEHOLDER)) {
    parts.push(template.slice(from, index), name ? { name } : "{{");
    from = index + all.length;
  }
  return [...parts, template.slice(from)].filter((part) => part !== "");
}

export function namesIn(data: unknown): string[] {
  if (typeof data === "string") return partsOf(data).flatMap((part) => (typeof part === "string" ? [] : part.name));
  return typeof data === "object" && data !== null ? Object.values(data).flatMap(namesIn) : [];
}

export function fillIn(template: string, values: Values, encode = (value: string, _at: number) => value): string {
  return partsOf(template)
    .map((part, at) => (typeof part === "string" ? part : encode(values[part.name] ?? "", at)))
    .join("");
}

const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch (cause) {
    throw new Failure(
      "usage",
      `the command ${quote(command)} cannot be split: ${messageOf(cause)}`,
      "Close each quote, as in a shell.",
    );
  }
}

function fillArgument(tool: string, name: string, template: string, values: Values): string {
  if (namesIn(template).length === 0) return fillIn(template, values);
  const refuse = (value: string, why: string, fix: string): never => {
    throw new Failure("usage", `the value ${quote(value)} ${why}`, fix);
  };
  // At its start, a value is the address itself, or its origin.
  if (name === "url")
    return fillIn(template, values, (value, at) => (at ? encodeURIComponent(value.toWellFormed()) : value));
  if (name === "js") return fillIn(template, values, (value) => value.replace(/[^A-Za-z0-9]/g, unicodeEscape));
  if (tool === "terminal_execute" && name === "command")
    return fillIn(template, values, (value) =>
      /^[\w@%+=:,./-]*$/.test(value) ? value : refuse(value, "would be read by a shell", "Have the step use `args`."),
    );
  if (name === "command" || name === "app") return join(wordsOf(template).map((word) => fillIn(word, values)));
  const text = fillIn(template, values);
  if (/^(within|from|to)$/.test(name) && /^\s*id:\d+\s*$/.test(text))
    refuse(text, "would be taken for an id", "A flow finds its targets by their text.");
  return text;
}

export function fillArguments(tool: string, args: Record<string, unknown>, values: Values): Record<string, unknown> {
  const fill = (name: string, value: unknown): unknown => {
    if (typeof value === "string") return fillArgument(tool, name, value, values);
    if (Array.isArray(value)) return value.map((item) => fill(name, item));
    return typeof value === "object" && value !== null ? fillArguments(tool, { ...value }, values) : value;
  };
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, fill(name, value)]));
}

export interface TextPattern {
  /** Undefined where the text does not match. Else what stands in the place of each name that has no value. */
  match(text: string): Values | undefined;
  /** The longest part that a match must hold. */
  query: string;
}

const WORD = "[\\p{L}\\p{N}]";
const LONGEST_TEXT = 500;

/** A text to look for, in any case. `*` stands for anything, and a value matches only as whole words. */
export function patternOf(template: string, values: Values): TextPattern {
  const literal = (text: string) => text.split(/\s+/).map(RegExp.escape).join("\\s+");
  const parts = partsOf(template.trim());
  const unknown = (part: (typeof parts)[number]) => typeof part !== "string" && !Object.hasOwn(values, part.name);
  const source = parts.map((part, at) => {
    if (typeof part === "string") return part.split("*").map(literal).join(".*?");
    if (unknown(part)) return `${at === 0 ? "^" : ""}(.+?)${at === parts.length - 1 ? "$" : ""}`;
    const [before, after] = [at === 0 ? `(?<!${WORD})` : "", at === parts.length - 1 ? `(?!${WORD})` : ""];
    // A longer value could match no text either, and would pass the limit on a regular expression's size.
    const value = (values[part.name] ?? "")
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, LONGEST_TEXT + 1);
    return before + literal(value) + after;
  });
  const pattern = new RegExp(source.join(""), "isu");
  const names = parts.filter(unknown).flatMap((part) => (typeof part === "string" ? [] : part.name));
  const pieces = parts.flatMap((part) => (typeof part === "string" ? part.split("*") : (values[part.name] ?? "")));
  return {
    match(text) {
      const found = pattern.exec(text.slice(0, LONGEST_TEXT));
      return found ? Object.fromEntries(names.map((name, at) => [name, found[at + 1]?.trim() ?? ""])) : undefined;
    },
    query: pieces.reduce((longest, piece) => (piece.trim().length > longest.length ? piece.trim() : longest), ""),
  };
}
