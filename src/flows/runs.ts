import { randomBytes } from "node:crypto";
import { Failure, quote } from "../base/errors.ts";
import type { Done, FlowRun } from "./run.ts";

const KEPT_ENDED = 100;

export interface Started {
  id: string;
  run: FlowRun;
  ended: Promise<PromiseSettledResult<Done>[]>;
  cancel(): void;
}

/** One client's runs. Each may outlast the call that began it, and ends with the client. */
export class Runs {
  private readonly all = new Map<string, Started>();
  private readonly running = new Set<Started>();

  start(run: FlowRun): Started {
    const stop = new AbortController();
    const cancel = () => stop.abort(new Failure("backend", "the run was cancelled", "Look at what it has done."));
    const started = {
      id: randomBytes(4).toString("hex"),
      run,
      cancel,
      ended: Promise.allSettled([run.run(stop.signal)]),
    };
    this.all.set(started.id, started);
    this.running.add(started);
    started.ended.then(() => {
      this.running.delete(started);
      const ended = [...this.all.values()].filter((one) => !this.running.has(one));
      for (const { id } of ended.slice(0, -KEPT_ENDED)) this.all.delete(id);
    });
    return started;
  }

  get(id: string): Started {
    const started = this.all.get(id);
    if (started) return started;
    throw new Failure("not-found", `there is no run ${quote(id)}`, "A run is known only to the server that began it.");
  }

  async close(): Promise<void> {
    for (const { cancel } of this.running) cancel();
    await Promise.all([...this.running].map(({ ended }) => ended));
  }
}
