// Every tool as a command, made from its one declaration.

import { writeFileSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import type { ArgDef, ArgsDef } from "citty";
import type { Picture } from "../api/screen/capture.ts";
import { decodeText } from "../base/encoding.ts";
import { EXIT_CODES, Failure, messageOf, quote } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { makePrivateFolder } from "../base/settings/folders.ts";
import { flagOf, type Settings } from "../base/settings/settings.ts";
import { callTool, type Outcome } from "../pipeline/call-tool.ts";
import { type Schema, schemaOf, toJson } from "../pipeline/schema.ts";
import { Session } from "../pipeline/session.ts";
import type { Args, Tool } from "../pipeline/tool.ts";
import { chooseTools, TOOLSETS } from "../tools/catalog.ts";
import { type Command, complain, log, printable, readStdin, requireWritable, STOP_SIGNALS } from "./command.ts";
import { describeResult } from "./result-text.ts";

const FORMATS: Record<string, string> = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg" };

/** These parameters are passed on as a file's content, of which a byte-order mark is a part. */
const PASSED_ON = ["content", "stdin"];

const NOTES: Record<string, string> = {
  instance: "Default: 1 if it runs, else the only one running",
  observe: "What to return after the action",
  settle_ms: "Sleep this long after the action",
};

const SHARED: ArgsDef = {
  json: { type: "boolean", description: "Print the result as one JSON object" },
  out: { type: "string", valueHint: "FILE", description: "Where to save the image, if there is one" },
  "from-stdin": { type: "string", valueHint: "NAME", description: "Read this parameter from standard input" },
};

/** The data toolset is left out: it keeps files from a client, and a shell reads them anyway. */
const { data: _, ...SETS } = TOOLSETS;
const ALL_TOOLS = [...new Set(Object.values(SETS).flat())];

/** The tools that a batch or a flow may use, when a command runs it. */
export const commandTools = (settings: Settings): Tool[] =>
  settings.tools?.length ? chooseTools(settings) : ALL_TOOLS;

function flagFor(name: string, field: Schema, required: boolean): ArgDef {
  const fallback = field.default === undefined ? "" : `Default: ${field.default}`;
  const description = [required && "Required", field.description ?? NOTES[name], fallback].filter(Boolean).join(". ");
  if (field.type === "boolean")
    return { type: "boolean", description, ...(field.default === true && { negativeDescription: "Turn it off" }) };
  const nested = field.type === "array" || field.type === "object";
  return { type: "string", description, valueHint: field.enum?.join("|") ?? (nested ? "json" : field.type) };
}

const positionalsOf = (tool: Tool): string[] => tool.positionals ?? schemaOf(tool).required ?? [];

/** A parameter may come as a flag, bare, or from standard input, but only once. */
export async function argumentsFrom(tool: Tool, given: { _: string[] } & Args): Promise<Args> {
  const { properties = {} } = schemaOf(tool);
  const args = Object.fromEntries(Object.keys(properties).map((name) => [name, given[flagOf(name)]]));
  const help = `See \`glovebox ${flagOf(tool.name)} --help\`.`;
  const piped = given["from-stdin"]?.toString().replaceAll("-", "_");
  if (piped !== undefined) {
    if (!Object.hasOwn(properties, piped) || args[piped] !== undefined)
      throw new Failure("usage", `--from-stdin names ${quote(piped)}, which is no parameter or is given already`, help);
    const bytes = await readStdin();
    args[piped] = PASSED_ON.includes(piped) ? String(bytes) : decodeText(bytes);
  }
  const open = positionalsOf(tool).filter((name) => args[name] === undefined);
  for (const [index, word] of given._.entries()) {
    if (open[index] === undefined) throw new Failure("usage", `${quote(word)} is one argument too many`, help);
    args[open[index]] = word;
  }
  if ("format" in properties) args.format ??= FORMATS[extname(String(given.out)).toLowerCase()];
  return args;
}

/** The action has happened, so an image that cannot be saved is reported beside it. */
function saveImage(body: Outcome["body"], picture: Picture, out: string | undefined, { folders }: Settings) {
  try {
    const path = out ?? join(makePrivateFolder(folders.runtime), `image-${body.instance}.${picture.format}`);
    (out ? writeFileSync : replaceFile)(path, picture.bytes);
    return { image: path };
  } catch (cause) {
    return { image: null, image_error: `the image could not be saved: ${messageOf(cause)}` };
  }
}

/** Waits for the reader, who may be a pager: a process that has finished gives its output only seconds to leave. */
const print = (stream: NodeJS.WriteStream, text: string) => new Promise((done) => stream.write(`${text}\n`, done));

async function runTool(tool: Tool, given: { _: string[] } & Args, settings: Settings): Promise<number> {
  const out = given.out === undefined ? undefined : requireWritable(resolve(String(given.out)));
  const args = await argumentsFrom(tool, given);
  const steps = commandTools(settings);
  // An instance that ended with the command that launched it would be of no use.
  const session = new Session({ ...settings, cleanup_on_exit: false }, [...new Set([tool, ...steps])], { shell: true });
  const cancel = new AbortController();
  for (const signal of STOP_SIGNALS) process.once(signal, () => cancel.abort());
  const onWait = (heldBy: string | undefined) => heldBy && log.info(`Waiting for the input, which ${heldBy} holds.`);
  const { body, picture } = await callTool(session, tool.name, args, cancel.signal, { onWait });
  await session.close();
  if (picture) Object.assign(body, saveImage(body, picture, out, settings));
  else if (out && body.ok) body.warnings = [...(body.warnings ?? []), "There was no image for --out."];

  if (given.json) await print(process.stdout, toJson(body));
  else {
    for (const warning of body.warnings ?? []) log.warn(warning);
    if (!body.ok) complain(body);
    const text = describeResult(body);
    if (text) await print(body.ok ? process.stdout : process.stderr, printable(text));
  }
  if (body.image_error) return EXIT_CODES.backend;
  return body.ok ? 0 : EXIT_CODES[body.code];
}

export const toolCommand = (tool: Tool): Command => ({
  description: tool.description,
  // Getters, so that one command does not pay for every tool's schema.
  get args() {
    const { properties = {}, required = [] } = schemaOf(tool);
    const own = Object.entries(properties).map(([name, field]) => [
      flagOf(name),
      flagFor(name, field, required.includes(name)),
    ]);
    return { ...Object.fromEntries(own), ...SHARED };
  },
  get positionals() {
    return positionalsOf(tool).map(flagOf);
  },
  run: (given, settings) => runTool(tool, given, settings),
});

export const toolCommands = (): Record<string, Command> =>
  Object.fromEntries(ALL_TOOLS.map((tool) => [flagOf(tool.name), toolCommand(tool)]));
