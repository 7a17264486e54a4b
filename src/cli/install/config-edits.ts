// Changes one entry in another program's file, by splices that leave every other character as it was written.
import { isDeepStrictEqual } from "node:util";
import { addJsonc, parseJsonc, spanInJsonc } from "../../base/settings/jsonc.ts";
import { addToml, parseToml, spanInToml, tomlValue } from "./toml.ts";

export type Table = Record<string, unknown>;
type Change = (old: unknown) => Table;
type EntryPath = [section: string, name: string];

interface Syntax {
  parse(text: string): unknown;
  /** Where a value is written. A number in the path is an index into a list. */
  spanOf(text: string, path: (string | number)[]): [start: number, end: number] | undefined;
  /** Inserts a key that is not there yet. */
  add(text: string, path: string[], value: unknown): string;
  write(value: unknown): string;
}

const JSONC: Syntax = { parse: parseJsonc, spanOf: spanInJsonc, add: addJsonc, write: JSON.stringify };
const TOML: Syntax = { parse: parseToml, spanOf: spanInToml, add: addToml, write: tomlValue };

const UNSAFE = "the entry cannot be written safely";

export const isRecord = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const plain = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item)));

function spanOf(syntax: Syntax, text: string, path: (string | number)[]): [number, number] {
  const span = syntax.spanOf(text, path);
  if (!span) throw new Error(UNSAFE);
  return span;
}

function replaceValue(syntax: Syntax, text: string, path: (string | number)[], value: unknown): string {
  const [start, end] = spanOf(syntax, text, path);
  return text.slice(0, start) + syntax.write(value) + text.slice(end);
}

/** Removes or inserts items until the lengths agree, and then changes those that differ in place. */
function updateList(syntax: Syntax, text: string, path: string[], old: unknown[], wanted: unknown[]): string {
  if (old.length > wanted.length) {
    const at = old.findIndex((item, index) => !isDeepStrictEqual(item, wanted[index]));
    const [start, end] = spanOf(syntax, text, [...path, at]);
    const shorter = text.slice(0, start) + text.slice(end).replace(/^\s*, */, "");
    return updateList(syntax, shorter, path, old.toSpliced(at, 1), wanted);
  }
  if (old.length < wanted.length) {
    const at = spanOf(syntax, text, path)[0] + 1;
    const item = wanted.at(-old.length - 1);
    const longer = text.slice(0, at) + syntax.write(item) + (old.length ? ", " : "") + text.slice(at);
    return updateList(syntax, longer, path, [item, ...old], wanted);
  }
  return wanted.reduce<string>(
    (edited, item, at) =>
      isDeepStrictEqual(item, old[at]) ? edited : replaceValue(syntax, edited, [...path, at], item),
    text,
  );
}

/** Writes the smallest values that differ. No key is ever removed. */
function update(syntax: Syntax, text: string, path: string[], old: unknown, wanted: unknown): string {
  if (isDeepStrictEqual(old, wanted)) return text;
  if (old === undefined) return syntax.add(text, path, wanted);
  if (Array.isArray(old) && Array.isArray(wanted)) return updateList(syntax, text, path, old, wanted);
  if (!isRecord(old) || !isRecord(wanted)) return replaceValue(syntax, text, path, wanted);
  return Object.entries(wanted).reduce(
    (edited, [key, value]) => update(syntax, edited, [...path, key], old[key], value),
    text,
  );
}

function edit(syntax: Syntax, text: string, [section, name]: EntryPath, change: Change): string {
  const whole = syntax.parse(text);
  if (!isRecord(whole)) throw new Error("it does not hold an object");
  const servers = whole[section] ?? {};
  if (!isRecord(servers)) throw new Error(`its "${section}" is not an object`);
  const entry = change(servers[name]);
  const result = update(syntax, text, [section, name], servers[name], entry);
  // A repeated key, or a slip in a splice, must not cost somebody their settings.
  const wanted = { ...whole, [section]: { ...servers, [name]: entry } };
  if (!isDeepStrictEqual(plain(syntax.parse(result)), plain(wanted))) throw new Error(UNSAFE);
  return result;
}

export const editJson = (text: string, path: EntryPath, change: Change): string => edit(JSONC, text, path, change);
export const editToml = (text: string, path: EntryPath, change: Change): string => edit(TOML, text, path, change);
