import { createHash } from "node:crypto";
import { lstatSync, mkdirSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { Failure } from "../errors.ts";

export interface Folders {
  config: string;
  /** The parent of the staging folders. */
  files: string;
  profiles: string;
  logs: string;
  /** Sockets, cookies and throw-away profiles. */
  runtime: string;
  /** Unpacked libraries and models, shared between homes. */
  cache: string;
}

/** A socket's path may be 107 bytes long, and the longest name below the runtime folder takes about 45. */
const LONGEST_RUNTIME_PATH = 60;

export const userId = (): number => process.getuid?.() ?? userInfo().uid;

export const expandHome = (path: string): string =>
  path === "~" || path.startsWith("~/") ? join(homedir(), path.slice(1)) : path;

function xdgHome(variable: string, fallback: string): string {
  const value = process.env[variable];
  return value && isAbsolute(value) ? value : join(homedir(), fallback);
}

const xdg = (variable: string, fallback: string) => join(xdgHome(variable, fallback), "glovebox");

export const configHome = (): string => xdgHome("XDG_CONFIG_HOME", ".config");

export function foldersFor(home: string | undefined): Folders {
  const cache = xdg("XDG_CACHE_HOME", ".cache");
  // Neither XDG_RUNTIME_DIR nor TMPDIR: clients pass them or not, and a logout deletes the first.
  const shared = `/tmp/glovebox-${userId()}`;
  if (!home) {
    return {
      config: join(configHome(), "glovebox"),
      files: join(homedir(), "glovebox", "files"),
      profiles: join(xdg("XDG_DATA_HOME", ".local/share"), "profiles"),
      logs: join(xdg("XDG_STATE_HOME", ".local/state"), "logs"),
      runtime: shared,
      cache,
    };
  }
  const root = resolve(expandHome(home));
  const runtime = join(root, "run");
  return {
    config: root,
    files: join(root, "files"),
    profiles: join(root, "profiles"),
    logs: join(root, "logs"),
    runtime: Buffer.byteLength(runtime) <= LONGEST_RUNTIME_PATH ? runtime : `${shared}-${shortHash(root)}`,
    cache,
  };
}

export const shortHash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 10);

/** Whether the folder exists. One that somebody else could have planted sockets in is refused. */
export function privateFolderExists(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isDirectory() || stats.uid !== userId() || stats.mode & 0o077)) {
    throw new Failure(
      "refused",
      `${path} is not a folder that only you can use`,
      `Remove it or run \`chmod 700\` on it, or set GLOVEBOX_HOME to a folder of your own.`,
    );
  }
  return stats !== undefined;
}

export function makePrivateFolder(path: string): string {
  if (!privateFolderExists(path)) {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    privateFolderExists(path);
  }
  return path;
}
