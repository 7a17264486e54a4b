// Some apps keep one process for each profile, and hand a second start over to it. Started on the person's profile,
// they would open on the person's screen, so each instance gives them a profile of its own.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { replaceFile } from "../../base/files.ts";
import { userId } from "../../base/settings/folders.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { isolationFlags, snapFolder } from "./browser-profile.ts";

const MOZILLA = /^(firefox|librewolf|waterfox|thunderbird)(-[\w-]+)?$/;
/** Where an Electron app's executable, or the script that starts it, lies beside its code. */
const ELECTRON_FILES = ["resources/app.asar", "resources/app/package.json", "resources/default_app.asar"];

const MOZILLA_PREFERENCES = {
  "browser.aboutwelcome.enabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "browser.sessionstore.resume_from_crash": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "termsofuse.bypassNotification": true,
  "toolkit.startup.max_resumed_crashes": -1,
  "browser.download.folderList": 2,
};

function isElectron(program: string): boolean {
  const [name, folder] = [basename(program), dirname(realpathSync(program))];
  const homes = [folder, dirname(folder), ...["/usr/lib", "/usr/share", "/opt"].map((root) => join(root, name))];
  return homes.some((home) => ELECTRON_FILES.some((file) => existsSync(join(home, file))));
}

export const needsProfile = (program: string): boolean => MOZILLA.test(basename(program)) || isElectron(program);

function mozillaFlags(program: string, { folders, limitsNetwork }: DesktopSpec): string[] {
  const folder = snapFolder(program, folders.profile) ?? join(folders.profile, basename(program));
  const preferences = {
    ...MOZILLA_PREFERENCES,
    "browser.download.dir": folders.files,
    "network.proxy.allow_hijacking_localhost": limitsNetwork,
  };
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  replaceFile(join(folder, "user.js"), lines.join(""));
  return ["--profile", folder];
}

/** The flags that go before an app's own arguments. A profile that those name is left alone. */
export function profileFlags(
  program: string,
  args: string[],
  spec: DesktopSpec,
  env: Record<string, string>,
): string[] {
  if (args.some((arg) => /^--?(P|profile|ProfileManager|user-data-dir)(=|$)/i.test(arg))) return [];
  if (MOZILLA.test(basename(program))) return mozillaFlags(program, spec);
  if (!isElectron(program)) return [];
  const folder = snapFolder(program, spec.folders.profile) ?? join(spec.folders.profile, "electron", basename(program));
  return [`--user-data-dir=${folder}`, ...isolationFlags(spec, env), ...(userId() === 0 ? ["--no-sandbox"] : [])];
}
