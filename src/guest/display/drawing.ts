import { abortable } from "../../base/deadline.ts";
import type { Connection } from "./x11/connection.ts";

const REPORT_NON_EMPTY = 3;

/** Tells when the screen is drawn on. The server sends one event for each wait, and none while nobody waits. */
export class Drawing {
  private tracker: number | undefined;
  private next = Promise.withResolvers<void>();

  constructor(private readonly x: Connection) {}

  async drawn(signal: AbortSignal): Promise<void> {
    this.tracker ??= this.track();
    await abortable(this.next.promise, signal);
    this.next = Promise.withResolvers();
    this.x.extensions.damage.Subtract(this.tracker, 0, 0);
  }

  private track(): number {
    const tracker = this.x.client.AllocID();
    this.x.onEvent(({ name, damage }) => name === "DamageNotify" && damage === tracker && this.next.resolve());
    // A new tracker reports the whole window at once.
    this.x.extensions.damage.Create(tracker, this.x.root, REPORT_NON_EMPTY);
    return tracker;
  }
}
