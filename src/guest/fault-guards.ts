// What can go wrong around a call, whatever the call does: the display freezes, the window manager or an app dies.
import { Failure } from "../base/errors.ts";
import { FROZEN_MS } from "../base/timeouts.ts";
import { type Handlers, wrapHandlers } from "../protocol/link.ts";
import { hasTrait } from "../protocol/methods.ts";
import type { Desktop } from "./desktop.ts";
import type { DesktopApi } from "./handlers.ts";

type Work = (signal: AbortSignal) => Promise<object>;

/** A signal that follows another, and can be aborted by itself too. */
function branch(signal: AbortSignal): AbortController & Disposable {
  const own = new AbortController();
  const follow = () => own.abort(signal.reason);
  if (signal.aborted) follow();
  signal.addEventListener("abort", follow);
  return Object.assign(own, { [Symbol.dispose]: () => signal.removeEventListener("abort", follow) });
}

/** Fails when the display freezes, whatever the work is waiting for. On one that is known to be frozen, it never begins. */
async function unlessFrozen({ heartbeat }: Desktop, signal: AbortSignal, work: Work) {
  if (heartbeat.inDoubt) await heartbeat.check();
  using stop = branch(signal);
  const { promise: froze, reject } = Promise.withResolvers<never>();
  const giveUp = (cause: unknown) => {
    stop.abort(cause);
    reject(cause);
  };
  const timer = setInterval(() => heartbeat.check().catch(giveUp), FROZEN_MS.checkEvery);
  try {
    return await Promise.race([work(stop.signal), froze]);
  } catch (cause) {
    // An app that waits for a frozen display times out first, so the display is checked before the app is blamed.
    if (heartbeat.inDoubt && !stop.signal.aborted)
      await heartbeat.check().catch((frozen: Failure) => Promise.reject(frozen.with(Failure.from(cause).details)));
    throw cause;
  } finally {
    clearInterval(timer);
  }
}

/** Runs work under a window manager. If that dies meanwhile, the work is stopped and its result dropped. */
async function withWindowManager(
  { manager }: Desktop,
  signal: AbortSignal,
  work: Work,
): Promise<{ result: object } | { died: Failure }> {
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

/** Names a crash as the cause where input fails, and warns of one where it seems to have worked. */
async function guardInput(desktop: Desktop, signal: AbortSignal, work: Work): Promise<object> {
  const { apps, browsers, scene } = desktop;
  const bus = scene.trees?.native.bus;
  const [hadBus, begun] = [bus?.open, Date.now()];
  const reviving = browsers.tabs().filter((tab) => tab.isReviving);
  const outcome = await withWindowManager(desktop, signal, work).catch(async (cause) => {
    const crashes = await apps.crashes();
    if (hadBus && !bus?.open) crashes.push("the accessibility bus died");
    if (crashes.length === 0) throw cause;
    const { message, details } = Failure.from(cause);
    throw new Failure("backend", `${crashes.join(", ")}: ${message}`, "See app_log, and launch it again.", details);
  });
  if ("died" in outcome) throw outcome.died;
  const acted = outcome.result;
  // A key or a click can press the Reload button that stands in for a crashed page.
  const crashed = browsers
    .tabs()
    .filter((tab) => (tab.crashed && tab.shownAt) || tab.revivedAt > begun || reviving.includes(tab));
  const warnings = [
    ...("warnings" in acted && Array.isArray(acted.warnings) ? acted.warnings : []),
    ...(await apps.crashes()).map((crash) => `${crash}, and may not have got this input.`),
    ...crashed.map((tab) =>
      tab.crashed
        ? `The page in tab ${tab.number} has crashed, and takes no input: reload it.`
        : `The page in tab ${tab.number} had crashed, and may not have got this input. It has been loaded again.`,
    ),
  ];
  return { ...acted, warnings };
}

async function guard(desktop: Desktop, method: string, work: Work, signal: AbortSignal): Promise<object> {
  if (hasTrait(method, "usesKeysOrPointer")) return guardInput(desktop, signal, work);
  if (hasTrait(method, "readsWindows")) {
    const outcome = await withWindowManager(desktop, signal, work);
    if ("result" in outcome) return outcome.result;
  }
  if (hasTrait(method, "startsApps")) await desktop.buses.ready();
  await desktop.manager.ready();
  return work(signal);
}

/** Wraps each handler, by its method's traits, so that a dead window manager or a frozen X server becomes a named error. */
export const withFaultGuards = (desktop: Desktop, handlers: Handlers<DesktopApi>): Handlers<DesktopApi> =>
  wrapHandlers(handlers, (method, run, signal) =>
    hasTrait(method, "needsNoDisplay")
      ? run(signal)
      : unlessFrozen(desktop, signal, (stop) => guard(desktop, method, run, stop)),
  );
