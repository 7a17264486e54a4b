import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { shortHash } from "../settings/folders.ts";

/** Stands in for an instance's profile folder, which a snap cannot reach. */
export const snapFolder = (name: string, profile: string): string =>
  join(homedir(), "snap", name, "common", "glovebox", shortHash(profile));

/** The names of the snaps that have a folder for this profile. */
export function snapsOf(profile: string): string[] {
  const snaps = join(homedir(), "snap");
  return existsSync(snaps) ? readdirSync(snaps).filter((name) => existsSync(snapFolder(name, profile))) : [];
}
