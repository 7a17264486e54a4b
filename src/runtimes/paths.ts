import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Folders, shortHash } from "../base/settings/folders.ts";
import type { Entry } from "../protocol/registry.ts";
import type { InstanceSpec, Isolation } from "../protocol/supervisor.ts";
import type { Places } from "./runtime.ts";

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

export const stagingOf = ({ files }: Pick<Folders, "files">, isolation: Exclude<Isolation, "display">): string =>
  join(files, isolation);

/** What a sandbox or container is known by. Never its number, which passes from one instance to the next. */
export const keyOf = ({ person, name, run }: InstanceSpec): string =>
  person ? "person" : name ? folderName(name) : run;

/** Makes an instance's staging folder and profile. An unnamed instance's profile goes with its runtime folder. */
export function makePlaces(spec: InstanceSpec, entry: Entry): Places {
  const { folders, person, name, isolation } = spec;
  const kept = join(profilesOf(folders, isolation), person ? "person" : join("named", folderName(name)));
  const places = {
    runtime: entry.folder,
    files:
      isolation === "display"
        ? join(folders.files, String(entry.instance))
        : join(stagingOf(folders, isolation), keyOf(spec)),
    profile: person || name ? kept : join(entry.folder, "profile"),
  };
  for (const folder of [places.files, places.profile]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return places;
}
