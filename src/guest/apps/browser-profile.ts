import { existsSync, mkdirSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { until } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import { shortHash, userId } from "../../base/settings/folders.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { isListening } from "../../protocol/link.ts";

const FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--hide-crash-restore-bubble",
  "--disable-search-engine-choice-screen",
  "--ozone-platform=x11",
  "--start-maximized",
  // A tab would otherwise call itself hidden while another window lies over it.
  "--disable-backgrounding-occluded-windows",
  // A scroll has then ended when its input has.
  "--disable-smooth-scrolling",
  // Keeps the bar about unusual flags off the page.
  "--test-type",
];

const DEVTOOLS_FLAGS = [
  "--remote-debugging-pipe",
  // With the pipe alone `navigator.webdriver` is true, and some sites then refuse a person's own login.
  "--disable-blink-features=AutomationControlled",
  // Reading the toolbar's tree would have each page build one too, which nobody reads.
  "--disable-renderer-accessibility",
];

/** The browser's own calls home would be reported to the agent as blocked hosts. */
const QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];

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

export function browserFlags(folder: string, devtools: boolean): string[] {
  const sandbox = userId() === 0 ? ["--no-sandbox"] : [];
  return [`--user-data-dir=${folder}`, ...FLAGS, ...sandbox, ...(devtools ? DEVTOOLS_FLAGS : [])];
}

/** Behind the proxy, which loopback goes through too. A container has no capability for the browser's own sandbox. */
export function isolationFlags({ limitsNetwork, nestsSandboxes }: DesktopSpec, env: Record<string, string>): string[] {
  if (!limitsNetwork) return [];
  const proxy = [`--proxy-server=${env.http_proxy}`, "--proxy-bypass-list=<-loopback>"];
  return [...proxy, ...QUIET_FLAGS, ...(nestsSandboxes ? [] : ["--no-sandbox"])];
}

/** A browser that is killed leaves its socket and temporary files. In the runtime folder they go with the instance. */
export function temporaryFolder({ folders, confined }: DesktopSpec): { TMPDIR?: string } {
  const fits = Buffer.byteLength(folders.runtime) <= LONGEST_TEMPORARY_PATH;
  return !confined && fits ? { TMPDIR: folders.runtime } : {};
}

/** A snap can use neither dot-folders nor the host's /tmp. On Ubuntu, two commands are scripts that start one. */
export function snapFolder(program: string, profile: string): string | undefined {
  const direct = program.startsWith("/snap/") || basename(realpathSync(program)) === "snap";
  const name = basename(program).replace(/^chromium-browser$/, "chromium");
  const wrapped = ["chromium-browser", "firefox"].includes(basename(program)) && existsSync(`/snap/bin/${name}`);
  if (!direct && !wrapped) return undefined;
  return join(homedir(), "snap", name, "common", "glovebox", shortHash(profile));
}

/** Readies a profile that no browser of this instance has open: downloads go to `files`, and no crash is remembered. */
export async function prepareProfile(folder: string, files: string): Promise<void> {
  const singleton = join(folder, "SingletonSocket");
  // Started on an open profile, the browser would show its window on the other one's display.
  const socket = existsSync(singleton) && readlinkSync(singleton);
  if (socket && !(await until(async () => !(await isListening(socket)), { ms: DYING_MS }))) {
    throw new Failure(
      "refused",
      `the browser profile ${folder} is open elsewhere`,
      "Close that browser, or use another name.",
    );
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of ["SingletonLock", "SingletonSocket", "SingletonCookie"])
    rmSync(join(folder, name), { force: true });
  const path = join(folder, "Default", "Preferences");
  let saved: Record<string, object>;
  try {
    saved = JSON.parse(readIfPresent(path) ?? JSON.stringify(FIRST_PREFERENCES));
  } catch {
    // The browser sets a broken file aside itself.
    return;
  }
  const changed = {
    ...saved,
    download: { ...saved.download, default_directory: files, prompt_for_download: false },
    savefile: { ...saved.savefile, default_directory: files },
    selectfile: { ...saved.selectfile, last_directory: files },
    profile: { ...saved.profile, exit_type: "Normal" },
  };
  replaceFile(path, JSON.stringify(changed));
}
