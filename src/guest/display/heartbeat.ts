import { within } from "../../base/deadline.ts";
import { FROZEN_MS } from "../../base/timeouts.ts";
import { type Connection, frozen } from "./x11/connection.ts";

/** For a server that has just been resumed. */
const LEAST_WAIT_MS = 250;

/** Tells whether the X server answers. All callers share one question, so none waits out a freeze that is known. */
export class Heartbeat {
  private open: { answered: Promise<void>; due: number } | undefined;

  constructor(private readonly x: Connection) {}

  get inDoubt(): boolean {
    return this.open !== undefined;
  }

  async check(): Promise<void> {
    this.open ??= this.ask();
    await within(Math.max(LEAST_WAIT_MS, this.open.due - performance.now()), this.open.answered, frozen);
  }

  private ask() {
    const answered = this.x.roundTrip().then(() => {
      this.open = undefined;
    });
    return { answered, due: performance.now() + FROZEN_MS.display };
  }
}
