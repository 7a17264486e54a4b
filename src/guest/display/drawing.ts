import { abortable } from "../../base/deadline.ts";
import type { Connection } from "./x11/connection.ts";

/** The level of the DAMAGE extension that sends one event, and no more until the damage is subtracted. */
export const REPORT_NON_EMPTY = 3;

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

/** Resolves once a window has been drawn on so many times from now. Drawing under another window does not count. */
export async function drawnTimes(x: Connection, window: number, times: number, signal: AbortSignal): Promise<void> {
  const { damage: extension } = x.extensions;
  const tracker = x.client.AllocID();
  const { promise: done, resolve } = Promise.withResolvers<void>();
  // A new tracker reports the whole window at once.
  let seen = -1;
  const stop = x.onEvent(({ name, damage }) => {
    if (name !== "DamageNotify" || damage !== tracker) return;
    if (++seen < times) extension.Subtract(tracker, 0, 0);
    else resolve();
  });
  extension.Create(tracker, window, REPORT_NON_EMPTY);
  try {
    await abortable(done, signal);
  } finally {
    stop();
    extension.Destroy(tracker);
    // Its last events may still be on their way.
    x.roundTrip().then(() => x.client.ReleaseID(tracker));
  }
}
