import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { Failure, quote } from "./errors.ts";
import { decodeText, replaceFile } from "./files.ts";

const FORMAT_VERSION = 1;
const MAX_BYTES = 16 * 1024;
const MAX_BRACKETS = 200;

export const configPath = (folder: string): string => join(folder, "config.json");

function load(path: string): { text: string; values: Record<string, unknown> } {
  if (!existsSync(path)) return { text: "", values: {} };
  const invalid = (cause: string, fix = "Correct the file, or remove it to use the defaults.") =>
    new Failure("usage", `${path} ${cause}`, fix);
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_BYTES) throw invalid(`is not a file of at most ${MAX_BYTES} bytes`);
  const text = decodeText(readFileSync(path));
  if (text.split(/[[{]/).length > MAX_BRACKETS) throw invalid(`has more than ${MAX_BRACKETS} lists and objects`);
  const errors: ParseError[] = [];
  const values = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    throw invalid(`is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}`);
  }
  if (typeof values !== "object" || Array.isArray(values)) throw invalid("must hold one JSON object");
  if (Number(values.version ?? FORMAT_VERSION) !== FORMAT_VERSION) {
    throw invalid(`has format version ${quote(values.version)}, not ${FORMAT_VERSION}`, "Upgrade glovebox.");
  }
  return { text, values };
}

export function readConfig(folder: string): Record<string, unknown> {
  const { version: _, ...values } = load(configPath(folder)).values;
  return values;
}

/** Sets keys and keeps the rest of the file, comments included. */
export function saveConfig(folder: string, changes: Record<string, unknown>): void {
  const path = configPath(folder);
  let { text } = load(path);
  for (const [key, value] of Object.entries({ version: FORMAT_VERSION, ...changes })) {
    text = applyEdits(text, modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  }
  replaceFile(existsSync(path) ? realpathSync(path) : path, text.endsWith("\n") ? text : `${text}\n`);
}
