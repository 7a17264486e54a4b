import { sleep, within } from "../base/deadline.ts";
import { debug, timed } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { FROZEN_MS } from "../base/timeouts.ts";
import type { GuestHostApi } from "../protocol/guest.ts";
import { type Call, type Handlers, isFault, Link, LinkClosed } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import type { GuestStreams } from "../runtimes/runtime.ts";
import type { GuestServices } from "./guest.ts";
import { checkFailure, checkReply } from "./guest-replies.ts";

const MAX_DEBUG_LINE = 1000;
/** A guest that asks and never reads the answers would fill the supervisor's memory. */
const MAX_UNREAD_BYTES = 256 * 1024 * 1024;

export class GuestSilent extends Failure {
  constructor() {
    super(
      "backend",
      `the instance is frozen: it has not answered for ${FROZEN_MS.guest / 1000} s`,
      "Close it with close_instance and launch again, or run `glovebox restart N`.",
    );
  }
}

/** One link to a guest, over a command's standard streams. */
export class GuestLink {
  readonly link: Link<GuestApi>;
  /** The end of what the command has printed. */
  output = "";
  /** Answers the guest's calls from now on. Until then they are refused. */
  readonly serve: () => void;
  private bytesHeard = 0;

  constructor({ stdin, stdout, stderr }: GuestStreams, { log, tunnels }: GuestServices) {
    stderr.on("data", (bytes) => {
      this.output = (this.output + bytes).slice(-1500);
      log.append(bytes);
    });
    const handlers: Handlers<GuestHostApi> = {
      ...tunnels.handlers,
      log({ bytes }) {
        if (bytes instanceof Uint8Array) log.append(bytes);
        return {};
      },
      debug({ line }) {
        if (typeof line === "string") debug(line.slice(0, MAX_DEBUG_LINE).replace(/\p{Cc}/gu, " "), "guest");
        return {};
      },
      receiving: () => ({}),
    };
    this.link = new Link<GuestApi>(stdout, stdin);
    this.serve = () => this.link.serve(handlers);
    stdout.on("data", ({ length }) => {
      this.bytesHeard += length;
      if (stdin.writableLength > MAX_UNREAD_BYTES) this.link.close(new LinkClosed("the guest reads no answers"));
    });
    this.link.closed.then((reason) => {
      if (!isFault(reason)) return;
      log.append(`glovebox: the instance was ended: ${reason.message}\n`);
      stdout.destroy();
    });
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
    for (;;) {
      await sleep(FROZEN_MS.checkEvery, ended);
      const heard = this.bytesHeard;
      const answered = await within(FROZEN_MS.guest, this.callUnwatched("ping", {}));
      // On a slow link, the answer may still be behind a large message.
      if (!answered && heard === this.bytesHeard) throw new GuestSilent();
    }
  }
}
