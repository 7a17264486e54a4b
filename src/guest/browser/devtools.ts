import type { Readable, Writable } from "node:stream";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { within } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
export type DevToolsEvent = {
  [Name in keyof Events]: { method: Name; params: Events[Name][0]; sessionId?: string };
}[keyof Events];

/** The browser refused a command, mostly because its page, frame or node has gone. */
export class DevToolsError extends Error {}

export class PageFrozen extends Failure {
  constructor(ms: number) {
    super(
      "backend",
      `the page is frozen: it has not answered for ${ms / 1000} s`,
      'Wait and try again, or close it with browser(action="close_tab").',
    );
  }
}

export const pageCrashed = (): Failure =>
  new Failure("backend", "the page has crashed", 'Load it again with browser(action="reload").');

export function unlessRefused<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((cause) => {
    if (cause instanceof DevToolsError) return undefined;
    throw cause;
  });
}

/** The DevTools protocol on a browser's pipe: JSON messages, each ended by a zero byte. */
export class DevTools {
  private readonly answers = new Map<number, PromiseWithResolvers<unknown> & { sessionId?: string }>();
  private lastId = 0;
  open = true;

  constructor(
    private readonly output: Writable,
    input: Readable,
    private readonly onEvent: (event: DevToolsEvent) => void,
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
    output.on("error", () => this.close());
    input.on("error", () => this.close()).on("close", () => this.close());
  }

  async send<Name extends keyof Commands>(
    method: Name,
    params: Commands[Name]["paramsType"][0],
    sessionId?: string,
    ms = 10_000,
  ): Promise<Commands[Name]["returnType"]> {
    if (!this.open) throw new DevToolsError("the browser has closed");
    const id = ++this.lastId;
    const answer = { ...Promise.withResolvers<unknown>(), sessionId };
    this.answers.set(id, answer);
    this.output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const late = () => {
      throw new PageFrozen(ms);
    };
    return within(ms, answer.promise, late).finally(() => this.answers.delete(id)) as Promise<never>;
  }

  close(): void {
    this.open = false;
    for (const answer of this.answers.values()) answer.reject(new DevToolsError("the browser has closed"));
  }

  private receive(message: DevToolsEvent | { id: number; result?: unknown; error?: { message: string } }): void {
    if ("id" in message) {
      const answer = this.answers.get(message.id);
      if (message.error) answer?.reject(new DevToolsError(message.error.message));
      else answer?.resolve(message.result);
      return;
    }
    if (message.method === "Target.detachedFromTarget") {
      // Commands to a session that has gone are never answered.
      for (const { sessionId, reject } of this.answers.values()) {
        if (sessionId === message.params.sessionId) reject(new DevToolsError("the page has closed"));
      }
    }
    if (message.method === "Inspector.targetCrashed") {
      for (const { sessionId, reject } of this.answers.values())
        if (sessionId === message.sessionId) reject(pageCrashed());
    }
    this.onEvent(message);
  }
}
