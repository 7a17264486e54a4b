import { type Handlers, wrapHandlers } from "../protocol/link.ts";
import type { After } from "../protocol/methods.ts";
import type { DesktopApi } from "./handlers.ts";

/** Holds back a call with `after` until the latest call of that method has ended, however it ends. */
export function inOrder(handlers: Handlers<DesktopApi>): Handlers<DesktopApi> {
  const latest = new Map<string, Promise<unknown>>();
  return wrapHandlers(handlers, (method, run, signal, { after }: After) => {
    const work = after ? Promise.resolve(latest.get(after)).then(() => run(signal)) : run(signal);
    // Only its end is kept, since a reply can hold a whole screen.
    latest.set(
      method,
      Promise.allSettled([work]).then(() => undefined),
    );
    return work;
  });
}
