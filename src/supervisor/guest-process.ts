import { spawn } from "node:child_process";
import { sleep, within } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { RUN_VARIABLE } from "../base/processes.ts";
import { selfCommand, selfEnvironment } from "../base/programs.ts";
import type { GuestApi, GuestHostApi } from "../protocol/guest.ts";
import { type Call, Link } from "../protocol/link.ts";
import type { AppLog } from "./app-log.ts";

const PING_EVERY_MS = 1000;
const FROZEN_MS = 8000;

/** A guest, reached over its standard streams. */
export class GuestProcess {
  readonly link: Link<GuestApi>;

  constructor(run: string, log: AppLog) {
    const [program, ...args] = selfCommand("__guest");
    const child = spawn(program, args, { env: selfEnvironment({ [RUN_VARIABLE]: run }), detached: true });
    child.stderr.on("data", (bytes) => log.append(bytes));
    this.link = new Link<GuestApi>(child.stdout, child.stdin).serve<GuestHostApi>({
      log({ bytes }) {
        if (bytes instanceof Uint8Array) log.append(bytes);
        return {};
      },
    });
    child.on("error", () => this.link.close());
  }

  /** A call may take as long as it needs, while the guest goes on answering pings. */
  readonly call: Call<GuestApi> = async (method, params, signal) => {
    signal?.throwIfAborted();
    const ended = new AbortController();
    const end = () => ended.abort();
    const watch = new AbortController();
    signal?.addEventListener("abort", end);
    try {
      return await Promise.race([this.link.call(method, params, ended.signal), this.watch(watch.signal)]);
    } finally {
      signal?.removeEventListener("abort", end);
      watch.abort();
      // A guest that thaws must not go on with a call that was reported as failed.
      end();
    }
  };

  private async watch(ended: AbortSignal): Promise<never> {
    do await sleep(PING_EVERY_MS, ended);
    while (await within(FROZEN_MS, this.link.call("ping", {})));
    throw new Failure(
      "backend",
      `the instance is frozen: it has not answered for ${FROZEN_MS / 1000} s`,
      "Close it with close_instance and launch again, or run `glovebox restart N`.",
    );
  }
}
