import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../encoding.ts";
import { Failure, messageOf, quote } from "../errors.ts";
import { replaceFile } from "../files.ts";
import { parseJsonc, setJsonc } from "./jsonc.ts";

const FORMAT_VERSION = 1;
const MAX_BYTES = 16 * 1024;
const MAX_BRACKETS = 200;

export const configPath = (folder: string): string => join(folder, "config.json");

/** `Max-Instances`, `maxInstances` and `GLOVEBOX_MAX_INSTANCES` all mean `max_instances`. */
const keyFor = (written: string) =>
  written
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[- ]/g, "_")
    .toLowerCase()
    .replace(/^glovebox_/, "");

function load(path: string): { text: string; written: object } {
  if (!existsSync(path)) return { text: "", written: {} };
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error(`it is not a file of at most ${MAX_BYTES} bytes`);
    const text = decodeText(readFileSync(path));
    if (text.split(/[[{]/).length > MAX_BRACKETS) throw new Error(`it has more than ${MAX_BRACKETS} lists and objects`);
    const written = parseJsonc(text);
    if (typeof written !== "object" || !written || Array.isArray(written)) throw new Error("it must hold one object");
    return { text, written };
  } catch (cause) {
    const fix = "Correct the file, or remove it to use the defaults.";
    throw new Failure("usage", `${path} cannot be used: ${messageOf(cause)}`, fix);
  }
}

export function readConfig(folder: string): Record<string, unknown> {
  const path = configPath(folder);
  const entries = Object.entries(load(path).written).map(([key, value]) => [keyFor(key), value]);
  const { version, $schema: _, ...values } = Object.fromEntries(entries);
  if (Number(version ?? FORMAT_VERSION) === FORMAT_VERSION) return values;
  throw new Failure(
    "usage",
    `${path} has format version ${quote(version)}, not ${FORMAT_VERSION}`,
    "Upgrade glovebox.",
  );
}

/** Sets keys and keeps the rest of the file, comments included. */
export function saveConfig(folder: string, changes: Record<string, unknown>): void {
  const path = configPath(folder);
  let { text, written } = load(path);
  for (const [key, value] of Object.entries({ version: FORMAT_VERSION, ...changes })) {
    text = setJsonc(text, [Object.keys(written).findLast((own) => keyFor(own) === key) ?? key], value);
  }
  replaceFile(existsSync(path) ? realpathSync(path) : path, text);
}
