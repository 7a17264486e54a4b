import { mkdirSync } from "node:fs";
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

/** Takes an instance number by listening on its socket. `taken` runs before any other launch can look. */
export function claimNumber<T>(spec: InstanceSpec, server: Server, taken: (entry: Entry) => T): Promise<T> {
  const runtime = makePrivateFolder(spec.folders.runtime);
  return withLock(runtime, async () => {
    const live: Entry[] = [];
    for (const entry of listEntries(runtime)) {
      if (await isListening(entry.socket)) live.push(entry);
      else await clearRun(entry, 0);
    }
    const used = new Set(live.map(({ instance }) => instance));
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
    const entry = entryFor(runtime, number, spec.run);
    mkdirSync(entry.folder, { mode: 0o700 });
    const result = taken(entry);
    await new Promise<void>((resolve, reject) => server.once("error", reject).listen(entry.socket, resolve));
    return result;
  });
}
