// Finds whose logins `from` means, and refuses those that this server may not have.
import { existsSync } from "node:fs";
import { until, within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { FROZEN_MS, SHUTDOWN_MS } from "../base/timeouts.ts";
import { isListening } from "../protocol/link.ts";
import type { ForkSource } from "../protocol/logins/formats.ts";
import { type Entry, type Greeted, greet, listEntries, logOrigin } from "../protocol/registry.ts";
import { accessRefusal, limitsOf } from "../runtimes/access.ts";
import { namedProfile } from "../runtimes/paths.ts";
import { find, notRunning, usable } from "./connect.ts";

async function runningSource(settings: Settings, greeted: Greeted, signal?: AbortSignal): Promise<ForkSource> {
  using connected = usable(greeted, signal);
  const refusal = accessRefusal(limitsOf(settings), connected.hello);
  if (refusal) throw refusal;
  await connected.call("checkAccess", {});
  const { name, instance, run, isolation } = connected.hello;
  return { ...(name && { name }), instance, run, isolation };
}

/** Whether an instance of this name has its apps open. Undefined where it has ended, which is waited for. */
async function hasApps(entry: Entry): Promise<boolean | undefined> {
  const greeted = await greet(entry);
  if (!greeted) {
    // An instance that is closing answers no handshake, but its apps may still be saving.
    await until(async () => !(await isListening(entry.socket)), { ms: SHUTDOWN_MS.profileFree });
    return undefined;
  }
  const asked = within(FROZEN_MS.supervisor, greeted.link.call("occupied", {}));
  const answer = await asked.catch(dropped("asking whether a name is in use")).finally(() => greeted.link.close());
  return answer?.occupied ?? true;
}

/** The instance that has a name's profile open. Others may still run under that name, once their apps have exited. */
async function holderOf(settings: Settings, name: string): Promise<Greeted | undefined> {
  const named = listEntries(settings.folders.runtime).filter(({ instance, run }) => {
    const origin = logOrigin(settings.folders.logs, instance);
    return origin?.run === run && origin.name === name && origin.isolation === settings.isolation;
  });
  const open = await Promise.all(named.map(hasApps));
  const entry = named[open.indexOf(true)] ?? named[open.indexOf(false)];
  return entry && greet(entry);
}

/** `from` is a running instance's number, or a name of this server's isolation. */
export async function findForkSource(
  settings: Settings,
  from: string | number,
  signal?: AbortSignal,
): Promise<ForkSource> {
  const running = typeof from === "number" ? await find(settings, from) : await holderOf(settings, from);
  if (running) return runningSource(settings, running, signal);
  if (typeof from === "number") throw notRunning(from, "Give `from` a number from list_instances, or a name.");
  const { folders, isolation } = settings;
  if (existsSync(namedProfile(folders, isolation, from))) return { name: from, isolation };
  throw new Failure(
    "not-found",
    `nothing has been launched with the name ${quote(from)} under ${isolation} isolation`,
    `Call launch_app with name=${quote(from)} and log in there first.`,
  );
}
