// What can go wrong around a call, whatever the call does: the display freezes, the window manager or an app dies.
import { Failure } from "../base/errors.ts";
import type { Acted } from "../protocol/desktop.ts";
import type { GuestApi } from "../protocol/guest.ts";
import type { Handlers } from "../protocol/link.ts";
import type { Desktop } from "./desktop.ts";

type Method = keyof GuestApi;
type Handler = (params: never, signal: AbortSignal) => object | Promise<object>;
type Work<T> = (signal: AbortSignal) => T | Promise<T>;

const HEARTBEAT_EVERY_MS = 1000;
/** These go on while the display is frozen. */
const OFF_DISPLAY: Method[] = [
  ...(["start", "stop", "ping", "occupied", "drawn"] as const),
  ...(["files", "execute", "readFile", "writeFile", "editFile"] as const),
];
const KEYS_AND_POINTER: Method[] = [
  ...(["click", "move", "drag", "scroll", "leftButton"] as const),
  ...(["type", "press", "clickElement", "fill"] as const),
];
const WINDOW_READS: Method[] = ["windows", "scan"];
const APP_STARTS: Method[] = ["launch", "open", "browser"];

/** A signal that follows another, and can be aborted by itself too. */
function branch(signal: AbortSignal): AbortController & Disposable {
  const own = new AbortController();
  const follow = () => own.abort(signal.reason);
  if (signal.aborted) follow();
  signal.addEventListener("abort", follow);
  return Object.assign(own, { [Symbol.dispose]: () => signal.removeEventListener("abort", follow) });
}

/** Fails when the display freezes, whatever the work is waiting for. On one that is known to be frozen, it never begins. */
async function unlessFrozen({ heartbeat }: Desktop, signal: AbortSignal, work: Work<object>) {
  if (heartbeat.inDoubt) await heartbeat.check();
  using stop = branch(signal);
  const { promise: froze, reject } = Promise.withResolvers<never>();
  const giveUp = (cause: unknown) => {
    stop.abort(cause);
    reject(cause);
  };
  const timer = setInterval(() => heartbeat.check().catch(giveUp), HEARTBEAT_EVERY_MS);
  try {
    return await Promise.race([work(stop.signal), froze]);
  } catch (cause) {
    // An app that waits for a frozen display seems frozen itself, and sooner.
    if (heartbeat.inDoubt && !stop.signal.aborted)
      await heartbeat.check().catch((frozen: Failure) => Promise.reject(frozen.with(Failure.from(cause).details)));
    throw cause;
  } finally {
    clearInterval(timer);
  }
}

/** Runs work under a window manager. If that dies meanwhile, the work is stopped and its result dropped. */
async function managed<T>(
  { manager }: Desktop,
  signal: AbortSignal,
  work: Work<T>,
): Promise<{ result: T } | { died: Failure }> {
  await manager.ready();
  using stop = branch(signal);
  let died: Failure | undefined;
  const notice = () => {
    const error = "the window manager died during this call, so input may have been lost";
    died = new Failure("backend", error, "It is started again. Look at the screen before you go on.");
    stop.abort(died);
  };
  manager.onDeath.add(notice);
  try {
    const result = await work(stop.signal);
    return died ? { died } : { result };
  } catch (cause) {
    if (!died) throw cause;
    return { died: died.with(Failure.from(cause).details) };
  } finally {
    manager.onDeath.delete(notice);
  }
}

async function attendInput(desktop: Desktop, signal: AbortSignal, work: Work<Acted>): Promise<Acted> {
  const { apps, browsers, scene } = desktop;
  const bus = scene.trees?.native.bus;
  const hadBus = bus?.open;
  const outcome = await managed(desktop, signal, work).catch(async (cause) => {
    const crashes = await apps.crashes();
    if (hadBus && !bus?.open) crashes.push("the accessibility bus died");
    if (crashes.length === 0) throw cause;
    const { message, details } = Failure.from(cause);
    throw new Failure("backend", `${crashes.join(", ")}: ${message}`, "See app_log, and launch it again.", details);
  });
  if ("died" in outcome) throw outcome.died;
  const acted = outcome.result;
  const crashed = browsers.tabs().filter((tab) => tab.crashed && tab.shownAt);
  const warnings = [
    ...acted.warnings,
    ...(await apps.crashes()).map((crash) => `${crash}, and may not have got this input.`),
    ...crashed.map((tab) => `The page in tab ${tab.number} has crashed, and takes no input: reload it.`),
  ];
  return { ...acted, warnings };
}

async function attend(desktop: Desktop, method: Method, work: Work<object>, signal: AbortSignal) {
  if (KEYS_AND_POINTER.includes(method)) return attendInput(desktop, signal, work as Work<Acted>);
  if (WINDOW_READS.includes(method)) {
    const outcome = await managed(desktop, signal, work);
    if ("result" in outcome) return outcome.result;
  }
  if (APP_STARTS.includes(method)) await desktop.buses.ready();
  await desktop.manager.ready();
  return work(signal);
}

/** The same handlers, each of which now allows for these mishaps. `desktop` is there once `start` has ended. */
export function withFaultGuards(desktop: () => Desktop, handlers: Handlers<GuestApi>): Handlers<GuestApi> {
  const wrapped = (Object.entries(handlers) as [Method, Handler][]).map(([method, handler]) => {
    const attended: Handler = (params, signal) =>
      unlessFrozen(desktop(), signal, (stop) => attend(desktop(), method, (own) => handler(params, own), stop));
    return [method, OFF_DISPLAY.includes(method) ? handler : attended];
  });
  return Object.fromEntries(wrapped);
}
