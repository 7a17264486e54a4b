// What can go wrong around a call, whatever the call does: the display freezes, the window manager or an app dies.
import { Failure } from "../base/errors.ts";
import type { Acted } from "../protocol/desktop.ts";
import type { GuestApi } from "../protocol/guest.ts";
import type { Handlers } from "../protocol/link.ts";
import type { Desktop } from "./desktop.ts";

type Method = keyof GuestApi;
type Handler = (params: never, signal: AbortSignal) => object | Promise<object>;

const PULSE_EVERY_MS = 1000;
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
async function unlessFrozen({ pulse }: Desktop, signal: AbortSignal, work: (signal: AbortSignal) => Promise<object>) {
  if (pulse.inDoubt) await pulse.check();
  using stop = branch(signal);
  const { promise: froze, reject } = Promise.withResolvers<never>();
  const giveUp = (cause: unknown) => {
    stop.abort(cause);
    reject(cause);
  };
  const timer = setInterval(() => pulse.check().catch(giveUp), PULSE_EVERY_MS);
  return await Promise.race([work(stop.signal), froze]).finally(() => clearInterval(timer));
}

/** Runs work under a window manager. The work's signal aborts, and `died` is set, if that dies meanwhile. */
async function managed<T>({ manager }: Desktop, signal: AbortSignal, work: (signal: AbortSignal) => T | Promise<T>) {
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
    return { result, died };
  } catch (cause) {
    return { died: died?.with(Failure.from(cause).details) ?? (await Promise.reject(cause)) };
  } finally {
    manager.onDeath.delete(notice);
  }
}

async function attend(desktop: Desktop, method: Method, work: (signal: AbortSignal) => unknown, signal: AbortSignal) {
  if (KEYS_AND_POINTER.includes(method)) {
    const { result, died } = await managed(desktop, signal, work);
    if (died) throw died;
    const acted = result as Acted;
    return { ...acted, warnings: [...acted.warnings, ...(await desktop.apps.crashes())] };
  }
  if (WINDOW_READS.includes(method)) {
    const { result, died } = await managed(desktop, signal, work);
    if (!died) return result as object;
  }
  if (APP_STARTS.includes(method)) await desktop.buses.ready();
  await desktop.manager.ready();
  return (await work(signal)) as object;
}

/** The same handlers, each of which now allows for these mishaps. `desktop` is there once `start` has ended. */
export function allowingForMishaps(desktop: () => Desktop, handlers: Handlers<GuestApi>): Handlers<GuestApi> {
  const wrapped = (Object.entries(handlers) as [Method, Handler][]).map(([method, handler]) => {
    const attended: Handler = (params, signal) =>
      unlessFrozen(desktop(), signal, (stop) => attend(desktop(), method, (own) => handler(params, own), stop));
    return [method, OFF_DISPLAY.includes(method) ? handler : attended];
  });
  return Object.fromEntries(wrapped);
}
