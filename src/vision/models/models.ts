// The models of `local`, and the state of their files. Nothing here loads one.

import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { logDropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { readIfPresent, replaceFile } from "../../base/files.ts";
import { expandHome } from "../../base/settings/folders.ts";
import type { Settings } from "../../base/settings/settings.ts";

export const modelsFolder = ({ models, folders }: Settings): string =>
  models ? resolve(expandHome(models)) : join(folders.cache, "models");

/** What `install local` downloaded. A file that it does not list is the user's own, and is taken as it is. */
export interface Manifest {
  files: Record<string, { bytes: number; sha256: string; url: string } | undefined>;
  /** Why the test reading that ends an installation did not pass. */
  failed?: string;
}

const MANIFEST_VERSION = 1;
export const REINSTALL = "Run `glovebox install local`.";

export function readManifest(folder: string): Manifest {
  const path = join(folder, "models.json");
  const text = readIfPresent(path);
  if (text === undefined) return { files: {} };
  const damaged = new Failure("backend", `${path} is damaged`, `Remove that file. ${REINSTALL}`);
  let saved: (Manifest & { version: unknown }) | null;
  try {
    saved = JSON.parse(text);
  } catch (cause) {
    logDropped("parsing the models' manifest", cause);
    throw damaged;
  }
  if (!saved || (saved.version === MANIFEST_VERSION && !saved.files)) throw damaged;
  if (saved.version === MANIFEST_VERSION) return { files: saved.files, failed: saved.failed };
  throw new Failure("backend", `${path} has format version ${quote(saved.version)}, not 1`, "Upgrade glovebox.");
}

export const saveManifest = (folder: string, manifest: Manifest): void =>
  replaceFile(join(folder, "models.json"), JSON.stringify({ version: MANIFEST_VERSION, ...manifest }, null, 2), 0o644);

export function fileStats(path: string): { size: number; mtimeMs: number } | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch (cause) {
    logDropped(`looking at ${path}`, cause);
    return undefined;
  }
}

/** What is wrong with a file, as far as its size tells. */
export function sizeProblem(folder: string, name: string, { files }: Manifest): string | undefined {
  const path = join(folder, name);
  const [size, expected] = [fileStats(path)?.size, files[name]?.bytes];
  if (size === undefined) return `${path} is missing`;
  if (expected !== undefined && size !== expected) return `${path} has ${size} bytes, not ${expected}`;
  return size ? undefined : `${path} is empty`;
}

export async function digestOf(path: string, algorithm = "sha256", prefix = ""): Promise<string> {
  const hash = createHash(algorithm).update(prefix);
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

export async function contentProblem(folder: string, name: string, manifest: Manifest): Promise<string | undefined> {
  const [path, expected] = [join(folder, name), manifest.files[name]?.sha256];
  const problem = sizeProblem(folder, name, manifest);
  if (problem || !expected || (await digestOf(path)) === expected) return problem;
  return `${path} is corrupt: its checksum has changed`;
}

/** The path of a file that is whole. */
export async function checkedFile(folder: string, name: string): Promise<string> {
  const problem = await contentProblem(folder, name, readManifest(folder));
  if (problem) throw new Failure("backend", problem, REINSTALL);
  return join(folder, name);
}
