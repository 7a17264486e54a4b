import { within } from "../../base/deadline.ts";
import { FROZEN_MS } from "../../base/timeouts.ts";
import { type Connection, frozen } from "./x11/connection.ts";

/** For a server that has just been resumed. */
const LEAST_WAIT_MS = 250;

/** Tells whether the X server answers. All callers share one request, so a later one does not wait the full time again. */
export class Heartbeat {
  private pending: { answered: Promise<void>; due: number } | undefined;

  constructor(private readonly x: Connection) {}

  /** Whether a check is still unanswered. */
  get inDoubt(): boolean {
    return this.pending !== undefined;
  }

  async check(): Promise<void> {
    this.pending ??= this.ask();
    await within(Math.max(LEAST_WAIT_MS, this.pending.due - performance.now()), this.pending.answered, frozen);
  }

  private ask() {
    const answered = this.x.roundTrip().then(() => {
      this.pending = undefined;
    });
    return { answered, due: performance.now() + FROZEN_MS.display };
  }
}
