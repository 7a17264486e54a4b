// An instance's folders on this machine.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Folders, shortHash } from "../base/settings/folders.ts";
import type { DesktopSpec } from "../protocol/guest.ts";
import type { Entry } from "../protocol/registry.ts";
import type { InstanceSpec, Isolation } from "../protocol/supervisor.ts";

export type InstanceFolders = DesktopSpec["folders"];

/** The version of the layout below the profiles folder. */
const PROFILES_VERSION = "v1";

/** A folder name that stands for one name alone, whatever characters that has. */
export function folderName(name: string): string {
  const readable = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  return `${readable.slice(0, 32) || "name"}-${shortHash(name)}`;
}

export const profilesOf = ({ profiles }: Pick<Folders, "profiles">, isolation: Isolation): string =>
  join(profiles, PROFILES_VERSION, isolation);

export const namedProfile = (folders: Pick<Folders, "profiles">, isolation: Isolation, name: string): string =>
  join(profilesOf(folders, isolation), "named", folderName(name));

export const stagingOf = ({ files }: Pick<Folders, "files">, isolation: Isolation): string => join(files, isolation);

/** What a sandbox or container is known by. Never its number, which passes from one instance to the next. */
export const keyOf = ({ person, name, run }: InstanceSpec): string =>
  person ? "person" : name ? folderName(name) : run;

/** The folder of a profile that outlasts its instance: the person's, or a name's. */
export function profileFolder(
  spec: Pick<InstanceSpec, "folders" | "person" | "name" | "isolation">,
): string | undefined {
  const { folders, person, name, isolation } = spec;
  if (!person && !name) return undefined;
  return person ? join(profilesOf(folders, isolation), "person") : namedProfile(folders, isolation, name);
}

/**
 * Makes an instance's profile and staging folder on this machine. An unnamed instance's profile goes with its runtime
 * folder.
 */
export function makeHostFolders(
  spec: InstanceSpec,
  entry: Entry,
  files = join(stagingOf(spec.folders, spec.isolation), keyOf(spec)),
): InstanceFolders {
  const profile = profileFolder(spec) ?? join(entry.folder, "profile");
  for (const folder of [files, profile]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return { runtime: entry.folder, files, profile };
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);

/** With its symbolic links followed, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), basename(whole));
}
