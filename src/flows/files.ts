// Where flows are kept: a file each, in one folder.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { decodeText } from "../base/encoding.ts";
import { Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { expandHome } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";

const MAX_BYTES = 1_000_000;
const EXTENSION = ".yaml";

export const flowsFolder = ({ flows_dir, folders }: Settings): string =>
  flows_dir ? resolve(expandHome(flows_dir)) : join(folders.config, "flows");

export function flowNames(settings: Settings): string[] {
  const folder = flowsFolder(settings);
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(EXTENSION)) : [];
  return files.map((name) => name.slice(0, -EXTENSION.length)).sort();
}

/** Only a shell may name a file. An agent could otherwise run one that a page has given it. */
export function flowPath(settings: Settings, name: string, takesPaths = false): string {
  if (takesPaths && /\/|\.ya?ml$/.test(name)) return resolve(expandHome(name));
  if (/^[\p{L}\p{N}_][\p{L}\p{N} _.-]{0,79}$/u.test(name))
    return join(flowsFolder(settings), name.normalize().replace(/\.yaml$/, "") + EXTENSION);
  throw new Failure(
    "usage",
    `${quote(name)} is no name for a flow`,
    "Use up to 80 letters, digits, spaces, _, - and dots.",
  );
}

export const flowName = (path: string): string => basename(path).replace(/\.ya?ml$/, "");

/** The mend that a run has offered, as a unified diff. */
export const mendPath = (path: string): string => `${path}.diff`;

export function readFlowText(settings: Settings, path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) {
    const meant = nearMiss(flowName(path), flowNames(settings));
    throw new Failure(
      "not-found",
      `there is no flow ${path}`,
      meant ? `Did you mean ${quote(meant)}?` : "See list_flows.",
    );
  }
  if (!stats.isFile() || stats.size > MAX_BYTES)
    throw new Failure("usage", `${path} is not a file of at most 1 MB`, "Split the flow into several.");
  return readSavedText(path);
}

/** A file that a person may have edited, with each line end as `\n`. */
export const readSavedText = (path: string): string => decodeText(readFileSync(path)).replace(/\r\n?/g, "\n");
