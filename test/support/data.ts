import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, makeHome } from "./glovebox.ts";

/** A home with a data root in it. `put` writes a file there, and returns its relative path. */
export function makeRoot(files = {}) {
  const home = makeHome();
  const root = join(home.folder, "root");
  const stderr = join(home.folder, "stderr");
  const put = (name, content) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
    return name;
  };
  mkdirSync(root);
  for (const [name, content] of Object.entries(files)) put(name, content);
  return {
    ...home,
    root,
    stderr,
    put,
    /** A data server, whose stderr goes to the file `stderr`. */
    async serve(env = {}, command = [BINARY]) {
      const redirected = ["/bin/sh", "-c", 'exec "$@" 2>>"$0"', stderr, ...command];
      const server = await home.serve({ GLOVEBOX_ROOT: root, ...env }, redirected);
      const tool =
        (name) =>
        (relative_path, args = {}, options = undefined) =>
          server.call(`glovebox_${name}`, { relative_path, ...args }, options);
      const aggregate = tool("aggregate");
      return {
        ...server,
        list: tool("list"),
        stat: tool("stat"),
        search: (path, pattern, args = {}, options = undefined) => tool("search")(path, { pattern, ...args }, options),
        csv: (path, args = {}) => aggregate(path, { format: "csv", ...args }),
        text: (path) => aggregate(path, { format: "text" }),
      };
    },
  };
}

export const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at)}\n`).join("");

const utf16 = (text) => Buffer.from(text, "utf16le");

/** Ways to save a text. Windows-1252 is right only for what Latin-1 has, and the euro sign. */
export const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16": (text) => utf16(`\ufeff${text}`),
  "UTF-16, big-endian": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16 with no mark": utf16,
  "Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
  "decomposed accents": (text) => Buffer.from(text.normalize("NFD")),
};

export const toCsv = (rows, delimiter = ",") =>
  rows
    .map((row) => row.map((cell) => (/["\n]/.test(cell) || `${cell}`.includes(delimiter) ? quoted(cell) : cell)))
    .map((row) => `${row.join(delimiter)}\n`)
    .join("");

const quoted = (cell) => `"${`${cell}`.replaceAll('"', '""')}"`;
