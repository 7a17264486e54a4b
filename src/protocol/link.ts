import { connect, type Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { Failure, type FailureFields } from "../base/errors.ts";
import { encodePacket, type Packet, PacketReader } from "./framing.ts";

/** Each method takes one object and returns one. A field named `bytes`, in either, travels raw beside the JSON. */
// biome-ignore lint/suspicious/noExplicitAny: a constraint that every method signature must meet
type Methods<Api> = { [Name in keyof Api]: (params: any) => object };
export type Params<Api extends Methods<Api>, Name extends keyof Api> = Parameters<Api[Name]>[0];
export type Result<Api extends Methods<Api>, Name extends keyof Api> = ReturnType<Api[Name]>;
export type Handlers<Api extends Methods<Api>> = {
  [Name in keyof Api]: (
    params: Params<Api, Name>,
    signal: AbortSignal,
  ) => Result<Api, Name> | Promise<Result<Api, Name>>;
};
export type Call<Api extends Methods<Api>> = <Name extends keyof Api & string>(
  method: Name,
  params: Params<Api, Name>,
  signal?: AbortSignal,
) => Promise<Result<Api, Name>>;
export type Nothing = Record<never, never>;

type AnyHandler = (params: never, signal: AbortSignal) => object | Promise<object>;

/** Puts `around` round every handler. Its `run` carries out the call, under the signal that it is given. */
export function wrapHandlers<All extends { [Name in keyof All]: AnyHandler }>(
  handlers: All,
  around: (
    method: string,
    run: (signal: AbortSignal) => Promise<object>,
    signal: AbortSignal,
    params: object,
  ) => Promise<object>,
): All {
  const wrapped = Object.entries<AnyHandler>(handlers).map(([method, handler]) => [
    method,
    (params: never, signal: AbortSignal) => around(method, async (own) => handler(params, own), signal, params),
  ]);
  return Object.fromEntries(wrapped);
}

interface Message {
  id: number;
  method?: string;
  cancel?: true;
  value?: object;
  failure?: FailureFields;
}

export class LinkClosed extends Failure {
  /** `fault` is what went wrong, where the link did not simply end. */
  constructor(readonly fault?: string) {
    super(
      "backend",
      fault ?? "the other process closed the link",
      "Try again; `glovebox check` shows what is running.",
    );
  }
}

/** Whether a link closed for a reason other than its plain end. */
export const isFault = (reason: Failure): boolean => !(reason instanceof LinkClosed) || reason.fault !== undefined;

/** Calls and answers over one byte stream. Either side may call the other. */
export class Link<Remote extends Methods<Remote> = Nothing> {
  /** Resolves, with the reason, once the link is closed. */
  readonly closed: Promise<Failure>;
  private readonly closing = Promise.withResolvers<Failure>();
  private readonly calls = new Map<number, PromiseWithResolvers<object>>();
  private readonly running = new Map<number, { controller: AbortController; done: Promise<void> }>();
  private handlers: Record<string, (params: object, signal: AbortSignal) => object | Promise<object>> = {};
  private reason: Failure | undefined;
  private lastId = 0;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {
    this.closed = this.closing.promise;
    const reader = new PacketReader();
    input.on("data", (chunk: Uint8Array) => {
      try {
        for (const packet of reader.read(chunk)) this.receive(packet);
      } catch (cause) {
        this.close(new LinkClosed(`the other process broke the protocol: ${Failure.from(cause).message}`));
      }
    });
    for (const event of ["end", "close", "error"]) input.on(event, () => this.close());
    output.on("error", () => this.close());
  }

  serve<Local extends Methods<Local>>(handlers: Handlers<Local>): this {
    this.handlers = handlers as typeof this.handlers;
    return this;
  }

  /** An abort asks the other side to stop. The call still waits for its answer, which says how far the work got. */
  readonly call: Call<Remote> = async (method, params, signal) => {
    signal?.throwIfAborted();
    if (this.reason) throw this.reason;
    const id = ++this.lastId;
    const answer = Promise.withResolvers<object>();
    const cancel = () => this.send({ id, cancel: true });
    this.send({ id, method, value: params });
    this.calls.set(id, answer);
    signal?.addEventListener("abort", cancel);
    try {
      return (await answer.promise) as Result<Remote, typeof method>;
    } finally {
      this.calls.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  };

  /** A call whose answer nobody needs. It is lost where the link has closed. */
  notify<Name extends keyof Remote & string>(method: Name, params: Params<Remote, Name>): void {
    this.send({ id: ++this.lastId, method, value: params });
  }

  /** Whether none of the other side's calls is under way. */
  get isIdle(): boolean {
    return this.running.size === 0;
  }

  /** Resolves once every call that the other side has made so far has ended. */
  async idle(): Promise<void> {
    await Promise.all([...this.running.values()].map(({ done }) => done));
  }

  close(reason: Failure = new LinkClosed()): void {
    if (this.reason) return;
    this.reason = reason;
    for (const call of this.calls.values()) call.reject(reason);
    // Not a `LinkClosed`: a handler that calls on over another link would take that one to have closed.
    const callerGone = new Failure(reason.code, reason.message, reason.fix, reason.details);
    for (const { controller } of this.running.values()) controller.abort(callerGone);
    this.output.end(() => this.input.destroy());
    this.closing.resolve(reason);
  }

  private send({ value, ...message }: Message): void {
    if (this.reason) return;
    const { bytes, ...rest }: { bytes?: unknown } = value ?? {};
    const packet =
      bytes instanceof Uint8Array ? { body: { ...message, value: rest }, bytes } : { body: { ...message, value } };
    for (const chunk of encodePacket(packet)) this.output.write(chunk);
  }

  private receive({ body, bytes }: Packet): void {
    const { id, method, cancel, failure, value: fields } = body as Message;
    if (!Number.isInteger(id)) throw new Error("a message has no id");
    if (method !== undefined && typeof method !== "string") throw new Error("a method's name is not text");
    if (this.reason) return;
    const value = bytes ? { ...fields, bytes } : (fields ?? {});
    if (cancel) this.running.get(id)?.controller.abort(new Failure("backend", "cancelled", "Call it again."));
    else if (method !== undefined) this.answer(id, method, value);
    else if (failure) this.calls.get(id)?.reject(Failure.fromFields(failure));
    else this.calls.get(id)?.resolve(value);
  }

  private answer(id: number, method: string, params: object): void {
    const controller = new AbortController();
    const run = async () => {
      const handler = Object.hasOwn(this.handlers, method) ? this.handlers[method] : undefined;
      if (!handler) throw new Failure("backend", `the other process does not know "${method}"`, "Restart it.");
      this.send({ id, value: await handler(params, controller.signal) });
    };
    const done = run()
      .catch((cause) => this.send({ id, failure: Failure.from(cause).fields() }))
      .finally(() => this.running.delete(id));
    this.running.set(id, { controller, done });
  }
}

/** A connection to a Unix socket, or undefined where nothing listens. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect({ path });
    socket.once("connect", () => resolve(socket));
    socket.once("error", () => resolve(undefined));
  });
}

export async function isListening(path: string): Promise<boolean> {
  const socket = await dial(path);
  socket?.destroy();
  return socket !== undefined;
}
