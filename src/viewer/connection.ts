import type { WebSocket } from "ws";
import { sleep } from "../base/deadline.ts";
import { dropped, logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { encodePacket } from "../protocol/framing.ts";
import type { Link } from "../protocol/link.ts";
import type { NetworkState } from "../protocol/network.ts";
import { type Entry, greet, listEntries } from "../protocol/registry.ts";
import { type Hello, PROTOCOL, type SupervisorApi } from "../protocol/supervisor.ts";
import type { ReadPixels } from "../protocol/survey.ts";
import { runtimeNamed } from "../runtimes/registry.ts";
import { type ListedInstance, type PageMessage, pageMessage, type ServerMessage } from "./messages.ts";

const POLL_MS = 1000;
const MAX_PENDING = 500;
const MAX_PENDING_FOR_MOVES = 20;

/** What a token opens: every instance and its controls, or one run to watch. */
export type Grant = { watchPath(run: string): string } | { only: string };

interface Viewed {
  hello: Hello;
  link: Link<SupervisorApi>;
  network?: NetworkState;
  watching?: boolean;
}

/** One open page, and its connection to each instance that it may see. Closing those gives back what it controls. */
export class ViewerConnection {
  private readonly viewed = new Map<string, Viewed>();
  private readonly refreshing = new Set<string>();
  private readonly closed = new AbortController();
  /** The last list that was sent, as JSON. */
  private listed = "";
  private pending = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly runtime: string,
    private readonly grant: Grant,
    private readonly readPixels: ReadPixels,
  ) {
    socket.on("message", (data) => this.receive(String(data)).catch((cause) => this.sendFailure(cause)));
    socket.on("error", (cause) => {
      logDropped("talking to a viewer", cause);
      socket.terminate();
    });
    socket.on("close", () => {
      this.closed.abort();
      for (const { link } of this.viewed.values()) link.close();
    });
    this.pollInstances().catch((cause) => {
      if (!this.closed.signal.aborted) logDropped("listing the instances for a viewer", cause);
      socket.close();
    });
  }

  private async pollInstances(): Promise<void> {
    const { grant } = this;
    for (let first = true; ; first = false) {
      const entries = listEntries(this.runtime).filter(({ run }) => !("only" in grant) || grant.only === run);
      const refreshed = Promise.all(
        entries.map((entry) => this.refresh(entry).catch(dropped("asking an instance for a viewer"))),
      );
      // A frozen instance must not hold up the list of the others.
      if (first) await Promise.race([refreshed, sleep(POLL_MS)]);
      this.sendList();
      await sleep(POLL_MS, this.closed.signal);
    }
  }

  private async refresh(entry: Entry): Promise<void> {
    if (this.refreshing.has(entry.run)) return;
    this.refreshing.add(entry.run);
    try {
      const viewed = this.viewed.get(entry.run) ?? (await this.connect(entry));
      if (viewed && runtimeNamed(viewed.hello.isolation)?.limitsNetwork && !("only" in this.grant))
        viewed.network = await viewed.link.call("network", {});
      if (this.listed) this.sendList();
    } finally {
      this.refreshing.delete(entry.run);
    }
  }

  private async connect(entry: Entry): Promise<Viewed | undefined> {
    const { hello, link } = (await greet(entry)) ?? {};
    if (!link || !hello?.display || hello.protocol !== PROTOCOL || this.closed.signal.aborted)
      return void link?.close();
    link.serve({ readPixels: this.readPixels });
    this.viewed.set(entry.run, { hello, link });
    link.closed.then(() => {
      this.viewed.delete(entry.run);
      this.sendList();
    });
    return this.viewed.get(entry.run);
  }

  private sendList(): void {
    const { grant } = this;
    const instances = [...this.viewed.values()]
      .map(({ hello: { instance, run, name, command, isolation }, network }): ListedInstance => {
        const watchPath = "only" in grant ? undefined : grant.watchPath(run);
        return { instance, run, name, command: command.slice(0, 200), isolation, network, watchPath };
      })
      .sort((a, b) => a.instance - b.instance);
    const before = this.listed;
    this.listed = JSON.stringify(instances);
    if (this.listed !== before) this.send({ type: "instances", controls: !("only" in grant), instances });
  }

  private async receive(text: string): Promise<void> {
    const message = parse(text);
    if (message.type !== "next" && "only" in this.grant)
      throw new Failure("refused", "this link is for watching only", "Run `glovebox view` for the controls.");
    const viewed = this.viewed.get(message.run);
    if (!viewed) return;
    if (message.type === "next") return this.sendUpdate(viewed);
    if (message.type === "gesture" && message.gesture.kind === "move" && this.pending > MAX_PENDING_FOR_MOVES) return;
    if (this.pending > MAX_PENDING && message.type !== "giveBack")
      throw new Failure("refused", "the instance is not keeping up, so input was dropped", "Wait a moment.");
    this.pending++;
    try {
      if (message.type === "gesture") await viewed.link.call("gesture", message.gesture);
      else if ("host" in message) viewed.network = await viewed.link.call(message.type, { host: message.host });
      else await viewed.link.call(message.type, {});
    } finally {
      this.pending--;
    }
    if ("host" in message) this.sendList();
  }

  private async sendUpdate(viewed: Viewed): Promise<void> {
    if (viewed.watching) return;
    viewed.watching = true;
    const { run } = viewed.hello;
    try {
      const { bytes, ...update } = await viewed.link.call("watch", { watchOnly: "only" in this.grant });
      this.send({ type: "update", run, ...update }, bytes);
    } catch (cause) {
      this.send({ type: "stalled", run, error: Failure.from(cause).message });
    } finally {
      viewed.watching = false;
    }
  }

  private sendFailure(cause: unknown): void {
    const { message, fix } = Failure.from(cause);
    this.send({ type: "failure", error: `${message}. ${fix}` });
  }

  private send(body: ServerMessage, bytes?: Uint8Array): void {
    if (!this.closed.signal.aborted) this.socket.send(Buffer.concat(encodePacket({ body, bytes })));
  }
}

function parse(text: string): PageMessage {
  try {
    return pageMessage.parse(JSON.parse(text));
  } catch (cause) {
    // The cause's message could quote what the person typed.
    logDropped("reading a viewer's message", cause instanceof Error ? cause.name : "unknown");
    throw new Failure("usage", "the page sent a message that is not understood", "Reload it.");
  }
}
