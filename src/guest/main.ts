import type { GuestHostApi } from "../protocol/guest.ts";
import { Link } from "../protocol/link.ts";
import { Lifecycle } from "./lifecycle.ts";
import { listen } from "./listener.ts";

/** Serves one supervisor on the standard streams, until that link or the display closes. */
async function serveStreams(): Promise<number> {
  const link = new Link<GuestHostApi>(process.stdin, process.stdout);
  const serve = (): unknown => link.serve(guest.handlers);
  const guest = new Lifecycle(() => link, serve);
  serve();
  const orphaned = await Promise.race([link.closed.then(() => true), guest.displayClosed.promise.then(() => false)]);
  // The supervisor cleans up after this process. If the supervisor has died, this process does it instead.
  if (orphaned) await guest.clear();
  return 0;
}

/** Resolves to the exit code. With a socket's path, the guest outlives its links. */
export function runGuest([socket, idleMinutes]: string[]): Promise<number> {
  // An unhandled rejection in an event handler must not end the desktop, and its logins with it. Stderr is the instance's log.
  process.on("unhandledRejection", (cause) => console.error(cause));
  return socket ? listen(socket, Number(idleMinutes) * 60_000) : serveStreams();
}
