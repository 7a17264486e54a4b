import { listenToDebug } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import type { DesktopSpec, GuestHostApi } from "../protocol/guest.ts";
import { type Handlers, Link } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import { clearRun } from "../protocol/registry.ts";
import { PROTOCOL } from "../protocol/supervisor.ts";
import { startDesktop } from "./desktop.ts";
import { withFaultGuards } from "./fault-guards.ts";
import { type DesktopApi, desktopHandlers } from "./handlers.ts";

/** Serves one supervisor on the standard streams, until that link or the display closes. */
export async function runGuest(): Promise<void> {
  const link = new Link<GuestHostApi>(process.stdin, process.stdout);
  const displayClosed = Promise.withResolvers<void>();
  let spec: DesktopSpec | undefined;
  let debugging: Disposable | undefined;
  // One lost promise in a page's or an app's events must not end everybody's logins.
  process.on("unhandledRejection", (cause) => console.error(cause));

  const lifecycle: Handlers<Omit<GuestApi, keyof DesktopApi>> = {
    async start(given) {
      if (given.protocol !== PROTOCOL) {
        throw new Failure("refused", "glovebox was upgraded since this instance started", "Launch the instance again.");
      }
      spec = given;
      const desktop = await startDesktop(spec, link.call);
      desktop.x.closed.then(displayClosed.resolve);
      link.serve<GuestApi>({ ...lifecycle, ...withFaultGuards(desktop, desktopHandlers(desktop)) });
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
  // A living supervisor cleans up after this process. A dead one is cleaned up after.
  if (orphaned && spec) await clearRun({ run: spec.run, folder: spec.folders.runtime }, SHUTDOWN_MS.terminateInside);
}
