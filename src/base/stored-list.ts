// A JSON file that holds a format version and one list.
import { existsSync, readFileSync } from "node:fs";
import { logDropped } from "./debug.ts";
import { decodeText } from "./encoding.ts";
import { Failure, quote } from "./errors.ts";
import { replaceFile } from "./files.ts";
import { withLock } from "./system/lock.ts";

interface ListFormat<Item> {
  version: number;
  /** The key that the list stands under. */
  key: string;
  list: { parse(list: unknown): Item[] };
  /** What to do about a file that cannot be read. */
  fix: string;
  /** A parser's message quotes the file, so for one that holds secrets only the error's name is logged. */
  holdsSecrets?: boolean;
}

export class StoredList<Item> {
  constructor(
    private readonly path: string,
    private readonly format: ListFormat<Item>,
  ) {}

  /** Empty where there is no file. */
  read(): Item[] {
    const { path, format } = this;
    if (!existsSync(path)) return [];
    let version: unknown;
    try {
      const file = JSON.parse(decodeText(readFileSync(path)));
      version = file.version;
      if (version === format.version) return format.list.parse(file[format.key]);
    } catch (cause) {
      const name = cause instanceof Error ? cause.name : "unknown";
      logDropped(`reading the ${format.key}`, format.holdsSecrets ? name : cause);
    }
    if (typeof version !== "number" || version === format.version)
      throw new Failure("usage", `${path} is damaged, or cannot be read`, format.fix);
    throw new Failure(
      "usage",
      `${path} has format version ${quote(version)}, not ${format.version}`,
      "Upgrade glovebox.",
    );
  }

  write(items: Item[]): void {
    const { version, key } = this.format;
    replaceFile(this.path, `${JSON.stringify({ version, [key]: items }, null, 2)}\n`);
  }

  /** For a list that several processes write. */
  change(change: (items: Item[]) => Item[]): Promise<void> {
    return withLock(this.path, async () => this.write(change(this.read())));
  }
}
