import { accessSync, constants, lstatSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { errno, Failure } from "../../base/errors.ts";
import type { StagedFile } from "../../protocol/desktop.ts";

const PARTIAL = /\.(crdownload|part|partial|download|opdownload)$|^\.(org\.chromium\.Chromium|com\.google\.Chrome)\./;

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
