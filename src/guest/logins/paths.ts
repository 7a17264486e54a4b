// A copy's paths are below the instance's profile folder, but a snap's part of that lies in the snap's own folder.
import { join, relative } from "node:path";
import { snapFolder, snapsOf } from "../../base/system/snap-folders.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { SNAP_PREFIX } from "../../protocol/logins/profile-files.ts";

/** Undefined for a profile that its command chose, outside the instance's. */
export function pathInCopy(folder: string, { folders: { profile } }: DesktopSpec): string | undefined {
  if (folder.startsWith(`${profile}/`)) return relative(profile, folder);
  const snap = snapsOf(profile).find((name) => snapFolder(name, profile) === folder);
  return snap && join(SNAP_PREFIX, snap);
}

/** Where a copy's file belongs in this instance, and the snap whose folder that is. */
export function placeOf(path: string, { folders: { profile } }: DesktopSpec): { place: string; snap?: string } {
  const [first, snap, ...rest] = path.split("/");
  if (first !== SNAP_PREFIX || !snap) return { place: join(profile, path) };
  return { place: join(snapFolder(snap, profile), ...rest), snap };
}
