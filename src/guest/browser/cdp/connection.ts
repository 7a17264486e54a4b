import type { Readable, Writable } from "node:stream";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { within } from "../../../base/deadline.ts";
import { logDropped, timed } from "../../../base/debug.ts";
import { PageFrozen, ProtocolError, pageCrashed } from "../errors.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
export type CdpEvent = {
  [Name in keyof Events]: { method: Name; params: Events[Name][0]; sessionId?: string };
}[keyof Events];
type Answer = { id: number; result?: unknown; error?: { message: string } };

export interface SendOptions {
  /** Without it, the command goes to the browser itself. */
  sessionId?: string;
  /** How long to wait for the answer; `Infinity` waits until the page has gone. */
  ms?: number;
  /** Shown in the debug log after the method's name. Never an argument's value. */
  label?: string;
}

const DEFAULT_MS = 10_000;

/** The Chrome DevTools Protocol on a browser's pipe: JSON messages, each ended by a zero byte. */
export class Connection {
  private readonly pending = new Map<number, PromiseWithResolvers<unknown> & { sessionId?: string }>();
  private lastId = 0;
  open = true;

  constructor(
    private readonly output: Writable,
    input: Readable,
    private readonly onEvent: (event: CdpEvent) => void,
  ) {
    let parts: Buffer[] = [];
    input.on("data", (chunk: Buffer) => {
      let rest = chunk;
      for (let end = rest.indexOf(0); end >= 0; end = rest.indexOf(0)) {
        const text = Buffer.concat([...parts, rest.subarray(0, end)]).toString();
        parts = [];
        rest = rest.subarray(end + 1);
        this.receive(JSON.parse(text));
      }
      if (rest.length) parts.push(rest);
    });
    const broken = (cause: Error) => {
      logDropped("using the DevTools pipe", cause);
      this.close();
    };
    output.on("error", broken);
    input.on("error", broken).on("close", () => this.close());
  }

  send<Name extends keyof Commands>(
    method: Name,
    params: Commands[Name]["paramsType"][0],
    { sessionId, ms = DEFAULT_MS, label }: SendOptions = {},
  ): Promise<Commands[Name]["returnType"]> {
    const stage = `devtools ${sessionId ? "page" : "browser"} ${method}${label ? ` ${label}` : ""}`;
    // The browser is trusted to answer as its protocol says.
    return timed(stage, () => this.request(method, params, sessionId, ms)) as Promise<Commands[Name]["returnType"]>;
  }

  close(): void {
    this.open = false;
    for (const { reject } of this.pending.values()) reject(new ProtocolError("the browser has closed"));
  }

  private async request(method: string, params: unknown, sessionId: string | undefined, ms: number): Promise<unknown> {
    if (!this.open) throw new ProtocolError("the browser has closed");
    const id = ++this.lastId;
    const answer = { ...Promise.withResolvers<unknown>(), sessionId };
    this.pending.set(id, answer);
    this.output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const late = () => {
      throw new PageFrozen(ms);
    };
    return (Number.isFinite(ms) ? within(ms, answer.promise, late) : answer.promise).finally(() =>
      this.pending.delete(id),
    );
  }

  private receive(message: CdpEvent | Answer): void {
    if ("id" in message) {
      const answer = this.pending.get(message.id);
      if (message.error) answer?.reject(new ProtocolError(message.error.message));
      else answer?.resolve(message.result);
      return;
    }
    // Commands to a session that has gone or crashed are never answered.
    if (message.method === "Target.detachedFromTarget")
      this.rejectPending(message.params.sessionId, new ProtocolError("the page has closed"));
    if (message.method === "Inspector.targetCrashed") this.rejectPending(message.sessionId, pageCrashed());
    this.onEvent(message);
  }

  private rejectPending(session: string | undefined, cause: Error): void {
    for (const { sessionId, reject } of this.pending.values()) if (sessionId === session) reject(cause);
  }
}
