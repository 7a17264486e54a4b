// What becomes of a client's earlier entry for glovebox. Only the words that name the program are ever replaced.
import { closeSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { logDropped } from "../../base/debug.ts";
import { expandHome } from "../../base/settings/folders.ts";
import { flagOf } from "../../base/settings/settings.ts";
import { LEGACY_MODE } from "../../base/settings/variables.ts";
import { findProgram } from "../../base/system/programs.ts";
import { isRecord, type Table } from "./config-edits.ts";

/** How a client starts glovebox. */
export interface ServerEntry {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Merged {
  entry: Table;
  /** One line for each change. They show nothing that stays, since that may be a secret. */
  changes: string[];
  warnings: string[];
}

/** The binary's name, or that of a release's file. */
const BINARY = /^glovebox(-v?\d[\w.+-]*)?(-linux(-\w+)?)?$/;
const ASSIGNMENT = /^\w+=/;

/** Other ways to start glovebox, or glovebox-mcp in its place. Each is matched word by word. */
const LAUNCHERS: RegExp[][] = [
  [/(^|\/)(npx|bunx)$/, /^glovebox(@[\w.^~-]+)?$/],
  [/(^|\/)(npx|bunx)$/, /^(-y|--yes)$/, /^glovebox(@[\w.^~-]+)?$/],
  [/(^|\/)bun$/, /\/src\/main\.ts$/],
  [/(^|\/)deno$/, /^run$/, /^-A$/, /\/src\/main\.ts$/],
  [/(^|\/)python[\d.]*$/, /glovebox.*\/server\.py$/i],
  [/(^|\/)uvx$/, /^glovebox-mcp$/],
  [/(^|\/)glovebox-mcp$/],
];

/** How clients let an entry name the home folder. */
const HOME_VARIABLE = /^\$(HOME|\{(HOME|env:HOME|userHome)\})(?=\/)/;

/** Somebody's script may bear the binary's name, and add limits of its own. */
function mayBeScript(written: string): boolean {
  const program = expandHome(written.replace(HOME_VARIABLE, "~"));
  // Only the client knows where another variable, or a relative path, leads.
  if (program.includes("$") || /^[^/]+\//.test(program)) return true;
  const path = findProgram(program);
  if (!path) return false;
  const start = Buffer.alloc(2);
  try {
    const file = openSync(path, "r");
    readSync(file, start);
    closeSync(file);
  } catch (cause) {
    logDropped("looking at a client's command", cause);
  }
  return String(start) === "#!";
}

/** Which words of a command line name the program, directly or after `env NAME=VALUE ...`. */
export function programWords(argv: string[], own: string[]): [start: number, end: number] | undefined {
  const start = basename(argv[0] ?? "") === "env" ? argv.findIndex((word, at) => at > 0 && !ASSIGNMENT.test(word)) : 0;
  const words = start < 0 ? [] : argv.slice(start);
  const [program = ""] = words;
  if (own.every((word, at) => word === words[at])) return [start, start + own.length];
  if (BINARY.test(basename(program))) return mayBeScript(program) ? undefined : [start, start + 1];
  const launcher = LAUNCHERS.find((patterns) => patterns.every((pattern, at) => pattern.test(words[at] ?? "")));
  return launcher && [start, start + launcher.length];
}

/** A flag, or an assignment after `env`, wins over the entry's variable: setting that would only seem to work. */
function requireEffective(variable: string, value: string, argv: string[]): void {
  const flag = flagOf(variable.replace(/^GLOVEBOX_/, "").toLowerCase());
  for (const [at, word] of argv.entries()) {
    const [, name = "", inline] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const sets = name === variable || [`-${flag}`, `--${flag}`, `--no-${flag}`].includes(flagOf(name));
    if (sets && (inline ?? argv[at + 1]) !== value)
      throw new Error(`its server "glovebox" has ${name} among its arguments, which would win over ${variable}`);
  }
}

export function partsOf(old: unknown): { earlier: Table; argv: string[]; env: Table } {
  if (!isRecord(old)) throw new Error('its server "glovebox" is not an object');
  if (old.url || old.httpUrl) throw new Error('its server "glovebox" is a remote one');
  const { command, args = [], env = {} } = old;
  const argv = Array.isArray(args) ? [command, ...args] : [];
  if (argv.length && argv.every((word) => typeof word === "string") && isRecord(env))
    return { earlier: old, argv, env };
  throw new Error('its server "glovebox" needs `command` as text, `args` as a list of texts and `env` as an object');
}

const show = (value: unknown) => (value === undefined ? "(none)" : JSON.stringify(value));
export const showWords = (words: string[]) => words.map(show).join(" ");

/** `fields` are those that the client needs in each entry. Throws where the old entry cannot be kept whole. */
export function mergeEntry(old: unknown, { command, args, env }: ServerEntry, fields: Table = {}): Merged {
  const own = [command, ...args];
  const variableChanges = (before: Table) =>
    Object.entries(env)
      .filter(([name, value]) => before[name] !== value)
      .map(([name, value]) => `${name}: ${show(before[name])} -> ${show(value)}`);
  if (old === undefined) {
    const entry = { ...fields, command, args, ...(Object.keys(env).length && { env }) };
    return { entry, changes: [`program: (none) -> ${showWords(own)}`, ...variableChanges({})], warnings: [] };
  }

  const { earlier, argv, env: before } = partsOf(old);
  const changes = variableChanges(before);
  const span = programWords(argv, own);
  if (!span) {
    const starts = `its server "glovebox" starts ${show(basename(argv[0]?.split(/\s/)[0] ?? ""))}`;
    if (!argv.some((word) => /glovebox/i.test(word))) throw new Error(`${starts}, which is not known to be glovebox`);
    if (changes.length) throw new Error(`${starts}, a wrapper that may not pass variables on`);
    const warning = `${starts}, a wrapper that may set limits. It was left as it is: see that it runs ${showWords(own)}.`;
    return { entry: earlier, changes: [], warnings: [warning] };
  }
  for (const [name, value] of Object.entries(env)) requireEffective(name, value, argv);

  const program = argv.slice(...span);
  const [first, ...rest] = argv.toSpliced(span[0], program.length, ...own);
  const variables = { ...before, ...env };
  if (!isDeepStrictEqual(program, own)) {
    const inContainer =
      /^\s*container\s*$/i.test(String(before[LEGACY_MODE])) || argv.includes(`${LEGACY_MODE}=container`);
    if (inContainer && !variables.GLOVEBOX_ISOLATION)
      throw new Error(
        `its server "glovebox" has ${LEGACY_MODE}=container, which is lost without --isolation container`,
      );
    changes.unshift(`program: ${showWords(program)} -> ${showWords(own)}`);
  }
  for (const [name, value] of Object.entries(fields))
    if (earlier[name] !== value) changes.push(`${name}: ${show(earlier[name])} -> ${show(value)}`);
  const entry = {
    ...earlier,
    ...fields,
    command: first,
    ...((earlier.args || rest.length) && { args: rest }),
    ...(Object.keys(variables).length && { env: variables }),
  };
  return { entry, changes, warnings: [] };
}
