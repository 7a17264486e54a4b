import { existsSync, lstatSync, mkdirSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import { processState } from "../../base/system/processes.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { isListening } from "../../protocol/link.ts";

/** Bubbles that would cover the page. A person may turn them on again. */
const FIRST_PREFERENCES = {
  credentials_enable_service: false,
  translate: { enabled: false },
  download_bubble: { partial_view_enabled: false },
  autofill: { profile_enabled: false, credit_card_enabled: false },
  browser: { custom_chrome_frame: true },
  profile: { default_content_setting_values: { automatic_downloads: 1 } },
};

/** A socket's path may be 107 bytes long, and `/org.chromium.Chromium.XXXXXX/SingletonSocket` takes 45. */
const LONGEST_TEMPORARY_PATH = 60;

/** The last threads of a browser that was killed keep its socket for a moment. */
const DYING_MS = 2000;

/** A browser that is killed leaves its socket and temporary files. In the runtime folder they go with the instance. */
export function temporaryFolder({ folders, confined }: DesktopSpec): { TMPDIR?: string } {
  const fits = Buffer.byteLength(folders.runtime) <= LONGEST_TEMPORARY_PATH;
  return !confined && fits ? { TMPDIR: folders.runtime } : {};
}

const linkTarget = (path: string): string | undefined =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;

const openElsewhere = (folder: string, fix: string) =>
  new Failure("refused", `the browser profile ${folder} is open elsewhere`, fix);

/** A snap's or Flatpak's socket lies in a /tmp of its own, so only the lock (`HOST-PID`) says that it is running. */
export function refuseLockedProfile(folder: string): void {
  const lock = join(folder, "SingletonLock");
  const pid = /-(\d+)$/.exec(linkTarget(lock) ?? "")?.[1];
  if (pid && processState(Number(pid)))
    throw openElsewhere(folder, `Close that browser. If none runs, delete ${lock}.`);
}

type Preferences = Record<string, object | undefined>;

/** Undefined for a broken file, which the browser sets aside itself. */
function readPreferences(path: string): Preferences | undefined {
  try {
    return JSON.parse(readIfPresent(path) ?? JSON.stringify(FIRST_PREFERENCES));
  } catch (cause) {
    logDropped("reading the browser's preferences", cause);
    return undefined;
  }
}

/** Readies a profile that no browser of this instance has open: downloads go to `files`, and no crash is remembered. */
export async function prepareProfile(folder: string, files: string): Promise<void> {
  // Started on an open profile, the browser would show its window on the other one's display.
  const socket = linkTarget(join(folder, "SingletonSocket"));
  if (socket && existsSync(socket) && !(await until(async () => !(await isListening(socket)), { ms: DYING_MS })))
    throw openElsewhere(folder, "Close that browser, or use another name.");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of ["SingletonLock", "SingletonSocket", "SingletonCookie"])
    rmSync(join(folder, name), { force: true });
  const path = join(folder, "Default", "Preferences");
  const saved = readPreferences(path);
  if (!saved) return;
  const changed = {
    ...saved,
    download: { ...saved.download, default_directory: files, prompt_for_download: false },
    savefile: { ...saved.savefile, default_directory: files },
    selectfile: { ...saved.selectfile, last_directory: files },
    profile: { ...saved.profile, exit_type: "Normal" },
  };
  replaceFile(path, JSON.stringify(changed));
}
