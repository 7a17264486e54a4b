import { abortable, aborted, within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { processState } from "../base/system/processes.ts";
import { FROZEN_MS } from "../base/timeouts.ts";
import type { Call, Link } from "../protocol/link.ts";
import type { FrontEndApi } from "../protocol/survey.ts";
import type { Instance } from "./instance.ts";

/** One connection's turn at the input. It lasts until the connection closes, or until `stop` is aborted. */
export class ClientTurn {
  private readonly evicted = new AbortController();

  constructor(
    private readonly instance: Pick<Instance, "queue" | "call" | "actions">,
    private readonly link: Link<FrontEndApi>,
    private readonly stop: AbortController,
  ) {}

  /** Calls the front end. One that has been evicted is not waited for, since it may never answer. */
  readonly call: Call<FrontEndApi> = (method, params, signal) =>
    abortable(this.link.call(method, params, signal), this.evicted.signal);

  readonly wait = (pid: number | undefined, signal: AbortSignal): Promise<string[]> => {
    const client = {
      name: pid ? `the client in process ${pid}` : "another client",
      isSuspended: () => this.isSuspended(pid),
      evict: (reason: unknown) => {
        for (const controller of [this.stop, this.evicted]) controller.abort(reason);
      },
    };
    return this.instance.queue.turn(this.ended(), client, signal);
  };

  /** A front end that reads pixels for a call of its own can be silent for seconds, and is not suspended. */
  private async isSuspended(pid: number | undefined): Promise<boolean> {
    const answered = await within(FROZEN_MS.client, Promise.allSettled([this.link.call("ping", {})]));
    return !answered && (this.link.isIdle || (pid !== undefined && processState(pid)?.state === "T"));
  }

  /** The turn ends only when cancelled input has stopped, and let go of its keys. */
  private async ended(): Promise<void> {
    const { instance, link } = this;
    await Promise.race([link.closed, aborted(this.stop.signal)]);
    await link.idle();
    if (!this.evicted.signal.aborted) return;
    instance.actions.note("glovebox", "free_input");
    await instance.call("releaseInput", {}).catch(dropped("releasing a suspended client's keys"));
  }
}
