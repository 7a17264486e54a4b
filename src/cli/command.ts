import { accessSync, constants, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type ArgsDef, parseArgs } from "citty";
import { createConsola, type LogType } from "consola/core";
import { debugToStderr } from "../base/debug.ts";
import { Failure, type FailureFields, messageOf, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { expandHome } from "../base/settings/folders.ts";
import {
  flagOf,
  loadSettings,
  readSwitch,
  SETTINGS,
  type SettingName,
  type Settings,
  variableOf,
} from "../base/settings/settings.ts";

const MARKS: Partial<Record<LogType, [mark: string, colour: number]>> = {
  success: ["✔", 32],
  warn: ["warning:", 33],
  error: ["error:", 31],
};

/**
 * Words for people. They go to stderr, so that stdout holds only what programs read. consola's own reporter would add
 * 5 ms to every command.
 */
export const log = createConsola({ level: 3, throttle: 0 }).addReporter({
  log({ type, args }) {
    const [mark, colour] = MARKS[type] ?? ["·", 36];
    const coloured = process.stderr.isTTY && !process.env.NO_COLOR ? `\x1b[${colour}m${mark}\x1b[0m` : mark;
    process.stderr.write(`${coloured} ${printable(args.join(" "))}\n`);
  },
});

export const confirm = async (question: string): Promise<boolean> =>
  (await (await import("consola")).consola.prompt(question, { type: "confirm", initial: true, cancel: "null" })) ===
  true;

/** Text from a screen or a file, less the control characters that would command a terminal. */
export const printable = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (control) => (control === "\r" ? "" : "\ufffd"));

export const complain = ({ error, fix }: FailureFields): void => log.error(`${error}\n${fix}`);

/** The settings that were given as flags, as written. */
export type Flags = Partial<Record<SettingName, string>>;

export interface Command<Args extends ArgsDef = ArgsDef> {
  description: string;
  args: Args;
  /** Flags whose values may also be given bare, in this order. */
  positionals?: string[];
  /** Resolves to the exit code, or to nothing for 0. */
  run(args: ReturnType<typeof parseArgs<Args>>, settings: Settings, flags: Flags): Promise<unknown>;
}

/** Every command by name: those written as commands, and those made from tools. */
export type Catalog = Record<"own" | "tools", Record<string, Command>>;

export const defineCommand = <const Args extends ArgsDef>(command: Command<Args>) => command as unknown as Command;

const settingNames = Object.keys(SETTINGS) as SettingName[];

export const SETTING_FLAGS: ArgsDef = Object.fromEntries(
  settingNames.map((name) => {
    const { kind, help } = SETTINGS[name];
    return [
      flagOf(name),
      { type: kind.isSwitch ? "boolean" : "string", description: help, valueHint: kind.options?.join("|") },
    ];
  }),
);

/** The path of an --out file, checked before the work that fills it. */
export function requireWritable(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error("it is a folder");
    accessSync(stats ? path : dirname(path), constants.W_OK);
    return path;
  } catch (cause) {
    throw new Failure(
      "usage",
      `cannot write ${path}: ${messageOf(cause)}`,
      "Give --out a file in a folder that exists.",
    );
  }
}

/** The variables that give another glovebox process the same flags and home, from any working folder. */
export function variablesFor(flags: Flags, { home }: Settings): Record<string, string> {
  const given = Object.entries({ ...flags, ...(home && { home }) }) as [SettingName, string][];
  return Object.fromEntries(
    given.map(([name, value]) => [
      variableOf(name),
      value && SETTINGS[name].kind.isPath ? resolve(expandHome(value)) : value,
    ]),
  );
}

/**
 * Takes the settings' flags out of a command line, and refuses the flags that citty would let pass. The rest is
 * rewritten so that citty takes neither a value nor a negative number for a flag.
 */
function separate(words: string[], own: ArgsDef, help: string) {
  const flags: Flags = {};
  const options = new Map<string, string>();
  const positionals: string[] = [];
  const ownFlags = Object.keys(own).filter((key) => own[key]?.type !== "positional");
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") {
      positionals.push(...words.slice(index + 1));
      break;
    }
    if (!/^-[^\d.]/.test(word)) {
      positionals.push(word);
      continue;
    }
    const [, negated, spelled = "", inline] = /^--?(no-)?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const written = flagOf(spelled);
    const flag = ownFlags.find((key) => key === written || (own[key] as { alias?: string }).alias === written);
    const setting = settingNames.find((key) => flagOf(key) === written);
    const isSwitch = flag ? own[flag]?.type === "boolean" : setting && SETTINGS[setting].kind.isSwitch;
    if ((!flag && !setting) || (negated && (!isSwitch || inline !== undefined))) {
      const meant = nearMiss(written, [...ownFlags, ...Object.keys(SETTING_FLAGS)]);
      const fix = meant && meant !== written ? `Did you mean --${meant}?` : help;
      throw new Failure("usage", `there is no flag ${quote(word)}`, fix);
    }
    // `--image false` is written as often as `--no-image`. After `--json`, it is a checkbox's value.
    const follows = !isSwitch || (!negated && flag !== "json" && /^(true|false)$/i.test(words[index + 1] ?? ""));
    const value = inline ?? (follows ? words[++index] : String(!negated));
    if (value === undefined) throw new Failure("usage", `${word} needs a value`, help);
    if (!flag) flags[setting as SettingName] = value;
    else if (options.has(flag)) throw new Failure("usage", `--${flag} is given twice`, help);
    else if (!isSwitch) options.set(flag, `--${flag}=${value}`);
    else if (readSwitch(value) === undefined)
      throw new Failure("usage", `--${flag} is ${quote(value)}`, "Give it true or false, or no value.");
    else options.set(flag, readSwitch(value) ? `--${flag}` : `--no-${flag}`);
  }
  return { flags, rest: [...options.values(), "--", ...positionals] };
}

export async function runCommand(name: string, command: Command, words: string[]): Promise<number> {
  const help = `See \`glovebox ${name} --help\`.`;
  const { flags, rest } = separate(words, command.args, help);
  let args: ReturnType<typeof parseArgs>;
  try {
    args = parseArgs(rest, command.args);
  } catch (cause) {
    throw new Failure("usage", stripVTControlCharacters(messageOf(cause)), help);
  }
  const room = command.positionals ?? Object.values(command.args).filter(({ type }) => type === "positional");
  const extra = args._[room.length];
  if (extra !== undefined) throw new Failure("usage", `${quote(extra)} is one argument too many`, help);
  const settings = loadSettings(flags);
  if (settings.debug) debugToStderr("front end");
  for (const warning of settings.warnings) log.warn(warning);
  return Number((await command.run(args, settings, flags)) ?? 0);
}
