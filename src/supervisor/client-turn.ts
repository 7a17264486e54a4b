import { abortable, aborted, within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { processState } from "../base/system/processes.ts";
import { FROZEN_MS, VISION_MS } from "../base/timeouts.ts";
import type { Call, Link } from "../protocol/link.ts";
import type { FrontEndApi } from "../protocol/survey.ts";
import type { Instance } from "./instance.ts";

/** One connection's turn at the input. It lasts until the connection closes, or until `stop` is aborted. */
export class ClientTurn {
  private readonly evicted = new AbortController();
  /** When the oldest ping that it has not answered was sent. */
  private silentSince: number | undefined;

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
      waitsFor: (heldBy: string | undefined) => this.link.notify("waiting", { heldBy }),
    };
    return this.instance.queue.turn(this.ended(), client, signal);
  };

  /**
   * A front end that reads pixels for a call of its own can be silent for seconds, and is not suspended. But a call's
   * limit is kept by its front end, so the turn of one that hangs, or lies in a frozen cgroup, must be ended here.
   */
  private async isSuspended(pid: number | undefined): Promise<boolean> {
    this.silentSince ??= performance.now();
    const ping = Promise.allSettled([this.link.call("ping", {})]).finally(() => {
      this.silentSince = undefined;
    });
    if (await within(FROZEN_MS.client, ping)) return false;
    const isStopped = pid !== undefined && processState(pid)?.state.toUpperCase() === "T";
    return this.link.isIdle || isStopped || performance.now() - this.silentSince > VISION_MS.read;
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
