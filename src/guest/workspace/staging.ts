import { accessSync, constants, lstatSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { errno, Failure, isDiskFull } from "../../base/errors.ts";
import type { SavedFile, StagedFile } from "../../protocol/desktop.ts";

const PARTIAL = /\.(crdownload|part|partial|download|opdownload)$|^\.(org\.chromium\.Chromium|com\.google\.Chrome)\./;

/** At up to four bytes each, they leave room in a name's 255. */
const STEM_CHARACTERS = 50;

/** Only letters, digits and hyphens between them, so that it is no path, option, hidden file or shell syntax. */
export function safeStem(title: string): string {
  const words = title.slice(0, 1000).match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? ["page"];
  return [...words.join("-")].slice(0, STEM_CHARACTERS).join("").replace(/-$/, "");
}

/** The staging folder, and paths as tools give them. */
export class Staging {
  constructor(
    readonly folder: string,
    private readonly home: string,
  ) {}

  /** The folder, made again if somebody has deleted it. */
  ensure(): string {
    mkdirSync(this.folder, { recursive: true });
    return this.folder;
  }

  expand(path: string): string {
    return path === "~" || path.startsWith("~/") ? join(this.home, path.slice(1)) : path;
  }

  existing(written: string, kind: "file" | "file or folder"): string {
    const path = resolve(this.folder, this.expand(written));
    try {
      accessSync(path, constants.R_OK);
    } catch (cause) {
      if (errno(cause) === "EACCES") throw new Failure("refused", `${path} may not be read`, "Make the file readable.");
      throw new Failure(
        "not-found",
        `${path} does not exist`,
        `Relative paths resolve in ${this.folder}: see list_files.`,
      );
    }
    const stats = statSync(path);
    if (stats.isFile() || (kind !== "file" && stats.isDirectory())) return path;
    throw new Failure("usage", `${path} is not a ${kind}`, `Name a ${kind}: see list_files.`);
  }

  /** Writes a new file, named after a title that a page has chosen. It replaces no file, and follows no link. */
  save(title: string, extension: string, content: string | Uint8Array): SavedFile {
    const stem = safeStem(title);
    for (let copy = 1; ; copy++) {
      const name = `${stem}${copy > 1 ? `-${copy}` : ""}.${extension}`;
      const path = join(this.ensure(), name);
      try {
        writeFileSync(path, content, { flag: "wx" });
        return { name, size: Buffer.byteLength(content) };
      } catch (cause) {
        if (errno(cause) === "EEXIST") continue;
        if (isDiskFull(cause)) rmSync(path, { force: true });
        throw cause;
      }
    }
  }

  list(limit: number): { total: number; files: StagedFile[] } {
    const files = readdirSync(this.ensure()).flatMap((name): StagedFile[] => {
      const stats = lstatSync(join(this.folder, name), { throwIfNoEntry: false });
      if (!stats) return [];
      return [
        {
          name,
          bytes: stats.size,
          modifiedMs: stats.mtimeMs,
          is_dir: stats.isDirectory(),
          partial: PARTIAL.test(name),
        },
      ];
    });
    return { total: files.length, files: files.sort((a, b) => b.modifiedMs - a.modifiedMs).slice(0, limit) };
  }
}
