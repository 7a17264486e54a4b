import { accessSync, constants, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ArgsDef, ParsedArgs } from "citty";
import { createConsola, type LogType } from "consola/core";
import { Failure, type FailureFields, messageOf } from "../base/errors.ts";
import { expandHome } from "../base/settings/folders.ts";
import {
  flagOf,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
  variableOf,
} from "../base/settings/settings.ts";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const MAX_STDIN = 16 * 1024 * 1024;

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

/** Text from a screen or a file, without the control characters that a terminal would act on. */
export const printable = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (control) => (control === "\r" ? "" : "\ufffd"));

export const complain = ({ error, fix }: FailureFields): void => log.error(`${error}\n${fix}`);

export async function readStdin(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_STDIN) throw new Failure("usage", "standard input is longer than 16 MB", "Send it in parts.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The settings that were given as flags, as written. */
export type Flags = Partial<Record<SettingName, string>>;

export interface Command<Args extends ArgsDef = ArgsDef> {
  description: string;
  args: Args;
  /** Flags whose values may also be given bare, in this order. */
  positionals?: string[];
  /** Resolves to the exit code, or to nothing for 0. */
  run(args: ParsedArgs<Args>, settings: Settings, flags: Flags): Promise<unknown>;
}

/** Every command by name: those written as commands, and those made from tools. */
export type Catalog = Record<"own" | "tools", Record<string, Command>>;

/** Types `run` by `args`. The cast stands for citty, which makes the one from the other. */
export const defineCommand = <const Args extends ArgsDef>(command: Command<Args>) => command as unknown as Command;

export const SETTING_FLAGS: ArgsDef = Object.fromEntries(
  SETTING_NAMES.map((name) => {
    const { kind, help } = SETTINGS[name];
    return [
      flagOf(name),
      { type: kind.isSwitch ? "boolean" : "string", description: help, valueHint: kind.options?.join("|") },
    ];
  }),
);

/** The path of an output file, checked before the work that fills it. */
export function requireWritable(path: string, flag = "--out"): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error("it is a folder");
    accessSync(stats ? path : dirname(path), constants.W_OK);
    return path;
  } catch (cause) {
    throw new Failure(
      "usage",
      `cannot write ${path}: ${messageOf(cause)}`,
      `Give ${flag} a file in a folder that exists.`,
    );
  }
}

/** The variables that give another glovebox process the same flags and home, from any working folder. */
export function variablesFor(flags: Flags, { home }: Settings): Record<string, string> {
  const given: Flags = { ...flags, ...(home && { home }) };
  return Object.fromEntries(
    SETTING_NAMES.flatMap((name) => {
      const value = given[name];
      if (value === undefined) return [];
      return [[variableOf(name), value && SETTINGS[name].kind.isPath ? resolve(expandHome(value)) : value]];
    }),
  );
}
