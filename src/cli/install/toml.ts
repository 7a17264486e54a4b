// Finds and inserts values in TOML. The library's own `patch` would rewrite line ends and spacing all over the file.
import { parse, parseDocument } from "@decimalturn/toml-patch";
import { messageOf } from "../../base/errors.ts";

type Path = (string | number)[];

/** As much of the library's syntax tree as is needed here. It does not export its own types. */
interface Node {
  type: string;
  loc: Record<"start" | "end", { line: number; column: number }>;
  key?: Node;
  item?: Node;
  items?: Node[];
  value?: unknown;
}

/** A table under a header, the top of the file, or a value. */
interface Part {
  type: string;
  path: Path;
  start: number;
  end: number;
  /** The table in which it is written. With dotted keys, that is not its parent. */
  holder?: Part;
}

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "loc" in value;
const startsWith = (path: Path, start: Path) => start.every((key, at) => path[at] === key);

export function parseToml(text: string): unknown {
  try {
    return parse(text);
  } catch (cause) {
    // The library's message quotes the line, which may hold a secret.
    const line = /^Error parsing TOML \((\d+)/.exec(messageOf(cause))?.[1];
    throw new Error(`it is not valid TOML${line ? ` (line ${line})` : ""}`, { cause });
  }
}

function partsOf(text: string): Part[] {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offset = ({ line, column }: Node["loc"]["start"]) => (lineStarts[line - 1] ?? 0) + column;
  const keysOf = (key?: Node): Path => (Array.isArray(key?.value) ? key.value : key ? keysOf(key.item) : []);
  const parts: Part[] = [];
  const visit = (node: Node, path: Path, holder: Part): void => {
    const own = [...path, ...keysOf(node.key)];
    // A list's item and a key's pair only wrap a value.
    const wrapped = node.item ?? node.value;
    if (isNode(wrapped)) visit(wrapped, own, holder);
    else if (node.type !== "Comment") {
      const { start, end } = (node.key ?? node).loc;
      const part = { type: node.type, path: own, start: offset(start), end: offset(end), holder };
      parts.push(part);
      const items = node.items?.filter(({ type }) => type !== "Comment") ?? [];
      for (const [at, item] of items.entries()) visit(item, node.type === "InlineArray" ? [...own, at] : own, part);
    }
  };
  const top = { type: "Document", path: [], start: 0, end: 0 };
  for (const block of parseDocument(text).cst) visit(block, [], top);
  return parts;
}

export function spanInToml(text: string, path: Path): [number, number] | undefined {
  const part = partsOf(text).find((one) => one.path.length === path.length && startsWith(one.path, path));
  return part && [part.start, part.end];
}

const keyOf = (path: Path) => path.map((key) => (/^[\w-]+$/.test(`${key}`) ? key : JSON.stringify(key))).join(".");
const pairsOf = (table: object) => Object.entries(table).map(([key, value]) => `${keyOf([key])} = ${tomlValue(value)}`);

export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  return typeof value === "object" && value ? `{ ${pairsOf(value).join(", ")} }` : JSON.stringify(value);
}

/** Inserts a key beside its siblings. A new server goes at the end under a header, as the client writes it. */
export function addToml(text: string, path: string[], value: unknown): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const insert = (at: number, added: string) => text.slice(0, at) + added + text.slice(at);
  const parts = partsOf(text);
  const parent = path.slice(0, -1);
  const family = parts.filter((part) => startsWith(part.path, parent));
  const holder =
    family.find((part) => part.path.length === parent.length) ??
    family.find((part) => !part.type.startsWith("Table"))?.holder;
  const fits = holder && holder.path.length <= parent.length;
  const pair = `${keyOf(path.slice(holder?.path.length))} = ${tomlValue(value)}`;
  const last = parts.findLast((part) => part.holder === holder && !part.type.startsWith("Table"));
  if (fits && holder.type === "InlineTable")
    return last ? insert(last.end, `, ${pair}`) : insert(holder.start + 1, ` ${pair} `);
  const isServer = path.length === 2;
  if (fits && !isServer) {
    const { end } = last ?? holder;
    return insert(end + text.slice(end).search(/\r?\n|$/), eol + pair);
  }
  const [header, table] = isServer ? [path, Object(value)] : [parent, { [String(path.at(-1))]: value }];
  const gap = text === "" ? "" : text.endsWith("\n") ? eol : eol + eol;
  return text + gap + [`[${keyOf(header)}]`, ...pairsOf(table), ""].join(eol);
}
