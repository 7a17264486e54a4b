// What an instance needs of its guest, whether that is a process here or runs on another machine.
import type { Failure } from "../base/errors.ts";
import type { Call, Handlers, Link } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import type { TunnelApi } from "../protocol/network.ts";
import type { GuestPlace } from "../runtimes/runtime.ts";

/** What a guest may use of its supervisor. */
export interface GuestServices {
  log: { append(output: Uint8Array | string): void };
  tunnels: { handlers: Handlers<TunnelApi>; closeAll(): void };
}

export interface Guest {
  /** Fails with `LinkClosed` once the guest has gone, and also where it stops answering. */
  call: Call<GuestApi>;
  callUnwatched: Call<GuestApi>;
  notify: Link<GuestApi>["notify"];
  /** Resolves once it has gone for good, with the cause where that is known. */
  gone: Promise<Failure | undefined>;
  /** For the launch's result. */
  warnings: string[];
  /** Why it went before it had started a desktop. */
  explain(cause: Failure): Promise<Failure>;
  /** Has a guest that was told to stop end its apps and itself. */
  dismiss(): Promise<void>;
}

/** Starts one instance's guests: the first, and another at each restart. */
export interface GuestHost {
  place: GuestPlace;
  open(services: GuestServices, signal?: AbortSignal): Promise<Guest>;
  /** Removes what was made for the instance, once it has ended for good. */
  discard(): Promise<void>;
}
