import { listenToDebug } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import type { DesktopSpec, GuestHostApi } from "../protocol/guest.ts";
import { type Handlers, Link } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import { clearRun } from "../protocol/registry.ts";
import { PROTOCOL } from "../protocol/supervisor.ts";
import { startDesktop } from "./desktop.ts";
import { withWorkspaceLimit } from "./display/workspaces/guard.ts";
import { withFaultGuards } from "./fault-guards.ts";
import { type DesktopApi, desktopHandlers } from "./handlers.ts";

/** Serves one supervisor on the standard streams, until that link or the display closes. */
export async function runGuest(): Promise<void> {
  const link = new Link<GuestHostApi>(process.stdin, process.stdout);
  const displayClosed = Promise.withResolvers<void>();
  let spec: DesktopSpec | undefined;
  let debugging: Disposable | undefined;
  // An unhandled rejection in an event handler must not end the desktop, and its logins with it. Stderr is the instance's log.
  process.on("unhandledRejection", (cause) => console.error(cause));

  const lifecycle: Handlers<Omit<GuestApi, keyof DesktopApi>> = {
    async start(given) {
      if (given.protocol !== PROTOCOL) {
        throw new Failure("refused", "glovebox was upgraded since this instance started", "Launch the instance again.");
      }
      spec = given;
      const desktop = await startDesktop(spec, link.call);
      desktop.x.closed.then(displayClosed.resolve);
      const handlers = withWorkspaceLimit(desktop, desktopHandlers(desktop));
      link.serve<GuestApi>({ ...lifecycle, ...withFaultGuards(desktop, handlers) });
      return desktop.ready;
    },
    ping: () => ({}),
    setDebug({ on }) {
      debugging?.[Symbol.dispose]();
      debugging = on ? listenToDebug((line) => link.notify("debug", { line })) : undefined;
      return {};
    },
  };
  link.serve(lifecycle);

  const orphaned = await Promise.race([link.closed.then(() => true), displayClosed.promise.then(() => false)]);
  // The supervisor cleans up after this process. If the supervisor has died, this process does it instead.
  if (orphaned && spec) await clearRun({ run: spec.run, folder: spec.folders.runtime }, SHUTDOWN_MS.terminateInside);
}
