import { spawn } from "node:child_process";
import { sleep, within } from "../base/deadline.ts";
import { debug, timed } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { FROZEN_MS } from "../base/timeouts.ts";
import type { GuestHostApi } from "../protocol/guest.ts";
import { type Call, type Handlers, Link, LinkClosed } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import type { TunnelApi } from "../protocol/network.ts";
import type { GuestCommand } from "../runtimes/runtime.ts";
import { checkFailure, checkReply } from "./guest-replies.ts";
import type { AppLog } from "./logs/app-log.ts";

const MAX_DEBUG_LINE = 1000;
/** A guest that asks and never reads the answers would fill the supervisor's memory. */
const MAX_UNREAD_BYTES = 256 * 1024 * 1024;

/** A guest, reached over its standard streams. */
export class GuestProcess {
  readonly link: Link<GuestApi>;
  /** Resolves once its command has ended. */
  readonly exited: Promise<unknown>;
  /** The end of what its command has printed. */
  output = "";

  constructor({ argv: [program = "", ...args], env }: GuestCommand, log: AppLog, tunnels: Handlers<TunnelApi>) {
    const child = spawn(program, args, { env, detached: true });
    child.stderr.on("data", (bytes) => {
      this.output = (this.output + bytes).slice(-1500);
      log.append(bytes);
    });
    this.link = new Link<GuestApi>(child.stdout, child.stdin).serve<GuestHostApi>({
      ...tunnels,
      log({ bytes }) {
        if (bytes instanceof Uint8Array) log.append(bytes);
        return {};
      },
      debug({ line }) {
        if (typeof line === "string") debug(line.slice(0, MAX_DEBUG_LINE).replace(/\p{Cc}/gu, " "), "guest");
        return {};
      },
    });
    child.stdout.on("data", () => {
      if (child.stdin.writableLength > MAX_UNREAD_BYTES) this.link.close(new LinkClosed("the guest reads no answers"));
    });
    this.link.closed.then(({ message }) => {
      if (message === new LinkClosed().message) return;
      log.append(`glovebox: the instance was ended: ${message}\n`);
      child.stdout.destroy();
    });
    this.exited = new Promise((resolve) => child.once("close", resolve).once("error", resolve));
    child.on("error", () => this.link.close());
  }

  /** Every answer of the guest's that is used comes through here, and is checked. */
  readonly callUnwatched: Call<GuestApi> = (method, params, signal) =>
    this.link.call(method, params, signal).then(
      (reply) => checkReply(method, reply),
      (cause) =>
        Promise.reject(cause instanceof Failure && !(cause instanceof LinkClosed) ? checkFailure(cause) : cause),
    );

  /** A call may take as long as it needs, while the guest goes on answering pings. */
  readonly call: Call<GuestApi> = async (method, params, signal) => {
    signal?.throwIfAborted();
    const ended = new AbortController();
    const end = () => ended.abort();
    const watch = new AbortController();
    signal?.addEventListener("abort", end);
    try {
      return await timed(`guest ${method}`, () =>
        Promise.race([this.callUnwatched(method, params, ended.signal), this.watch(watch.signal)]),
      );
    } finally {
      signal?.removeEventListener("abort", end);
      watch.abort();
      // A frozen guest that resumes must not go on with a call that was reported as failed.
      end();
    }
  };

  private async watch(ended: AbortSignal): Promise<never> {
    do await sleep(FROZEN_MS.checkEvery, ended);
    while (await within(FROZEN_MS.guest, this.callUnwatched("ping", {})));
    throw new Failure(
      "backend",
      `the instance is frozen: it has not answered for ${FROZEN_MS.guest / 1000} s`,
      "Close it with close_instance and launch again, or run `glovebox restart N`.",
    );
  }
}
