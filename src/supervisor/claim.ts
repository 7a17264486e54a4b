import { mkdirSync, rmSync } from "node:fs";
import type { Server } from "node:net";
import { until, within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import { makePrivateFolder } from "../base/settings/folders.ts";
import { withLock } from "../base/system/lock.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import { isListening } from "../protocol/link.ts";
import { clearRun, type Entry, entryFor, greet, listEntries, logOrigin } from "../protocol/registry.ts";
import { type InstanceSpec, PERSON } from "../protocol/supervisor.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import { recordedRuns } from "../runtimes/remote-records.ts";

async function usesName(entry: Entry, { name, isolation, folders }: InstanceSpec): Promise<boolean> {
  const other = await greet(entry);
  try {
    const hello = other?.hello ?? logOrigin(folders.logs, entry.instance);
    if (hello?.name !== name || hello.isolation !== isolation) return false;
    // An instance that is closing answers no handshake, but its apps may still be saving.
    if (!other) return !(await until(async () => !(await isListening(entry.socket)), { ms: SHUTDOWN_MS.profileFree }));
    // A name that keeps a whole home is held as long as the instance runs, and a confined guest is not believed.
    const { persists, confined } = runtimeOf({ isolation });
    if (persists || confined) return true;
    const answer = await within(3000, other.link.call("occupied", {})).catch(
      dropped("asking whether a name is in use"),
    );
    return answer?.occupied ?? true;
  } finally {
    other?.link.close();
  }
}

/** The lowest number that is free. It throws where no instance may start, or none of this name. */
async function freeNumber(spec: InstanceSpec, live: Entry[]): Promise<number> {
  const used = new Set([...live, ...recordedRuns(spec.folders)].map(({ instance }) => instance));
  if (spec.person && used.has(PERSON)) {
    throw new Failure("refused", "instance 1 is already running", "Use it, or run `glovebox stop 1`.", {
      running: PERSON,
    });
  }
  if (live.length >= spec.maxInstances) {
    const error = `${live.length} instances are running, and the limit is ${spec.maxInstances}`;
    throw new Failure("refused", error, "Close one with close_instance, or raise GLOVEBOX_MAX_INSTANCES.");
  }
  const others = spec.name && !spec.person ? live.filter(({ instance }) => instance !== PERSON) : [];
  const inUse = await Promise.all(others.map((entry) => usesName(entry, spec)));
  const user = others[inUse.indexOf(true)]?.instance;
  if (user) {
    const error = `the name ${quote(spec.name)}, and with it its profile, is in use by instance ${user}`;
    throw new Failure("refused", error, `Use instance=${user}, close it first, or choose another name.`, {
      running: user,
    });
  }
  let number = spec.person ? PERSON : PERSON + 1;
  while (used.has(number)) number++;
  return number;
}

/** Takes an instance number by listening on its socket. `taken` runs before any other launch can look. */
export function claimNumber<T>(spec: InstanceSpec, server: Server, taken: (entry: Entry) => T): Promise<T> {
  const runtime = makePrivateFolder(spec.folders.runtime);
  return withLock(runtime, async () => {
    const recorded = new Set(recordedRuns(spec.folders).map(({ run }) => run));
    const live: Entry[] = [];
    for (const entry of listEntries(runtime)) {
      if (await isListening(entry.socket)) live.push(entry);
      // A run with a record has not ended. Its only process here is the supervisor that is about to take it over.
      else if (!recorded.has(entry.run)) await clearRun(entry, 0);
    }
    const resumed = spec.resume?.instance;
    if (resumed && (!recorded.has(spec.run) || live.some(({ instance }) => instance === resumed)))
      throw new Failure("refused", `instance ${resumed} needs no new supervisor`, "See list_instances.");
    const entry = entryFor(runtime, resumed ?? (await freeNumber(spec, live)), spec.run);
    mkdirSync(entry.folder, { mode: 0o700, recursive: true });
    rmSync(entry.socket, { force: true });
    const result = taken(entry);
    await new Promise<void>((resolve, reject) => server.once("error", reject).listen(entry.socket, resolve));
    return result;
  });
}
