import { logDropped } from "../../base/debug.ts";
import type { Viewed } from "../instance-list.ts";
import type { ServerMessage } from "../messages.ts";

/** Brings one page the activity of the instance on its desk. A new question replaces the one that is still open. */
export class ActivityRelay {
  private open = new AbortController();

  constructor(
    private readonly watchOnly: boolean,
    private readonly send: (message: ServerMessage) => void,
  ) {}

  async ask(viewed: Viewed | undefined, since: number | undefined): Promise<void> {
    this.open.abort();
    this.open = new AbortController();
    const { signal } = this.open;
    if (!viewed) return;
    try {
      const activity = await viewed.link.call("deskActivity", { since, watchOnly: this.watchOnly }, signal);
      if (!signal.aborted) this.send({ type: "activity", run: viewed.hello.run, ...activity });
    } catch (cause) {
      // The instance has ended, which the page learns from its list.
      if (!signal.aborted) logDropped("following an instance for a desk", cause);
    }
  }
}
