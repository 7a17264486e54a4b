// Instances on other machines outlive their supervisors. Whoever next looks for one starts another supervisor for it.
import { dropped } from "../base/debug.ts";
import type { Folders } from "../base/settings/folders.ts";
import { isListening } from "../protocol/link.ts";
import { type Entry, entryFor, type Greeted, listRunning } from "../protocol/registry.ts";
import { PROTOCOL } from "../protocol/supervisor.ts";
import { readRecord, recordedRuns } from "../runtimes/remote-records.ts";
import { startSupervisor } from "./supervisor-process.ts";

const AT_ONCE = 4;

async function takeOver(folders: Folders, entry: Entry): Promise<void> {
  const record = (await isListening(entry.socket)) ? undefined : readRecord(folders, entry);
  if (!record) return;
  const { spec, version: _, ...kept } = record;
  const resume = { ...kept, instance: entry.instance };
  await startSupervisor({ ...spec, protocol: PROTOCOL, folders, resume }, { tied: false }).catch(
    dropped(`attaching instance ${entry.instance} again, as another process may have`),
  );
}

/** Starts a supervisor for each wanted instance that lacks one. It does not wait for their guests. False where none has a record. */
export async function reattach(folders: Folders, wanted = (_: Entry) => true): Promise<boolean> {
  const recorded = recordedRuns(folders)
    .map(({ instance, run }) => entryFor(folders.runtime, instance, run))
    .filter(wanted);
  const queue = recorded.values();
  const work = async () => {
    for (const entry of queue) await takeOver(folders, entry);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return recorded.length > 0;
}

/** Every wanted instance that is alive, in order of number. */
export async function listInstances(
  folders: Folders,
  wanted?: (entry: Entry) => boolean,
): Promise<Omit<Greeted, "link">[]> {
  await reattach(folders, wanted);
  return listRunning(folders.runtime, wanted);
}
