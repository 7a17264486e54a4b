// What a supervisor keeps on disk of an instance whose guest runs elsewhere, so that another can take its place.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { logDropped } from "../base/debug.ts";
import type { Folders } from "../base/settings/folders.ts";
import type { InstanceSpec, Resumption } from "../protocol/supervisor.ts";

export const RECORD_VERSION = 1;

export interface RemoteRecord extends Omit<Resumption, "instance"> {
  version: number;
  spec: InstanceSpec;
}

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

/** Undefined where it has gone, is damaged, or is a later release's. Its guest then ends by itself, once it is idle. */
export function readRecord(folders: Home, run: Run): RemoteRecord | undefined {
  try {
    const record: RemoteRecord = JSON.parse(readFileSync(recordPath(folders, run), "utf8"));
    if (record.version === RECORD_VERSION && record.spec.run === run.run) return record;
    throw new Error(`it has version ${record.version}`);
  } catch (cause) {
    logDropped(`reading the record of instance ${run.instance}`, cause);
    return undefined;
  }
}
