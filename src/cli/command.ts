import { stripVTControlCharacters } from "node:util";
import { type ArgsDef, parseArgs } from "citty";
import { createConsola } from "consola";
import { Failure, messageOf, quote } from "../base/errors.ts";
import { flagOf, loadSettings, readSwitch, SETTINGS, type SettingName, type Settings } from "../base/settings.ts";

/** Words for people. They go to stderr, so that stdout holds only what programs read. */
export const log = createConsola({ stdout: process.stderr, level: 3, formatOptions: { date: false } });

export interface Command<Args extends ArgsDef = ArgsDef> {
  description: string;
  args: Args;
  /** Resolves to the exit code, or to nothing for 0. */
  run(args: ReturnType<typeof parseArgs<Args>>, settings: Settings): Promise<unknown>;
}

export const defineCommand = <const Args extends ArgsDef>(command: Command<Args>) => command as unknown as Command;

const settingNames = Object.keys(SETTINGS) as SettingName[];

export const SETTING_FLAGS: ArgsDef = Object.fromEntries(
  settingNames.map((name) => {
    const { kind, help } = SETTINGS[name];
    return [flagOf(name), { type: kind.isSwitch ? "boolean" : "string", description: help }];
  }),
);

/** Takes the settings' flags out of a command line, and refuses the flags that citty would let pass. */
function separate(name: string, words: string[], own: ArgsDef) {
  const flags: Partial<Record<SettingName, unknown>> = {};
  const rest: string[] = [];
  const help = `See \`glovebox ${name} --help\`.`;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return { flags, rest: [...rest, ...words.slice(index)] };
    if (!/^-[^\d.]/.test(word)) {
      rest.push(word);
      continue;
    }
    const [, negated, written = "", inline] = /^--?(no-)?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const flag = Object.keys(own).find(
      (key) => own[key]?.type !== "positional" && [key, ...[(own[key] as { alias?: string }).alias]].includes(written),
    );
    const setting = settingNames.find((key) => flagOf(key) === written);
    const isSwitch = flag ? own[flag]?.type === "boolean" : setting && SETTINGS[setting].kind.isSwitch;
    if ((!flag && !setting) || (negated && (!isSwitch || inline !== undefined)))
      throw new Failure("usage", `there is no flag ${quote(word)}`, help);
    const value = inline ?? (isSwitch ? String(!negated) : words[++index]);
    if (value === undefined) throw new Failure("usage", `${word} needs a value`, help);
    if (!flag) flags[setting as SettingName] = value;
    else if (!isSwitch) rest.push(`--${flag}=${value}`);
    else if (readSwitch(value) === undefined)
      throw new Failure("usage", `--${flag} is ${quote(value)}`, "Give it true or false, or no value.");
    else rest.push(readSwitch(value) ? `--${flag}` : `--no-${flag}`);
  }
  return { flags, rest };
}

export async function runCommand(name: string, command: Command, words: string[]): Promise<number> {
  const { flags, rest } = separate(name, words, command.args);
  const help = `See \`glovebox ${name} --help\`.`;
  let args: ReturnType<typeof parseArgs>;
  try {
    args = parseArgs(rest, command.args);
  } catch (cause) {
    throw new Failure("usage", stripVTControlCharacters(messageOf(cause)), help);
  }
  const extra = args._[Object.values(command.args).filter(({ type }) => type === "positional").length];
  if (extra !== undefined) throw new Failure("usage", `${quote(extra)} is one argument too many`, help);
  const settings = loadSettings(flags);
  for (const warning of settings.warnings) log.warn(warning);
  return Number((await command.run(args, settings)) ?? 0);
}
