// Reads the files that hold an instance's logins. A sandbox may have written them, and may be changing them now.
import { closeSync, constants, fstatSync, openSync, readdirSync, readSync, type Stats } from "node:fs";
import { sleep } from "../../base/deadline.ts";
import { errno, Failure, quote } from "../../base/errors.ts";
import { snapFolder, snapsOf } from "../../base/system/snap-folders.ts";
import { LOGIN_LIMITS, type ProfileFile } from "./formats.ts";

/** Where an instance's profile folder lies. */
export interface ProfilePlace {
  /** A folder whose own path can be trusted. */
  root: string;
  /** The profile folder's name in `root`, where it is not `root` itself. */
  below?: string;
  /** Whether snaps may keep a part of it in their own folders. */
  snaps?: boolean;
}

/** A snap's files have paths that begin with this and the snap's name. */
export const SNAP_PREFIX = "snap";

/** In the profile folder itself: a private home and LibreOffice's settings. */
const NO_PROFILES = ["home", "libreoffice"];

/** What an app makes or downloads again, its locks, and its open tabs and history. */
const LEFT_OUT = new RegExp(
  `^(${[
    ...[".*Cache", ".*[_-]cache", "cache2?", "Cached\\w+", "Service Worker", "blob_storage", "thumbnails", "logs"],
    ...["Crashpad", "Crash Reports", "crashes", "minidumps", "datareporting", "saved-telemetry-pings"],
    ...["\\w*BrowserMetrics.*", "CrashpadMetrics.*", "Safe Browsing", "safebrowsing", "security_state"],
    ...["optimization_guide_\\w+", "OptGuide\\w+", "OnDevice\\w+", "WidevineCdm", "gmp-.*", "WasmTtsEngine"],
    ...["screen_ai", "hyphen-data", "ZxcvbnData", "Subresource Filter", "Dictionaries", "ImapMail"],
    ...["Sessions(_Encrypted)?", "Session Storage", "sessionstore.*", "History.*", "Favicons.*", "Visited Links"],
    ...["(places|favicons|suggest)\\.sqlite.*", "global-messages-db\\.sqlite.*"],
    // The last is Firefox's, and holds the path of the profile that it was made in.
    ...["glovebox-(config-home|temporary)", "Xauthority", "\\.parentlock", "pkcs11\\.txt"],
  ].join("|")})$`,
);

const NO_LINKS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;
/** It has gone, or is a link or a socket. */
const NOT_A_FILE = ["ENOENT", "ELOOP", "ENXIO"];
const TRIES = 8;
const RETRY_MS = 100;

type Visit = (path: string, stats: Stats, fd: number) => void;

/** Opens a name in the folder that is open as `parent`, so that no part of its path can be swapped for a link. */
function inside(parent: number, name: string, work: (fd: number, stats: Stats) => void): void {
  let fd: number;
  try {
    fd = openSync(`/proc/self/fd/${parent}/${name}`, NO_LINKS);
  } catch (cause) {
    if (NOT_A_FILE.includes(errno(cause) ?? "")) return;
    throw cause;
  }
  try {
    work(fd, fstatSync(fd));
  } finally {
    closeSync(fd);
  }
}

const tooLarge = (what: string, fix: string) => new Failure("refused", `the profile to copy ${what}`, fix);

function walk(folder: number, parts: string[], visit: Visit): void {
  if (parts.length > LOGIN_LIMITS.depth)
    throw tooLarge(`has folders more than ${LOGIN_LIMITS.depth} deep`, `Delete ${quote(parts.join("/"))} from it.`);
  for (const name of readdirSync(`/proc/self/fd/${folder}/`).sort()) {
    if (LEFT_OUT.test(name) || (parts.length === 0 && NO_PROFILES.includes(name))) continue;
    inside(folder, name, (fd, stats) => {
      if (stats.isDirectory()) walk(fd, [...parts, name], visit);
      else if (stats.isFile()) visit([...parts, name].join("/"), stats, fd);
    });
  }
}

function eachFile({ root, below, snaps }: ProfilePlace, visit: Visit): void {
  const walkFrom = (path: string, name: string, parts: string[]) => {
    const parent = openSync(path, constants.O_RDONLY);
    try {
      inside(parent, name, (fd, stats) => stats.isDirectory() && walk(fd, parts, visit));
    } finally {
      closeSync(parent);
    }
  };
  walkFrom(root, below ?? ".", []);
  for (const snap of snaps ? snapsOf(root) : []) walkFrom(snapFolder(snap, root), ".", [SNAP_PREFIX, snap]);
}

/** Counts files, and refuses as soon as they pass a limit. */
function withinLimits(visit: Visit): Visit {
  const sizes = new Map<string, number>();
  let [files, total] = [0, 0];
  return (path, stats, fd) => {
    const folder = path.split("/").slice(0, 4).join("/");
    sizes.set(folder, (sizes.get(folder) ?? 0) + stats.size);
    total += stats.size;
    if (++files > LOGIN_LIMITS.files)
      throw tooLarge(
        `has more than ${LOGIN_LIMITS.files} files`,
        `Clear ${quote(folder)}, or log in under a new name.`,
      );
    if (total > LOGIN_LIMITS.bytes) {
      const [largest] = [...sizes].sort(([, a], [, b]) => b - a)[0] ?? [];
      const fix = `Much of it is ${quote(largest)}. Clear that site's or app's data, or log in under a new name.`;
      throw tooLarge(`holds more than ${LOGIN_LIMITS.bytes / 2 ** 20} MB without its caches`, fix);
    }
    visit(path, stats, fd);
  };
}

/** The files as they were at one moment: a database that was written to meanwhile would be torn, and is read again. */
export async function readProfile(
  place: ProfilePlace,
  signal?: AbortSignal,
): Promise<{ files: ProfileFile[]; warnings: string[] }> {
  const stamp = (path: string, { size, mtimeMs }: Stats) => `${path} ${size} ${mtimeMs}`;
  for (let tries = 1; ; tries++) {
    const files: ProfileFile[] = [];
    const [before, after]: [string[], string[]] = [[], []];
    const read: Visit = (path, stats, fd) => {
      const content = Buffer.alloc(stats.size);
      files.push({ path, content: content.subarray(0, readSync(fd, content, 0, content.length, 0)) });
      before.push(stamp(path, stats));
    };
    eachFile(place, withinLimits(read));
    eachFile(
      place,
      withinLimits((path, stats) => after.push(stamp(path, stats))),
    );
    if (before.join() === after.join()) return { files, warnings: [] };
    if (tries === TRIES)
      return {
        files,
        warnings: ["The source kept writing to its profile, so a site's stored data may be incomplete."],
      };
    await sleep(RETRY_MS, signal);
  }
}
