import type { WebSocket } from "ws";
import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { encodePacket } from "../protocol/framing.ts";
import type { ReadPixels } from "../protocol/survey.ts";
import { type Grant, InstanceList, type Viewed } from "./instance-list.ts";
import { type PageMessage, pageMessage, type ServerMessage } from "./messages.ts";

const MAX_PENDING = 500;
const MAX_PENDING_FOR_MOVES = 20;

/** One open page: passes its messages on to the instances, and their answers back. */
export class ViewerConnection {
  private readonly instances: InstanceList;
  private readonly closed = new AbortController();
  private pending = 0;

  constructor(
    private readonly socket: WebSocket,
    runtime: string,
    private readonly grant: Grant,
    readPixels: ReadPixels,
  ) {
    this.instances = new InstanceList(runtime, grant, readPixels, this.closed.signal, (instances) =>
      this.send({ type: "instances", controls: !("only" in grant), instances }),
    );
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

  private async receive(text: string): Promise<void> {
    const message = parse(text);
    if (message.type !== "next" && "only" in this.grant)
      throw new Failure("refused", "this link is for watching only", "Run `glovebox view` for the controls.");
    const viewed = this.instances.get(message.run);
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
    if ("host" in message) this.instances.changed();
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
