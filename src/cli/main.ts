import { stripVTControlCharacters } from "node:util";
import { renderUsage } from "citty";
import { EXIT_CODES, Failure, quote } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { type Command, defineCommand, log, runCommand, SETTING_FLAGS } from "./command.ts";

export const COMMANDS: Record<string, () => Promise<Command>> = {
  mcp: async () => (await import("./mcp.ts")).mcp,
  "start-display": async () => (await import("./start-display.ts")).startDisplay,
  stop: async () => (await import("./instance-commands.ts")).stop,
  restart: async () => (await import("./instance-commands.ts")).restart,
  env: async () => (await import("./instance-commands.ts")).env,
  "vision-service": async () =>
    defineCommand({
      description: "Run, ask about or stop the shared vision process",
      args: { action: { type: "positional", default: "serve", description: "serve, status or stop" } },
      async run({ action }, settings) {
        if (action !== "serve" && action !== "status" && action !== "stop") {
          throw new Failure("usage", `there is no action ${quote(action)}`, "Use serve, status or stop.");
        }
        return (await import("./vision-service.ts")).visionService(action, settings);
      },
    }),
};

async function usage(name?: string): Promise<string> {
  const describe = async (key: string) => {
    const { description, args } = await (COMMANDS[key] as () => Promise<Command>)();
    return { meta: { name: key, description }, args };
  };
  const meta = { name: "glovebox", version: VERSION, description: "A private Linux desktop for an AI agent, over MCP" };
  if (name) return renderUsage(await describe(name), { meta });
  const subCommands = Object.fromEntries(Object.keys(COMMANDS).map((key) => [key, describe(key)]));
  return renderUsage({ meta, args: SETTING_FLAGS, subCommands });
}

async function dispatch(words: string[]): Promise<number> {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  // Flags may come before the command, and a flag's value may be a command's name.
  const takesValue = (word = "") => SETTING_FLAGS[word.replace(/^--/, "")]?.type === "string" && word.startsWith("--");
  const at = options.findIndex((word, index) => !word.startsWith("-") && !takesValue(options[index - 1]));
  const given = words[at];
  const name = given === "help" ? words[at + 1] : given;
  if (name !== undefined && !Object.hasOwn(COMMANDS, name)) {
    throw new Failure("usage", `there is no command ${quote(name)}`, "See `glovebox --help`.");
  }
  if (
    given === "help" ||
    options.includes("--help") ||
    options.includes("-h") ||
    (words.length === 0 && process.stdin.isTTY)
  ) {
    const text = await usage(name);
    console.log(process.stdout.isTTY ? text : stripVTControlCharacters(text));
  } else if (options.includes("--version") || options.includes("-V")) console.log(VERSION);
  else {
    const load = COMMANDS[name ?? "mcp"] as () => Promise<Command>;
    return runCommand(
      name ?? "mcp",
      await load(),
      words.filter((_, index) => index !== at),
    );
  }
  return 0;
}

/** Runs a command line, and resolves to its exit code. */
export async function runCli(words: string[]): Promise<number> {
  try {
    return await dispatch(words);
  } catch (cause) {
    const { code, message, fix } = Failure.from(cause);
    log.error(`${message}\n${fix}`);
    return EXIT_CODES[code];
  }
}
