import { abortable, sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import type { Status } from "../../protocol/viewing.ts";
import type { Control } from "../control.ts";
import type { UsedSecrets } from "../secrets/used-secrets.ts";
import type { PersonRequests } from "./requests.ts";

/** An agent thinks between its calls, and counts as busy for this long after each. */
const BUSY_MS = 10_000;
/** A title may change with every frame. */
const BETWEEN_TITLES_MS = 500;

interface Parts {
  control: Control;
  requests: PersonRequests;
  secrets: UsedSecrets;
  nextTitle(known: string | undefined): Promise<string>;
}

/** What an instance's tile says. Nothing is asked of the guest while no page shows one. */
export class StatusBoard {
  /** The connections of the controlling pages that are open. */
  readonly pages = new Set<object>();
  private readonly listeners = new Set<() => void>();
  private title: string | undefined;
  private followsTitle = false;
  private runningCalls = 0;
  private resting: NodeJS.Timeout | undefined;

  constructor(private readonly parts: Parts) {}

  async duringCall<Result>(call: () => Promise<Result>): Promise<Result> {
    this.runningCalls++;
    this.changed();
    try {
      return await call();
    } finally {
      this.runningCalls--;
      clearTimeout(this.resting);
      this.resting = setTimeout(() => {
        this.resting = undefined;
        this.changed();
      }, BUSY_MS).unref();
    }
  }

  /** Waits until the status is not the `known` one. */
  async next(page: object, known: Status | undefined, signal: AbortSignal): Promise<Status> {
    const { control, requests, secrets } = this.parts;
    const sources = [this.listeners, control.listeners, requests.listeners];
    this.pages.add(page);
    if (!this.followsTitle) this.followTitle();
    for (;;) {
      const { id, reason } = requests.standing ?? {};
      const status: Status = {
        holder: control.holder(page),
        agent: reason !== undefined ? "waiting" : this.runningCalls > 0 || this.resting ? "busy" : "idle",
        ...secrets.reply({ title: this.title ?? "", reason }),
        request: id,
      };
      if (JSON.stringify(status) !== JSON.stringify(known)) return status;
      const news = Promise.withResolvers<void>();
      for (const listeners of sources) listeners.add(news.resolve);
      await abortable(news.promise, signal).finally(() => {
        for (const listeners of sources) listeners.delete(news.resolve);
      });
    }
  }

  private async followTitle(): Promise<void> {
    this.followsTitle = true;
    while (this.pages.size > 0) {
      try {
        this.title = await this.parts.nextTitle(this.title);
        this.changed();
      } catch (cause) {
        // The guest is being restarted.
        logDropped("waiting for the window's title", cause);
      }
      await sleep(BETWEEN_TITLES_MS);
    }
    this.followsTitle = false;
  }

  private changed(): void {
    for (const listener of this.listeners) listener();
  }
}
