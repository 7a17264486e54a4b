import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sleep, within } from "../base/deadline.ts";
import { logDropped } from "../base/debug.ts";
import type { FailureFields } from "../base/errors.ts";
import { readIfPresent } from "../base/files.ts";
import { privateFolderExists } from "../base/settings/folders.ts";
import { endRun } from "../base/system/processes.ts";
import { xLockPath, xSocketPath } from "../base/system/x-display.ts";
import { FROZEN_MS } from "../base/timeouts.ts";
import { dial, isListening, Link, LinkClosed } from "./link.ts";
import type { Hello, SupervisorApi } from "./supervisor.ts";

/** An instance's folder in the runtime folder. Only a handshake tells whether it is alive. */
export interface Entry {
  instance: number;
  run: string;
  folder: string;
  socket: string;
}

export function entryFor(runtime: string, instance: number, run: string): Entry {
  const folder = join(runtime, `${instance}-${run}`);
  return { instance, run, folder, socket: join(folder, "supervisor") };
}

export function listEntries(runtime: string): Entry[] {
  if (!privateFolderExists(runtime)) return [];
  return readdirSync(runtime)
    .flatMap((name) => {
      const [, instance, run] = /^(\d+)-([0-9a-f]{12})$/.exec(name) ?? [];
      return run ? [entryFor(runtime, Number(instance), run)] : [];
    })
    .sort((a, b) => a.instance - b.instance);
}

export interface Greeted {
  entry: Entry;
  link: Link<SupervisorApi>;
  /** Missing where the supervisor is there but frozen. */
  hello?: Hello;
}

/** The first call on a link. It resolves to undefined where the supervisor is frozen. */
export type Handshake = (link: Link<SupervisorApi>, entry: Entry) => Promise<Hello | undefined>;

const sayHello = (link: Link<SupervisorApi>, ms: number = FROZEN_MS.supervisor) => within(ms, link.call("hello", {}));
const plainHandshake: Handshake = (link) => sayHello(link);

/**
 * Takes the handshake from a first call that does other work too, and so may take long or fail. Meanwhile, and after
 * such a failure, a plain `hello` tells whether the supervisor is frozen or of another release.
 */
export async function helloWithin(
  link: Link<SupervisorApi>,
  first: Promise<{ hello: Hello }>,
): Promise<Hello | undefined> {
  const answered = first.then(
    ({ hello }) => hello,
    // The caller hears of the failure from the call itself.
    () => sayHello(link),
  );
  const over = new AbortController();
  const frozen = async () => {
    do await sleep(FROZEN_MS.checkEvery, over.signal);
    while (await sayHello(link, FROZEN_MS.supervisor - FROZEN_MS.checkEvery));
    return undefined;
  };
  return Promise.race([answered, frozen()]).finally(() => over.abort());
}

/** Connects and shakes hands; undefined where the supervisor has gone. The caller closes the link. */
export async function greet(entry: Entry, handshake = plainHandshake): Promise<Greeted | undefined> {
  const socket = await dial(entry.socket);
  if (!socket) return undefined;
  const link = new Link<SupervisorApi>(socket, socket);
  try {
    return { entry, link, hello: await handshake(link, entry) };
  } catch (cause) {
    link.close();
    if (cause instanceof LinkClosed) return undefined;
    throw cause;
  }
}

/** Every instance that is alive, in order of number. Only the `wanted` ones are asked. */
export async function listRunning(runtime: string, wanted = (_: Entry) => true): Promise<Omit<Greeted, "link">[]> {
  const entries = listEntries(runtime).filter(wanted);
  const greeted = (await Promise.all(entries.map((entry) => greet(entry)))).filter((one) => one !== undefined);
  for (const { link } of greeted) link.close();
  return greeted;
}

/** `spared` is a process that only looks like one of the run's. */
type Leftovers = Pick<Entry, "run" | "folder"> & { spared?: number };

/** Ends a run's processes and frees its display number. Resolves to whether the processes have gone. */
export async function endDesktop({ run, folder, spared }: Leftovers, graceMs: number): Promise<boolean> {
  const gone = await endRun(run, graceMs, spared);
  // A guest leaves this note in its own runtime folder. It is found here only where the runtime gave the guest this
  // machine's folder, and so its X displays too.
  const [number, holder] = (readIfPresent(join(folder, "display")) ?? "").split(" ").map(Number);
  if (number !== undefined && holder && Number(readIfPresent(xLockPath(number))) === holder) {
    if (!(await isListening(xSocketPath(number)))) rmSync(xSocketPath(number), { force: true });
    rmSync(xLockPath(number), { force: true });
  }
  return gone;
}

/** An app may have left folders that their owner cannot write to, as Go's module cache does in a private home. */
export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch (cause) {
    logDropped("removing an instance's folder", cause);
    spawnSync("chmod", ["-R", "u+rwX", folder], { stdio: "ignore" });
    spawnSync("rm", ["-rf", folder], { stdio: "ignore" });
  }
}

/** Ends and deletes whatever an instance has left. */
export async function clearRun(entry: Leftovers, graceMs: number): Promise<boolean> {
  const gone = await endDesktop(entry, graceMs);
  removeFolder(entry.folder);
  return gone;
}

export const logPath = (logs: string, instance: number): string => join(logs, `${instance}.log`);

/** The run that wrote a log. `ended` is set where it ended by itself for a known cause, or left something behind. */
export interface LogOrigin extends Hello {
  ended?: Pick<FailureFields, "error" | "fix">;
}

/** Holds the `LogOrigin`, which outlasts the run. */
export const logOriginPath = (logs: string, instance: number): string => join(logs, `${instance}.origin.json`);

export function logOrigin(logs: string, instance: number): LogOrigin | undefined {
  try {
    return JSON.parse(readIfPresent(logOriginPath(logs, instance)) ?? "null") ?? undefined;
  } catch (cause) {
    logDropped("reading which run wrote a log", cause);
    return undefined;
  }
}
