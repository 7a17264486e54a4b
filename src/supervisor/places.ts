import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../base/folders.ts";
import type { Entry } from "../protocol/registry.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";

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

/** Makes an instance's staging folder and profile. An unnamed instance's profile goes with its runtime folder. */
export function makePlaces({ folders, person, name }: InstanceSpec, entry: Entry) {
  const kept = join(folders.profiles, PROFILES_VERSION, "display", person ? "person" : join("named", folderName(name)));
  const places = {
    runtime: entry.folder,
    files: join(folders.files, String(entry.instance)),
    profile: person || name ? kept : join(entry.folder, "profile"),
  };
  for (const folder of [places.files, places.profile]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return places;
}
