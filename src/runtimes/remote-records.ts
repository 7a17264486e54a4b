// What a supervisor keeps on disk of an instance whose guest runs elsewhere, so that another can take its place.
import { existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { logDropped } from "../base/debug.ts";
import { readIfPresent } from "../base/files.ts";
import type { Folders } from "../base/settings/folders.ts";
import type { InstanceSpec, Resumption } from "../protocol/supervisor.ts";

export const RECORD_VERSION = 1;

export interface RemoteRecord extends Omit<Resumption, "instance"> {
  version: number;
  spec: InstanceSpec;
}

/** The parts without which no supervisor could start from it. */
const recordShape = z.object({
  version: z.literal(RECORD_VERSION),
  spec: z.object({ run: z.string(), isolation: z.string(), settings: z.object({}) }),
  display: z.string(),
  pass: z.string(),
  network: z.object({ rules: z.array(z.object({ allow: z.boolean(), host: z.string() })) }),
  sealed: z.string(),
});

interface Run {
  instance: number;
  run: string;
}
type Home = Pick<Folders, "profiles">;

/** With the profiles, since the runtime folder does not outlast a reboot. */
const recordsFolder = ({ profiles }: Home) => join(profiles, "remote");

export const recordPath = (folders: Home, { instance, run }: Run): string =>
  join(recordsFolder(folders), `${instance}-${run}.json`);

/** The runs that have a record, whether or not their supervisors are alive. */
export function recordedRuns(folders: Home): Run[] {
  const folder = recordsFolder(folders);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const [, instance, run] = /^(\d+)-([0-9a-f]{12})\.json$/.exec(name) ?? [];
    return run ? [{ instance: Number(instance), run }] : [];
  });
}

/**
 * Undefined where it has gone, is a later release's, or is damaged. Nothing can attach a damaged one, so it is set aside
 * to free its number. Its guest ends by itself, once it is idle.
 */
export function readRecord(folders: Home, run: Run): RemoteRecord | undefined {
  const path = recordPath(folders, run);
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  try {
    const record: RemoteRecord = JSON.parse(text);
    if (Number.isInteger(record.version) && record.version > RECORD_VERSION) return undefined;
    if (recordShape.parse(record).spec.run === run.run) return record;
    throw new Error("it is another run's");
  } catch (cause) {
    // A parser's message may quote the variables in it.
    logDropped(`reading the record of instance ${run.instance}`, cause instanceof Error ? cause.name : "unknown");
    setAside(path);
    return undefined;
  }
}

function setAside(path: string): void {
  try {
    renameSync(path, `${path}.damaged`);
  } catch (cause) {
    logDropped("setting a damaged record aside, as another process may have", cause);
  }
}
