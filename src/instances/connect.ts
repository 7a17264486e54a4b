import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import { type Call, type Link, LinkClosed } from "../protocol/link.ts";
import {
  clearRun,
  type Entry,
  type Greeted,
  greet,
  type Handshake,
  listEntries,
  logOrigin,
} from "../protocol/registry.ts";
import { type Hello, PROTOCOL, type SupervisorApi } from "../protocol/supervisor.ts";
import { accessRefusal, limitsOf } from "../runtimes/access.ts";
import { recordedRuns } from "../runtimes/remote-records.ts";
import { reattach } from "./reattach.ts";

/** A connection to a running instance. Closing it gives up whatever it holds. */
export interface Connected extends Disposable {
  hello: Hello;
  call: Call<SupervisorApi>;
  /** For what must be said even after a cancellation. */
  link: Link<SupervisorApi>;
}

export class StillStarting extends Failure {
  constructor(instance: number) {
    super("backend", `instance ${instance} is still starting`, "Try again in a moment.");
  }
}

export const notRunning = (
  number: number,
  fix = "Start one with launch_app, or see list_instances.",
  cause = "",
): Failure => new Failure("not-found", `instance ${number} is not running${cause && `: ${cause}`}`, fix);

/** The same, with the cause where the number's last run, or this `run` of it, ended by itself. */
export function hasEnded({ folders }: Settings, number: number, run?: string, fix?: string): Failure {
  const origin = logOrigin(folders.logs, number);
  const ended = origin?.run === (run ?? origin?.run) ? origin?.ended : undefined;
  return ended ? notRunning(number, fix ?? ended.fix, ended.error) : notRunning(number, fix);
}

/** The instance with this number, and with `run` only that very one. */
export async function find(
  settings: Settings,
  number: number,
  run?: string,
  handshake?: Handshake,
): Promise<Greeted | undefined> {
  const isWanted = (entry: Entry) => entry.instance === number && (run ?? entry.run) === entry.run;
  const look = async () => {
    for (const entry of listEntries(settings.folders.runtime).filter(isWanted)) {
      const greeted = await greet(entry, handshake);
      if (greeted) return greeted;
    }
    return undefined;
  };
  return (await look()) ?? ((await reattach(settings.folders, isWanted)) ? look() : undefined);
}

/** Checks that an instance can be driven from here. Its calls are cancelled by `signal`. */
export function usable({ entry, link, hello }: Greeted, signal?: AbortSignal): Connected {
  const { instance } = entry;
  const close = `Close it with close_instance or \`glovebox stop ${instance}\`, and launch again.`;
  try {
    if (!hello) throw new Failure("backend", `instance ${instance} is frozen: its supervisor does not answer`, close);
    if (hello.protocol !== PROTOCOL)
      throw new Failure("refused", `instance ${instance} was started by another release of glovebox`, close);
    if (!hello.display) throw new StillStarting(instance);
  } catch (cause) {
    link.close();
    throw cause;
  }
  const call: Call<SupervisorApi> = (method, params) =>
    link.call(method, params, signal).catch((cause) => {
      throw cause instanceof LinkClosed ? notRunning(instance) : cause;
    });
  return { hello, call, link, [Symbol.dispose]: () => link.close() };
}

export async function connectTo(settings: Settings, number: number, signal?: AbortSignal): Promise<Connected> {
  const greeted = await find(settings, number);
  if (!greeted) throw hasEnded(settings, number);
  return usable(greeted, signal);
}

/** For a command that acts without a tool. The turn at the input lasts until the connection closes. */
export const takeTurn = (settings: Settings, { call }: Connected): Promise<unknown> =>
  call("begin", { protocol: PROTOCOL, limits: limitsOf(settings), client: "", debug: false, turn: true });

/** Refuses the last run of a number, alive or not, if these settings may not touch it. Returns that run. */
export function requireAccessToLastRun(settings: Settings, instance: number): string | undefined {
  const origin = logOrigin(settings.folders.logs, instance);
  // A log of unknown origin counts as that of the weakest isolation.
  const refusal = accessRefusal(limitsOf(settings), origin ?? { instance, isolation: "display", allow: [] });
  if (refusal) throw refusal;
  return origin?.run;
}

/** Asks an instance's apps to close, and resolves to the titles of the windows that stay; undefined if it could not. */
export async function closeWindows(settings: Settings, number: number, run?: string): Promise<string[] | undefined> {
  const greeted = await find(settings, number, run);
  if (!greeted) return undefined;
  const { link, hello } = greeted;
  const asked = hello?.protocol === PROTOCOL ? link.call("closeWindows", {}) : Promise.resolve(undefined);
  const reply = await within(SHUTDOWN_MS.closeWindowsCall, asked).catch(dropped("asking apps to close"));
  link.close();
  return reply?.open;
}

/** Ends an instance of any release, frozen or not. Resolves once its processes have gone. */
export async function stopInstance(settings: Settings, number: number, run?: string): Promise<Hello | undefined> {
  const greeted = await find(settings, number, run);
  if (!greeted) throw notRunning(number, "Nothing is left to close: see list_instances.");
  const { entry, link, hello } = greeted;
  if (hello) await within(SHUTDOWN_MS.whole, link.call("stop", {})).catch(dropped("asking an instance to stop"));
  link.close();
  if (await clearRun(entry, 500)) {
    // A frozen supervisor has not ended its remote guest, so another does.
    const isLeft = !hello && recordedRuns(settings.folders).some((one) => one.run === entry.run);
    return isLeft ? stopInstance(settings, number, entry.run) : hello;
  }
  throw new Failure(
    "backend",
    `some processes of instance ${number} would not end`,
    "Look for them with `ps`: they may be stuck on a disk.",
  );
}

/** For an instance that has just been stopped: what it left behind, such as a pod that could not be deleted. */
export function closingWarnings({ folders }: Settings, number: number): string[] {
  const left = logOrigin(folders.logs, number)?.ended;
  return left ? [`Instance ${number} is closed, but ${left.error}. ${left.fix}`] : [];
}
