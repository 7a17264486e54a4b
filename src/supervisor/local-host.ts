import { spawn } from "node:child_process";
import { within } from "../base/deadline.ts";
import { SHUTDOWN_MS } from "../base/timeouts.ts";
import type { RuntimeInstance } from "../runtimes/runtime.ts";
import type { GuestHost } from "./guest.ts";
import { GuestLink } from "./guest-link.ts";

/** Guests that are commands of this machine, and end with their standard streams. */
export const localHost = (place: RuntimeInstance, confined: boolean): GuestHost => ({
  place,
  discard: async () => place.discard?.(),

  async open(services, signal) {
    const { argv, env, warnings = [] } = await place.command();
    signal?.throwIfAborted();
    const [program = "", ...args] = argv;
    const child = spawn(program, args, { env, detached: true });
    const exited = new Promise<true>((resolve) => {
      for (const event of ["close", "error"]) child.once(event, () => resolve(true));
    });
    const guest = new GuestLink(child, services);
    const { link, call, callUnwatched } = guest;
    guest.serve();
    child.on("error", () => link.close());
    return {
      call,
      callUnwatched,
      notify: (method, params) => link.notify(method, params),
      gone: link.closed.then(() => undefined),
      warnings,
      async explain({ message }) {
        await within(SHUTDOWN_MS.terminate, exited);
        return place.explain(guest.output.trim() || message);
      },
      async dismiss() {
        if (!confined) return;
        // Ended from outside, its apps would get no time to save. A guest whose link closes ends them itself.
        link.close();
        if (!(await within(SHUTDOWN_MS.guestExit, exited))) await place.kill?.();
      },
    };
  },
});
