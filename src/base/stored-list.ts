// Reads a JSON file that holds a format version and one list.
import { existsSync, readFileSync } from "node:fs";
import { logDropped } from "./debug.ts";
import { decodeText } from "./encoding.ts";
import { Failure, quote } from "./errors.ts";

interface ListFormat<Item> {
  version: number;
  /** The key that the list stands under. */
  key: string;
  parse(list: unknown): Item[];
  /** What to do about a file that cannot be read. */
  fix: string;
  /** A parser's message quotes the file, so for one that holds secrets only the error's name is logged. */
  holdsSecrets?: boolean;
}

/** Empty where there is no file. */
export function readStoredList<Item>(path: string, format: ListFormat<Item>): Item[] {
  if (!existsSync(path)) return [];
  let version: unknown;
  try {
    const file = JSON.parse(decodeText(readFileSync(path)));
    version = file.version;
    if (version === format.version) return format.parse(file[format.key]);
  } catch (cause) {
    const name = cause instanceof Error ? cause.name : "unknown";
    logDropped(`reading the ${format.key}`, format.holdsSecrets ? name : cause);
    throw new Failure("usage", `${path} is damaged, or cannot be read`, format.fix);
  }
  throw new Failure(
    "usage",
    `${path} has format version ${quote(version)}, not ${format.version}`,
    "Upgrade glovebox.",
  );
}
