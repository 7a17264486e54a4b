import type { WebSocket } from "ws";
import { sleep } from "../base/deadline.ts";
import { Failure } from "../base/errors.ts";
import { encodePacket } from "../protocol/framing.ts";
import type { Link } from "../protocol/link.ts";
import type { NetworkState } from "../protocol/network.ts";
import { type Entry, greet, listEntries } from "../protocol/registry.ts";
import { type Hello, PROTOCOL, type SupervisorApi } from "../protocol/supervisor.ts";
import { runtimeNamed } from "../runtimes/registry.ts";
import { type Listed, type PageMessage, pageMessage, type ServerMessage } from "./messages.ts";

const LOOK_EVERY_MS = 1000;
const MAX_PENDING = 500;
const MAX_PENDING_FOR_MOVES = 20;

/** What a token opens: every instance and its controls, or one run to watch. */
export type Grant = { watchPath(run: string): string } | { only: string };

interface Shown {
  hello: Hello;
  link: Link<SupervisorApi>;
  network?: NetworkState;
  watching?: boolean;
}

/** One open page, and its connection to each instance that it may see. Closing those gives back what it controls. */
export class ViewerConnection {
  private readonly shown = new Map<string, Shown>();
  private readonly greeting = new Set<string>();
  private readonly closed = new AbortController();
  private listed = "";
  private pending = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly runtime: string,
    private readonly grant: Grant,
  ) {
    socket.on("message", (data) => this.receive(String(data)).catch((cause) => this.complain(cause)));
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      this.closed.abort();
      for (const { link } of this.shown.values()) link.close();
    });
    this.follow().catch(() => socket.close());
  }

  private async follow(): Promise<void> {
    const { grant } = this;
    for (let first = true; ; first = false) {
      const entries = listEntries(this.runtime).filter(({ run }) => !("only" in grant) || grant.only === run);
      const looked = Promise.allSettled(entries.map((entry) => this.look(entry)));
      // A frozen instance must not hold up the list of the others.
      if (first) await Promise.race([looked, sleep(LOOK_EVERY_MS)]);
      this.list();
      await sleep(LOOK_EVERY_MS, this.closed.signal);
    }
  }

  private async look(entry: Entry): Promise<void> {
    if (this.greeting.has(entry.run)) return;
    this.greeting.add(entry.run);
    try {
      const shown = this.shown.get(entry.run) ?? (await this.connect(entry));
      if (shown && runtimeNamed(shown.hello.isolation)?.limitsNetwork && !("only" in this.grant))
        shown.network = await shown.link.call("network", {});
      if (this.listed) this.list();
    } finally {
      this.greeting.delete(entry.run);
    }
  }

  private async connect(entry: Entry): Promise<Shown | undefined> {
    const { hello, link } = (await greet(entry)) ?? {};
    if (!link || !hello?.display || hello.protocol !== PROTOCOL || this.closed.signal.aborted)
      return void link?.close();
    this.shown.set(entry.run, { hello, link });
    link.closed.then(() => {
      this.shown.delete(entry.run);
      this.list();
    });
    return this.shown.get(entry.run);
  }

  private list(): void {
    const { grant } = this;
    const instances = [...this.shown.values()]
      .map(({ hello: { instance, run, name, command, isolation }, network }): Listed => {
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
    const shown = this.shown.get(message.run);
    if (!shown) return;
    if (message.type === "next") return this.update(shown);
    if (message.type === "gesture" && message.gesture.kind === "move" && this.pending > MAX_PENDING_FOR_MOVES) return;
    if (this.pending > MAX_PENDING && message.type !== "giveBack")
      throw new Failure("refused", "the instance is not keeping up, so input was dropped", "Wait a moment.");
    this.pending++;
    try {
      if (message.type === "gesture") await shown.link.call("gesture", message.gesture);
      else if ("host" in message) shown.network = await shown.link.call(message.type, { host: message.host });
      else await shown.link.call(message.type, {});
    } finally {
      this.pending--;
    }
    if ("host" in message) this.list();
  }

  private async update(shown: Shown): Promise<void> {
    if (shown.watching) return;
    shown.watching = true;
    const { run } = shown.hello;
    try {
      const { bytes, ...update } = await shown.link.call("watch", { watchOnly: "only" in this.grant });
      this.send({ type: "update", run, ...update }, bytes);
    } catch (cause) {
      this.send({ type: "stalled", run, error: Failure.from(cause).message });
    } finally {
      shown.watching = false;
    }
  }

  private complain(cause: unknown): void {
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
  } catch {
    throw new Failure("usage", "the page sent a message that is not understood", "Reload it.");
  }
}
