import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Settings } from "../base/settings/settings.ts";
import { guestProgram } from "./guest-paths.ts";
import { profilesOf, stagingOf } from "./paths.ts";

/** All of the machine that a sandbox sees, read-only. */
export const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt"],
  ...["/var/cache/fontconfig", "/var/lib/libreoffice", "/var/lib/ca-certificates", "/sys/devices/system/cpu"],
];

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);

/** With its symbolic links followed, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), basename(whole));
}

/**
 * Whether a path of this machine, or anything below it, can be read from inside an instance that these settings may
 * drive. It errs towards yes. A hard link or a bind mount that leads elsewhere is not seen.
 */
export function visibleInside({ isolation, folders }: Pick<Settings, "isolation" | "folders">, path: string): boolean {
  if (isolation === "display") return true;
  const sandbox = [...SYSTEM_FOLDERS, stagingOf(folders, "sandbox"), profilesOf(folders, "sandbox"), folders.runtime];
  const shared = [stagingOf(folders, "container"), ...guestProgram().mounts.map(([source]) => source)];
  const real = realPath(path);
  return [...shared, ...(isolation === "sandbox" ? sandbox : [])]
    .map(realPath)
    .some((folder) => isWithin(real, folder) || isWithin(folder, real));
}
