import { sleep } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import type { Link } from "../protocol/link.ts";
import type { NetworkState } from "../protocol/network.ts";
import { type Entry, greet, listEntries } from "../protocol/registry.ts";
import { type Hello, PROTOCOL, type SupervisorApi } from "../protocol/supervisor.ts";
import type { ReadPixels } from "../protocol/survey.ts";
import type { Status } from "../protocol/viewing.ts";
import { runtimeNamed } from "../runtimes/registry.ts";
import type { ListedInstance, ServerMessage } from "./messages.ts";

const POLL_MS = 1000;

/** What a token opens: every instance and its controls, or one run to watch. */
export type Grant = { watchPath(run: string): string } | { only: string };

export interface Viewed {
  hello: Hello;
  link: Link<SupervisorApi>;
  network?: NetworkState;
  /** Which of the page's showings it was last asked for, and how to stop the wait for an update that is under way. */
  showing?: number;
  watching?: AbortController;
  askedAt?: number;
  followed?: boolean;
}

/** A page's connection to each instance that it may see. Closing those gives back what the page controls. */
export class InstanceList {
  private readonly viewed = new Map<string, Viewed>();
  private readonly refreshing = new Set<string>();
  /** The last list that was sent, as JSON. */
  private listed = "";

  constructor(
    private readonly runtime: string,
    private readonly grant: Grant,
    private readonly readPixels: ReadPixels,
    private readonly closed: AbortSignal,
    private readonly send: (message: ServerMessage) => void,
  ) {
    closed.addEventListener("abort", () => {
      for (const { link } of this.viewed.values()) link.close();
    });
  }

  get(run: string): Viewed | undefined {
    return this.viewed.get(run);
  }

  /** Keeps the list up to date until the page closes. */
  async follow(): Promise<void> {
    const { grant } = this;
    for (;;) {
      const entries = listEntries(this.runtime).filter(({ run }) => !("only" in grant) || grant.only === run);
      const refreshed = Promise.all(
        entries.map((entry) => this.refresh(entry).catch(dropped("asking an instance for a viewer"))),
      );
      // A frozen instance must not hold up the list of the others.
      await Promise.race([refreshed, sleep(POLL_MS)]);
      this.changed();
      await sleep(POLL_MS, this.closed);
    }
  }

  /** Sends the list, if it differs from the last. */
  changed(): void {
    const { grant } = this;
    const instances = [...this.viewed.values()]
      .map(({ hello: { instance, run, name, command, isolation, sound }, network }): ListedInstance => {
        const watchPath = "only" in grant ? undefined : grant.watchPath(run);
        return { instance, run, name, command: command.slice(0, 200), isolation, sound, network, watchPath };
      })
      .sort((a, b) => a.instance - b.instance);
    const before = this.listed;
    this.listed = JSON.stringify(instances);
    const controls = !("only" in grant);
    if (this.listed !== before) this.send({ type: "instances", controls, instances });
    for (const viewed of this.viewed.values())
      if (controls && !viewed.followed) this.followStatus(viewed).catch(dropped("following an instance's status"));
  }

  private async followStatus(viewed: Viewed): Promise<never> {
    viewed.followed = true;
    for (let status: Status | undefined; ; ) {
      status = await viewed.link.call("status", { known: status });
      this.send({ type: "status", run: viewed.hello.run, status });
    }
  }

  private async refresh(entry: Entry): Promise<void> {
    if (this.refreshing.has(entry.run)) return;
    this.refreshing.add(entry.run);
    try {
      const viewed = this.viewed.get(entry.run) ?? (await this.connect(entry));
      if (!viewed || !runtimeNamed(viewed.hello.isolation)?.limitsNetwork || "only" in this.grant) return;
      // Hosts are listed only for the instance on show.
      const isShown = viewed.watching || performance.now() - (viewed.askedAt ?? -Infinity) < 2 * POLL_MS;
      if (viewed.network && !isShown) return;
      viewed.network = await viewed.link.call("network", {});
      if (this.listed && isShown) this.changed();
    } finally {
      this.refreshing.delete(entry.run);
    }
  }

  private async connect(entry: Entry): Promise<Viewed | undefined> {
    const { hello, link } = (await greet(entry)) ?? {};
    if (!link || !hello?.display || hello.protocol !== PROTOCOL || this.closed.aborted) return void link?.close();
    link.serve({ readPixels: this.readPixels });
    this.viewed.set(entry.run, { hello, link });
    link.closed.then(() => {
      this.viewed.delete(entry.run);
      this.changed();
    });
    return this.viewed.get(entry.run);
  }
}
