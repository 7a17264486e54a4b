import type { WebSocket } from "ws";
import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { encodePacket } from "../protocol/framing.ts";
import type { ReadPixels } from "../protocol/survey.ts";
import type { Gesture } from "../protocol/viewing.ts";
import { ActivityRelay } from "./desk/relay.ts";
import { type Grant, InstanceList, type Viewed } from "./instance-list.ts";
import { type PageMessage, pageMessage, type ServerMessage } from "./messages.ts";
import type { Tickets } from "./tickets.ts";
import { prepareDownload, prepareUpload, type Transfer } from "./transfers.ts";

/** What a page on a slow link has missed beyond this is dropped, so that sound never holds up its pictures for long. */
const SOUND_BACKLOG_MS = 300;
/** More than a supervisor queues, so it has stopped answering. */
const MAX_PENDING = 2000;
/** A page reads each picture before it asks for the next. One that leaves this much unread beside a picture has stopped. */
const MAX_UNREAD_BYTES = 8 * 1024 * 1024;
const MAX_LISTED_FILES = 200;
const MAX_PENDING_FOR_MOVES = 20;

/** One open page: passes its messages on to the instances, and their answers back. */
export class ViewerConnection {
  private readonly instances: InstanceList;
  private readonly activity: ActivityRelay;
  private readonly closed = new AbortController();
  private pending = 0;
  private largestBytes = 0;

  constructor(
    private readonly socket: WebSocket,
    runtime: string,
    private readonly grant: Grant,
    readPixels: ReadPixels,
    private readonly tickets: Tickets,
  ) {
    this.instances = new InstanceList(runtime, grant, readPixels, this.closed.signal, (message) => this.send(message));
    this.activity = new ActivityRelay("only" in grant, (message) => this.send(message));
    socket.on("message", (data) => this.receive(String(data)).catch((cause) => this.sendFailure(cause)));
    socket.on("error", (cause) => {
      logDropped("talking to a viewer", cause);
      socket.terminate();
    });
    socket.on("close", () => this.closed.abort());
    this.instances.follow().catch((cause) => {
      if (!this.closed.signal.aborted) logDropped("listing the instances for a viewer", cause);
      socket.close();
    });
  }

  /** Nothing is awaited before a message is passed on, so the supervisor gets them in the page's order. */
  private async receive(text: string): Promise<void> {
    if (this.socket.readyState !== this.socket.OPEN) return;
    const message = parse(text);
    const id = "id" in message ? message.id : undefined;
    try {
      const { bytes, ...value }: { bytes?: Uint8Array } = (await this.handle(message)) ?? {};
      if (id !== undefined) this.send({ type: "reply", id, value }, bytes);
    } catch (cause) {
      if (id !== undefined) this.send({ type: "reply", id, error: wordsOf(cause) });
      else this.sendFailure(cause, message.type === "gesture" ? message.run : undefined);
    }
  }

  private async handle(message: PageMessage): Promise<object | undefined> {
    if (message.type === "nextActivity")
      return void (await this.activity.ask(this.instances.get(message.run), message.since));
    if (message.type !== "next" && message.type !== "listen" && "only" in this.grant)
      throw new Failure("refused", "this link is for watching only", "Run `glovebox view` for the controls.");
    const viewed = this.instances.get(message.run);
    if (!viewed && message.type === "next") return;
    if (!viewed) throw new Failure("not-found", "the instance has ended", "Choose another.");
    const { call } = viewed.link;
    switch (message.type) {
      case "next":
        return void (await this.sendUpdate(viewed, message.showing));
      case "listen":
        return call("listen", { watchOnly: "only" in this.grant, backlogMs: SOUND_BACKLOG_MS });
      case "thumbnail":
        return call("thumbnail", { known: message.known });
      case "gesture":
        return void (await this.sendGesture(viewed, message.gesture));
      case "takeControl":
        return call("takeControl", { request: message.request });
      case "giveBack":
        return call("giveBack", {});
      case "answer":
        return call("answer", { request: message.request, answer: message.answer });
      case "allow":
      case "deny":
        viewed.network = await call(message.type, { host: message.host });
        return void this.instances.changed();
      case "cable":
        viewed.network = await call("setCable", { pulled: message.pulled });
        return void this.instances.changed();
      case "listFiles":
        return call("listStaged", { limit: MAX_LISTED_FILES });
      case "download":
        return this.offer(await prepareDownload(call, message.name));
      case "upload":
        return this.offer(prepareUpload(call, message.name, message.size));
    }
  }

  private async sendGesture({ link }: Viewed, gesture: Gesture): Promise<void> {
    if (gesture.kind === "move" && this.pending > MAX_PENDING_FOR_MOVES) return;
    // No later input may pass one that is dropped.
    if (this.pending > MAX_PENDING) return this.socket.terminate();
    this.pending++;
    await link.call("gesture", gesture).finally(() => this.pending--);
  }

  private async sendUpdate(viewed: Viewed, showing: number | undefined): Promise<void> {
    const afresh = showing !== viewed.showing;
    if (viewed.watching && !afresh) return;
    viewed.watching?.abort();
    const watching = new AbortController();
    Object.assign(viewed, { watching, showing, askedAt: performance.now() });
    const { run } = viewed.hello;
    const request = { watchOnly: "only" in this.grant, scrolls: showing !== undefined, afresh };
    try {
      const { bytes, ...update } = await viewed.link.call("watch", request, watching.signal);
      this.send({ type: "update", run, showing, ...update }, bytes);
    } catch (cause) {
      this.send({ type: "stalled", run, showing, error: Failure.from(cause).message });
    } finally {
      if (viewed.watching === watching) viewed.watching = undefined;
    }
  }

  /** A browser does not say why a download has failed, so the page is told. */
  private offer({ method, serve }: Transfer): { path: string } {
    const reported: Transfer["serve"] = (request, response) =>
      serve(request, response).catch((cause) => {
        if (cause instanceof Failure) this.sendFailure(cause);
        throw cause;
      });
    return { path: this.tickets.issue({ method, serve: reported }) };
  }

  private sendFailure(cause: unknown, lostInput?: string): void {
    this.send({ type: "failure", error: wordsOf(cause), lostInput });
  }

  private send(body: ServerMessage, bytes?: Uint8Array): void {
    if (this.closed.signal.aborted) return;
    this.largestBytes = Math.max(this.largestBytes, bytes?.length ?? 0);
    if (this.socket.bufferedAmount > MAX_UNREAD_BYTES + this.largestBytes) {
      // No message may be left out, since each picture builds on the last. A page that is still there connects again.
      logDropped("sending to a viewer", "it has stopped reading");
      this.socket.terminate();
    } else this.socket.send(Buffer.concat(encodePacket({ body, bytes })));
  }
}

function wordsOf(cause: unknown): string {
  const { message, fix } = Failure.from(cause);
  return `${message.replace(/^./, (first) => first.toUpperCase())}. ${fix}`;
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
