// Changes one value in another program's file, and keeps the rest as it was written.
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, patch } from "@decimalturn/toml-patch";
import { quote } from "../../base/errors.ts";
import { parseJsonc, setJsonc } from "../../base/settings/jsonc.ts";

export type Table = Record<string, unknown>;
type Change = (old: unknown) => Table;
type Path = [section: string, name: string];

export const isRecord = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const plain = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item)));

function edit(
  text: string,
  [section, name]: Path,
  change: Change,
  parse: (text: string) => unknown,
  rewrite: (wanted: Table, entry: Table, old: unknown) => string,
): string {
  const whole = parse(text);
  if (!isRecord(whole)) throw new Error("it does not hold an object");
  const servers = whole[section] ?? {};
  if (!isRecord(servers)) throw new Error(`its "${section}" is not an object`);
  const entry = change(servers[name]);
  const wanted = { ...whole, [section]: { ...servers, [name]: entry } };
  if (isDeepStrictEqual(plain(whole), plain(wanted))) return text;
  const result = rewrite(wanted, entry, servers[name]);
  // A repeated key, or a slip of the library's, must not cost somebody their settings.
  if (!isDeepStrictEqual(plain(parse(result)), plain(wanted))) throw new Error("the entry cannot be added safely");
  return result;
}

export const editJson = (text: string, path: Path, change: Change): string =>
  edit(text, path, change, parseJsonc, (_, entry, old) => {
    if (!isRecord(old)) return setJsonc(text, path, entry);
    const changed = Object.entries(entry).filter(([key, value]) => !isDeepStrictEqual(value, old[key]));
    return changed.reduce((edited, [key, value]) => setJsonc(edited, [...path, key], value), text);
  });

const tomlPairs = (table: Table): string[] =>
  Object.entries(table).map(
    ([key, item]) => `${key} = ${isRecord(item) ? `{ ${tomlPairs(item).join(", ")} }` : JSON.stringify(item)}`,
  );

/** A new table goes at the end under a header of its own, as the client writes it, unless its parent is inline. */
function addTable(text: string, [section, name]: Path, entry: Table): string {
  const inline = new RegExp(`^\\s*${section}\\s*=\\s*\\{(?=\\s*(\\}?))`, "m");
  if (inline.test(text))
    return text.replace(inline, (opening, empty) => `${opening} ${tomlPairs({ [name]: entry })}${empty ? " " : ","}`);
  const before = text.trim() ? [text.replace(/\r?\n$/, ""), ""] : [];
  return [...before, `[${section}.${name}]`, ...tomlPairs(entry), ""].join(text.includes("\r\n") ? "\r\n" : "\n");
}

export const editToml = (text: string, path: Path, change: Change): string =>
  edit(text, path, change, parseToml, (wanted, entry, old) => {
    const result = old === undefined ? addTable(text, path, entry) : patch(text, wanted);
    const lost = text.match(/(?<=^|\s)#[^"'\r\n]*$/gm)?.find((comment) => !result.includes(comment));
    if (lost) throw new Error(`the comment ${quote(lost)} would be lost`);
    return result;
  });
