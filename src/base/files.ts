import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { logDropped } from "./debug.ts";
import { errno } from "./errors.ts";

/** A file under /proc gives ESRCH where its process has just ended. */
const ABSENT = ["ENOENT", "ENOTDIR", "ESRCH"];

/** A file's content, or undefined where it is missing or unreadable. */
export function readIfPresent(path: string, encoding: BufferEncoding = "utf8"): string | undefined {
  try {
    return readFileSync(path, encoding);
  } catch (cause) {
    // Scans of /proc meet other users' processes all the time.
    const expected = ABSENT.includes(errno(cause) ?? "") || (errno(cause) === "EACCES" && path.startsWith("/proc/"));
    if (!expected) logDropped(`reading ${path}`, cause);
    return undefined;
  }
}

/** Writes by rename, so that a crash or a full disk leaves the old content whole. */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
