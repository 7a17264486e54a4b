import { closeSync, constants, fstatSync, openSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { debug } from "../base/debug.ts";
import { errno } from "../base/errors.ts";
import { expandHome } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import { type Reason, Refusal } from "./wording.ts";

/** Where mcp-glovebox's container mounts the files. */
export const DEFAULT_ROOT = "/glovebox/data";
const LONGEST_PATH = 4096;

const REASONS: Record<string, Reason> = {
  ENOENT: "missing",
  ENOTDIR: "missing",
  ELOOP: "missing",
  EACCES: "forbidden",
  EPERM: "forbidden",
  ENAMETOOLONG: "bad-path",
};

/** An error's message could quote a file or its name, so the debug log gets only its kind. */
export function logKind(doing: string, cause: unknown): void {
  const kind =
    cause instanceof Refusal ? cause.reason : (errno(cause) ?? (cause instanceof Error ? cause.name : "unknown"));
  debug(`dropped an error while ${doing}: [${kind}]`);
}

/** Keeps only an error's kind, for the same reason. */
export function asRefusal(cause: unknown): Refusal {
  if (cause instanceof Refusal) return cause;
  logKind("answering a data tool", cause);
  return new Refusal(REASONS[errno(cause) ?? ""] ?? "failed");
}

export const rootPath = ({ root = DEFAULT_ROOT }: Settings): string => resolve(expandHome(root));

export function realRoot(settings: Settings): string {
  try {
    const root = realpathSync(rootPath(settings));
    if (statSync(root).isDirectory()) return root;
  } catch (cause) {
    logKind("finding the root", cause);
  }
  throw new Refusal("no-root");
}

export interface Place {
  /** With every link resolved. */
  path: string;
  stats: Stats;
}

/** Follows one name from a folder, as long as that stays under the root. */
export function follow(root: string, folder: string, name: string): Place {
  const path = realpathSync(join(folder, name));
  if (path !== root && !path.startsWith(join(root, "/"))) throw new Refusal("leads-out");
  const stats = statSync(path);
  if (!stats.isFile() && !stats.isDirectory()) throw new Refusal("special");
  return { path, stats };
}

/** Goes name by name, so that a link which leads out does not tell what exists behind it. */
export function locate(root: string, relative: string): Place {
  if (relative.length > LONGEST_PATH || relative.includes("\0")) throw new Refusal("bad-path");
  if (relative.startsWith("/")) throw new Refusal("absolute");
  const names = relative.split("/").filter(Boolean);
  if (names.includes("..")) throw new Refusal("parent");
  return names.reduce((place, name) => follow(root, place.path, name), { path: root, stats: statSync(root) });
}

/** Opens a located file, unless a link or a pipe has taken its place, or that of a folder above it, since. */
export function openLocated(path: string): { fd: number; size: number } & Disposable {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile() || readlinkSync(`/proc/self/fd/${fd}`) !== path) throw new Refusal("replaced");
    return { fd, size: stats.size, [Symbol.dispose]: () => closeSync(fd) };
  } catch (cause) {
    closeSync(fd);
    throw cause;
  }
}
