// @ts-types="./x11.d.ts"

import x11, { type Client, type Display, type Done, type Extensions, type Replies, type XEvent } from "x11";
import { within } from "../../../base/deadline.ts";
import { logDropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import { COOKIE_SCHEME, xSocketPath } from "../../../base/system/x-display.ts";
import { FROZEN_MS } from "../../../base/timeouts.ts";
import { dial } from "../../../protocol/link.ts";

const INPUT_ONLY = 2;
export const { eventMask } = x11;

type Requests = Record<keyof Replies, (...args: unknown[]) => void>;

export function frozen(): never {
  throw new Failure(
    "backend",
    `the display is frozen: its X server has not answered for ${FROZEN_MS.display / 1000} s`,
    "Close it with close_instance and launch again, or run `glovebox restart N`.",
  );
}

export function replyTo<T>(send: (done: Done<T>) => void): Promise<T> {
  const reply = new Promise<T>((resolve, reject) => {
    send((error, value) => {
      if (error) reject(error);
      else resolve(value);
      return true;
    });
  });
  return within(FROZEN_MS.display, reply, frozen);
}

/** For a request about a window that may have gone: X errors become undefined, a frozen display stays an error. */
export function unlessGone<T>(reply: Promise<T>): Promise<T | undefined> {
  return reply.catch((cause) => {
    if (cause instanceof Failure) throw cause;
    logDropped("asking about a window", cause);
    return undefined;
  });
}

/** The one connection to the X server, as promises with a deadline. */
export class Connection {
  readonly client: Client;
  readonly root: number;
  private readonly atoms = new Map<string, number>();

  private constructor(
    display: Display,
    readonly extensions: Extensions,
    readonly closed: Promise<void>,
  ) {
    this.client = display.client.setMaxListeners(0);
    this.root = display.screen[0]?.root ?? 0;
    // Qt sends its answer to a ping to those who select StructureNotify, other toolkits to SubstructureNotify.
    this.client.ChangeWindowAttributes(this.root, {
      eventMask: eventMask.SubstructureNotify | eventMask.StructureNotify | eventMask.PropertyChange,
    });
  }

  static async open(number: number, cookie: Buffer | undefined): Promise<Connection> {
    // Handed no stream, the library would fall back to TCP.
    const stream = await dial(xSocketPath(number));
    if (!stream)
      throw new Failure("backend", `no X server listens on :${number}`, "Start it, or name another display.");
    const closed = new Promise<void>((resolve) => stream.once("close", () => resolve()));
    const auth = cookie ? { name: COOKIE_SCHEME, data: cookie.toString("latin1") } : { name: "", data: "" };
    // The requests of one turn of the event loop leave in one write, and wake the server once.
    const bufferRequests = { flushOnReply: false };
    const display = await replyTo<Display>((done) => {
      // Errors that no request waits for are about windows that closed meanwhile.
      x11.createClient({ display: `:${number}`, stream, auth, bufferRequests }, done).on("error", (error) => {
        logDropped("sending a request to the X server", error);
        done(error, undefined as never);
      });
    });
    if (![24, 32].includes(display.screen[0]?.root_depth ?? 0)) {
      throw new Failure("refused", `display :${number} does not have 24-bit colour`, "Start its server with depth 24.");
    }
    const names = ["xtest", "fixes", "damage", "xkb", "xinput", "res", "randr"] as const;
    const loaded = await Promise.all(names.map((name) => replyTo((done) => display.client.require(name, done))));
    const extensions = Object.fromEntries(names.map((name, index) => [name, loaded[index]]));
    return new Connection(display, extensions as unknown as Extensions, closed);
  }

  ask<Name extends keyof Replies>(name: Name, ...args: Parameters<Replies[Name]>): Promise<ReturnType<Replies[Name]>> {
    return replyTo((done) => (this.client as unknown as Requests)[name](...args, done));
  }

  /** Resolves once the server has handled everything sent so far. */
  async sync(): Promise<void> {
    await this.ask("GetInputFocus");
  }

  /** As `sync`, but it waits for as long as that takes. */
  roundTrip(): Promise<unknown> {
    return new Promise((resolve) => (this.client as unknown as Requests).GetInputFocus(resolve));
  }

  async atom(name: string): Promise<number> {
    const atom = this.atoms.get(name) ?? (await this.ask("InternAtom", false, name));
    this.atoms.set(name, atom);
    return atom;
  }

  /** Empty where the property, or the window, is missing. */
  async property(window: number, name: string): Promise<Buffer> {
    const reply = await unlessGone(this.ask("GetProperty", 0, window, await this.atom(name), 0, 0, 16_384));
    return reply?.data ?? Buffer.alloc(0);
  }

  async numbers(window: number, name: string): Promise<number[]> {
    return toNumbers(await this.property(window, name));
  }

  /** An unmapped window, to own selections and to hear events on. */
  createWindow(): number {
    const id = this.client.AllocID();
    const events = eventMask.PropertyChange | eventMask.StructureNotify;
    this.client.CreateWindow(id, this.root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, { eventMask: events });
    return id;
  }

  onEvent(listener: (event: XEvent) => void): () => void {
    this.client.on("event", listener);
    return () => this.client.off("event", listener);
  }

  /** The first event from now on that matches; undefined after `ms`. */
  nextEvent(matches: (event: XEvent) => boolean, ms: number): Promise<XEvent | undefined> {
    const { promise, resolve } = Promise.withResolvers<XEvent>();
    const stop = this.onEvent((event) => matches(event) && resolve(event));
    return within(ms, promise).finally(stop);
  }
}

export const toNumbers = (data: Buffer): number[] =>
  Array.from({ length: data.length >> 2 }, (_, index) => data.readUInt32LE(index * 4));
