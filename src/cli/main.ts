import { EXIT_CODES, Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { flagOf } from "../base/settings/settings.ts";
import { VERSION } from "../base/version.ts";
import { type Catalog, type Command, complain, runCommand, SETTING_FLAGS } from "./command.ts";

export const COMMANDS: Record<string, () => Promise<Command>> = {
  mcp: async () => (await import("./commands/mcp.ts")).mcp,
  install: async () => (await import("./install/install.ts")).install,
  check: async () => (await import("./commands/check.ts")).check,
  demo: async () => (await import("./commands/demo.ts")).demo,
  "start-display": async () => (await import("./commands/start-display.ts")).startDisplay,
  stop: async () => (await import("./commands/instances.ts")).stop,
  restart: async () => (await import("./commands/instances.ts")).restart,
  env: async () => (await import("./commands/instances.ts")).env,
  view: async () => (await import("./commands/view.ts")).view,
  log: async () => (await import("./commands/history.ts")).log,
  trace: async () => (await import("./commands/history.ts")).trace,
  allow: async () => (await import("./commands/network.ts")).allow,
  deny: async () => (await import("./commands/network.ts")).deny,
  "vision-service": async () => (await import("./commands/vision-service.ts")).visionService,
  completions: async () => (await import("./completions.ts")).completions(allCommands),
  skill: async () => (await import("./commands/skill.ts")).skill,
};

const toolCommands = async () => (await import("./tool-commands.ts")).toolCommands();

async function allCommands(): Promise<Catalog> {
  const loaded = await Promise.all(Object.entries(COMMANDS).map(async ([name, load]) => [name, await load()]));
  return { own: Object.fromEntries(loaded), tools: await toolCommands() };
}

async function commandNamed(written: string): Promise<Command> {
  const name = flagOf(written);
  if (Object.hasOwn(COMMANDS, name)) return (COMMANDS[name] as () => Promise<Command>)();
  const tools = await toolCommands();
  if (Object.hasOwn(tools, name)) return tools[name] as Command;
  const meant = nearMiss(name, [...Object.keys(COMMANDS), ...Object.keys(tools)]);
  const fix = meant ? `Did you mean \`glovebox ${meant}\`?` : "See `glovebox --help`.";
  throw new Failure("usage", `there is no command ${quote(written)}`, fix);
}

/** Where the command's name stands. Flags may come before it, and a flag's value may be a command's name. */
function nameIndex(options: string[]): number {
  const takesValue = (word = "") =>
    /^--[^=]+$/.test(word) &&
    !/^--(no-.*|json|help|version)$/.test(word) &&
    SETTING_FLAGS[flagOf(word.slice(2))]?.type !== "boolean";
  return options.findIndex((word, index) => !/^(-|true$|false$)/i.test(word) && !takesValue(options[index - 1]));
}

async function dispatch(words: string[], options: string[]): Promise<number> {
  const at = nameIndex(options);
  const given = words[at];
  const name = given === "help" ? words[at + 1] : given;
  const command = await commandNamed(name ?? "mcp");
  const isValue = (index: number) =>
    /^--/.test(options[index - 1] ?? "") && command.args[flagOf(options[index - 1]?.slice(2) ?? "")]?.type === "string";
  const has = (...flags: string[]) => options.some((word, index) => flags.includes(word) && !isValue(index));
  if (given === "help" || has("--help", "-h") || (words.length === 0 && process.stdin.isTTY)) {
    const { commandHelp, overview } = await import("./help.ts");
    console.log(name === undefined ? overview(await allCommands()) : await commandHelp(flagOf(name), command));
  } else if (has("--version", "-V")) console.log(VERSION);
  else return runCommand(name ?? "mcp", command, at < 0 ? words : words.toSpliced(at, 1));
  return 0;
}

/** Runs a command line, and resolves to its exit code. */
export async function runCli(words: string[]): Promise<number> {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  // A reader such as `head` may go before the output ends.
  process.stdout.on("error", () => {});
  try {
    return await dispatch(words, options);
  } catch (cause) {
    const failure = Failure.from(cause);
    const action = options[nameIndex(options)]?.replaceAll("-", "_");
    if (options.includes("--json")) console.log(JSON.stringify({ ok: false, action, ...failure.fields() }));
    else complain(failure.fields());
    return EXIT_CODES[failure.code];
  }
}
