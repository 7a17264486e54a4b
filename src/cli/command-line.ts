// From the words of a command line to a command's arguments and the settings' flags.
import { stripVTControlCharacters } from "node:util";
import { type ArgsDef, type ParsedArgs, parseArgs } from "citty";
import { Failure, messageOf, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { flagOf, readSwitch, SETTING_NAMES, type SettingName } from "../base/settings/settings.ts";
import { type Command, type Flags, SETTING_FLAGS } from "./command.ts";

type Request = "help" | "version";

const REQUESTS = new Map<string | undefined, Request>([
  ["--help", "help"],
  ["-h", "help"],
  ["--version", "version"],
  ["-V", "version"],
]);
const IS_TRUTH_VALUE = /^(true|false)$/i;

export const beforeDashes = (words: string[]): string[] =>
  words.includes("--") ? words.slice(0, words.indexOf("--")) : words;

/** Where the command's name stands, or -1. Flags may come before it, and a flag's value may be a command's name. */
export function nameIndex(words: string[]): number {
  const takesValue = (word = "") =>
    /^--[^=]+$/.test(word) &&
    !/^--(no-.*|json|help|version)$/.test(word) &&
    SETTING_FLAGS[flagOf(word.slice(2))]?.type !== "boolean";
  return beforeDashes(words).findIndex(
    (word, index) => !word.startsWith("-") && !IS_TRUTH_VALUE.test(word) && !takesValue(words[index - 1]),
  );
}

/** The flag that a name stands for. A command's own flag hides a setting of the same name. */
function flagNamed(
  written: string,
  own: ArgsDef,
): { name: string; isSwitch: boolean; setting?: SettingName } | undefined {
  const found = Object.entries(own).find(
    ([name, arg]) => arg.type !== "positional" && (name === written || ("alias" in arg && arg.alias === written)),
  );
  if (found) return { name: found[0], isSwitch: found[1].type === "boolean" };
  const setting = SETTING_NAMES.find((name) => flagOf(name) === written);
  return setting && { name: written, isSwitch: SETTING_FLAGS[written]?.type === "boolean", setting };
}

function unknownFlag(word: string, written: string, own: ArgsDef, help: string): Failure {
  const ownFlags = Object.keys(own).filter((name) => own[name]?.type !== "positional");
  const meant = nearMiss(written, [...ownFlags, ...Object.keys(SETTING_FLAGS)]);
  return new Failure(
    "usage",
    `there is no flag ${quote(word)}`,
    meant && meant !== written ? `Did you mean --${meant}?` : help,
  );
}

/**
 * Writes each flag as `--name=value`, and the bare words after `--`. By itself citty takes `-3` and a value such as
 * `--no-x` for flags, reads `--image false` as a switch and a word, and accepts any flag that is unknown or repeated.
 */
function normalise(words: string[], own: ArgsDef, help: string) {
  const values = new Map<string, string>();
  const bare: string[] = [];
  const settings: SettingName[] = [];
  const requests = new Set<Request | undefined>();
  const refusals: Failure[] = [];
  const refuse = (error: string, fix = help) => refusals.push(new Failure("usage", error, fix));
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") bare.push(...rest.splice(0));
    else if (REQUESTS.has(word)) requests.add(REQUESTS.get(word));
    else if (!/^-[^\d.]/.test(word)) bare.push(word);
    else {
      const [, negated, spelled = "", inline] = /^--?(no-)?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
      const flag = flagNamed(flagOf(spelled), own);
      if (!flag || (negated && (!flag.isSwitch || inline !== undefined))) {
        // Looking for a near miss takes time, and only the first refusal is reported.
        if (!refusals.length) refusals.push(unknownFlag(word, flagOf(spelled), own, help));
        continue;
      }
      const { name, isSwitch, setting } = flag;
      // Only a command's own long flag takes `--help` as its value, as in `glovebox type-text --text --help`.
      if (setting || !word.startsWith("--")) requests.add(REQUESTS.get(rest[0]));
      // `--image false` is written as often as `--no-image`. After `--json`, it is a checkbox's value.
      const follows = !isSwitch || (!negated && name !== "json" && IS_TRUTH_VALUE.test(rest[0] ?? ""));
      const value = inline ?? (follows ? rest.shift() : String(!negated));
      // A setting's value is checked with its other sources, and the last one given counts.
      const checked = isSwitch && !setting && value !== undefined ? readSwitch(value) : value;
      if (value === undefined) refuse(`${word} needs a value`);
      else if (!setting && values.has(name)) refuse(`--${name} is given twice`);
      else if (checked === undefined) refuse(`--${name} is ${quote(value)}`, "Give it true or false, or no value.");
      else values.set(name, String(checked));
      if (setting) settings.push(setting);
    }
  }
  const normal = [...Array.from(values, ([name, value]) => `--${name}=${value}`), "--", ...bare];
  return { normal, settings, requests, refusal: refusals[0] };
}

/** What the words after a command's name ask for. `--help` and `--version` are answered whatever else is wrong. */
export function readCommandLine(
  name: string,
  command: Command,
  words: string[],
): Request | { args: ParsedArgs; flags: Flags } {
  const help = `See \`glovebox ${name} --help\`.`;
  const own = command.args;
  const { normal, settings, requests, refusal } = normalise(words, own, help);
  if (requests.has("help")) return "help";
  if (requests.has("version")) return "version";
  if (refusal) throw refusal;
  const given: ArgsDef = Object.fromEntries(settings.map((setting) => [flagOf(setting), { type: "string" }]));
  let args: ParsedArgs;
  try {
    args = parseArgs(normal, { ...given, ...own });
  } catch (cause) {
    throw new Failure("usage", stripVTControlCharacters(messageOf(cause)), help);
  }
  const positionals = command.positionals ?? Object.values(own).filter(({ type }) => type === "positional");
  const extra = args._[positionals.length];
  if (extra !== undefined) throw new Failure("usage", `${quote(extra)} is one argument too many`, help);
  return { args, flags: Object.fromEntries(settings.map((setting) => [setting, String(args[flagOf(setting)])])) };
}
