import { debugToStderr, logDropped } from "../base/debug.ts";
import { EXIT_CODES, Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { flagOf, loadSettings } from "../base/settings/settings.ts";
import { VERSION } from "../base/version.ts";
import { type Catalog, type Command, complain, log } from "./command.ts";
import { beforeDashes, nameIndex, readCommandLine } from "./command-line.ts";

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
  video: async () => (await import("./commands/video.ts")).video,
  allow: async () => (await import("./commands/network.ts")).allow,
  deny: async () => (await import("./commands/network.ts")).deny,
  "run-flow": async () => (await import("./commands/run-flow.ts")).runFlow,
  secret: async () => (await import("./commands/secret.ts")).secret,
  token: async () => (await import("./remote/token.ts")).token,
  put: async () => (await import("./remote/files.ts")).put,
  get: async () => (await import("./remote/files.ts")).get,
  "vision-service": async () => (await import("./commands/vision-service.ts")).visionService,
  completions: async () => (await import("./completions.ts")).completions(allCommands),
  skill: async () => (await import("./commands/skill.ts")).skill,
};

const toolCommands = async () => (await import("./tool-commands.ts")).toolCommands();

async function allCommands(): Promise<Catalog> {
  const loaded = await Promise.all(Object.entries(COMMANDS).map(async ([name, load]) => [name, await load()]));
  const tools = Object.entries(await toolCommands()).filter(([name]) => !Object.hasOwn(COMMANDS, name));
  return { own: Object.fromEntries(loaded), tools: Object.fromEntries(tools) };
}

async function commandNamed(written: string): Promise<Command> {
  const name = flagOf(written);
  const load = new Map(Object.entries(COMMANDS)).get(name);
  if (load) return load();
  const tools = await toolCommands();
  const tool = new Map(Object.entries(tools)).get(name);
  if (tool) return tool;
  const meant = nearMiss(name, [...Object.keys(COMMANDS), ...Object.keys(tools)]);
  const fix = meant ? `Did you mean \`glovebox ${meant}\`?` : "See `glovebox --help`.";
  throw new Failure("usage", `there is no command ${quote(written)}`, fix);
}

async function dispatch(words: string[], at: number): Promise<number> {
  const given = words[at];
  const name = given === "help" ? words[at + 1] : given;
  const command = await commandNamed(name ?? "mcp");
  const asked =
    given === "help" || (words.length === 0 && process.stdin.isTTY)
      ? "help"
      : readCommandLine(name ?? "mcp", command, at < 0 ? words : words.toSpliced(at, 1));
  if (asked === "help") {
    const { commandHelp, overview } = await import("./help.ts");
    console.log(name === undefined ? overview(await allCommands()) : await commandHelp(flagOf(name), command));
  } else if (asked === "version") console.log(VERSION);
  else {
    const settings = loadSettings(asked.flags);
    if (settings.debug) debugToStderr("front end");
    for (const warning of settings.warnings) log.warn(warning);
    return Number((await command.run(asked.args, settings, asked.flags)) ?? 0);
  }
  return 0;
}

/** Runs a command line, and resolves to its exit code. */
export async function runCli(words: string[]): Promise<number> {
  // A reader such as `head` may go before the output ends.
  process.stdout.on("error", (cause) => logDropped("writing to stdout", cause));
  const at = nameIndex(words);
  try {
    return await dispatch(words, at);
  } catch (cause) {
    const failure = Failure.from(cause);
    const action = words[at]?.replaceAll("-", "_");
    // By the bare word, since the failure may be that the line cannot be parsed.
    if (beforeDashes(words).includes("--json")) console.log(JSON.stringify({ ok: false, action, ...failure.fields() }));
    else complain(failure.fields());
    return EXIT_CODES[failure.code];
  }
}
