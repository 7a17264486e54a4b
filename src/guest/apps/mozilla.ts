import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../base/files.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";

const PREFERENCES = {
  "browser.aboutwelcome.enabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "browser.sessionstore.resume_from_crash": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  // Keys and clicks then wait for a page that is in a synchronous request. Firefox would drop them.
  "dom.input_events.canSuspendInBCG.enabled": true,
  "termsofuse.bypassNotification": true,
  "toolkit.startup.max_resumed_crashes": -1,
  "browser.download.folderList": 2,
};

/** These let `--start-debugger-server` take a connection without asking. They last only until the driver has connected. */
export const DEBUGGER_PREFERENCES = {
  "devtools.chrome.enabled": true,
  "devtools.debugger.remote-enabled": true,
  "devtools.debugger.prompt-connection": false,
};

/** Readies a profile for Firefox or Thunderbird, with no first-run pages and with downloads in the staging folder. */
export function prepareMozillaProfile(folder: string, { folders, limitsNetwork }: DesktopSpec, more = {}): void {
  const preferences = {
    ...PREFERENCES,
    ...more,
    "browser.download.dir": folders.files,
    "dom.input.fallbackUploadDir": folders.files,
    "network.proxy.allow_hijacking_localhost": limitsNetwork,
  };
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  replaceFile(join(folder, "user.js"), lines.join(""));
}

/** In a container Firefox can make a user namespace but not use it, and every page would crash. Its seccomp filter stays. */
export const mozillaEnvironment = ({ nestsSandboxes }: DesktopSpec): Record<string, string> =>
  nestsSandboxes ? {} : { MOZ_ASSUME_USER_NS: "0" };
