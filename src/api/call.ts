import { within } from "../base/deadline.ts";
import { debug, dropped, timed } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { Point } from "../base/geometry.ts";
import type { Settings } from "../base/settings/settings.ts";
import { CALL_MS } from "../base/timeouts.ts";
import type { Connected } from "../instances/connect.ts";
import type { Lookup } from "../perception/lookup.ts";
import type { ScreenElement } from "../protocol/elements.ts";
import type { RecordedStep } from "../protocol/flows/memory.ts";
import type { Call as Ask } from "../protocol/link.ts";
import type { GuestParams, GuestReply, MethodWith } from "../protocol/methods.ts";
import { helloWithin } from "../protocol/registry.ts";
import type { LogEntry } from "../protocol/steps.ts";
import {
  type AgentApi,
  type AskingApi,
  type BeginRequest,
  type Begun,
  type Hello,
  PROTOCOL,
} from "../protocol/supervisor.ts";
import type { FrontEndApi, Identified, Observed, ObserveRequest, Survey } from "../protocol/survey.ts";
import { limitsOf } from "../runtimes/access.ts";
import type { Client, LastSeen } from "./client.ts";

type Plan = Pick<BeginRequest, "turn" | "awaitsPerson" | "wantsCursor" | "baseline" | "find">;

/**
 * One tool call: its connection to a supervisor, and what it has to add to its result. The connection is opened by
 * `begin` and lasts for this call alone, so that closing it gives up the turn at the input.
 */
export class Call implements Disposable {
  readonly settings: Settings;
  warnings: string[] = [];
  /** What the result's `instance` and `display` say. */
  subject: { instance: number | null; display: string | null } = { instance: null, display: null };
  /** The instance that was named. Undefined means the default one. */
  number: number | undefined;
  /** The element that the current step acted on. */
  target: Pick<ScreenElement, "id" | "type" | "label"> | undefined;
  /** What the current step has found by label, and in which look. `path` is the menu path that was walked from there. */
  found: { survey: Survey; element: Identified; lookup: Lookup; path?: string }[] = [];
  /** The look at each element that it has recalled by id. */
  readonly contexts = new Map<number, Survey>();
  /** Set for a flow's step: a label must match whole, and its element be of this type. `path` is its menu path's steps. */
  strict: (Pick<Lookup, "type" | "column" | "words"> & { path?: string[] }) | undefined;
  /** Hears who holds the input during a long wait for it, and is called with no name when that is over. */
  onWait: ((heldBy: string | undefined) => void) | undefined;
  /** How many actions it has sent. */
  actions = 0;
  /** This process's debug lines that the instance's log does not have yet. */
  readonly debugLines: string[] = [];
  private connection: Promise<Connected> | undefined;
  private holdsTurn = false;
  /** The current action's reply, where the supervisor has sent it ahead of the observation. */
  private earlyReply: object | undefined;
  private uncheckedPoints: Point[] = [];

  constructor(
    readonly client: Client,
    readonly signal: AbortSignal,
  ) {
    this.settings = client.settings;
  }

  choose(number: number | undefined): void {
    this.number = number;
    this.subject.instance = number ?? null;
  }

  /** Has the next `begin` refuse, before anything is done, unless these points lie on the display. */
  requireOnScreen(points: Point[]): void {
    this.uncheckedPoints = points;
  }

  /** Connects, and does what must come before a step. It calls the supervisor only where something is left to do. */
  async begin(planFor: (seen: LastSeen) => Plan = () => ({})): Promise<Begun> {
    let find: Plan["find"];
    const begun = await this.exchange((seen) => {
      const plan = planFor(seen);
      find = plan.find;
      return plan;
    });
    const context = begun.found?.context ?? begun.found?.survey;
    if (context && find && "id" in find) this.contexts.set(find.id, context);
    return this.noteWarnings(begun);
  }

  private async exchange(planFor: (seen: LastSeen) => Plan): Promise<Begun> {
    const { debug } = this.settings;
    const withContext = this.client.recording !== "labels";
    const always = {
      protocol: PROTOCOL,
      limits: limitsOf(this.settings),
      client: this.client.id,
      pid: process.pid,
      debug,
      withContext,
    };
    const requestFor = (instance: { instance: number; run: string }): BeginRequest => {
      const request = { ...always, points: this.uncheckedPoints, ...planFor(this.client.lastSeenOf(instance)) };
      [this.uncheckedPoints, request.turn] = [[], request.turn && !this.holdsTurn];
      this.holdsTurn ||= request.turn === true;
      return request;
    };
    if (!this.connection) return timed("supervisor begin", () => this.open(requestFor));
    const { hello, call } = await this.connection;
    const request = requestFor(hello);
    const { turn, points, wantsCursor, baseline, find } = request;
    if (!turn && !points?.length && !wantsCursor && !baseline && !find) return { hello };
    return timed("supervisor begin", () => call("begin", request));
  }

  /** The first `begin` is the handshake too. Where it fails, a plain handshake tells whether that is the reason. */
  private async open(requestFor: (instance: { instance: number; run: string }) => BeginRequest): Promise<Begun> {
    const first = Promise.withResolvers<() => Promise<Begun>>();
    this.connection = this.client.instances.connect(this.number, this.warnings, this.signal, (link, entry) => {
      link.serve<FrontEndApi>({
        acted: ({ reply }) => {
          this.earlyReply = reply;
          return {};
        },
        readPixels: this.client.pixels.serve,
        ping: () => ({}),
        waiting: ({ heldBy }) => {
          this.onWait?.(heldBy);
          return {};
        },
        nameIcons: this.client.pixels.nameIcons,
      });
      const begun = link.call("begin", requestFor(entry), this.signal);
      first.resolve(() => begun);
      return helloWithin(link, begun);
    });
    const { instance, display } = (await this.connection).hello;
    this.subject = { instance, display };
    return (await first.promise)();
  }

  async hello(): Promise<Hello> {
    return (await this.begin()).hello;
  }

  async lastSeen(): Promise<LastSeen> {
    return this.client.lastSeenOf(await this.hello());
  }

  /** Calls the instance's supervisor. A reply's warnings become this call's. */
  readonly ask: Ask<AgentApi & AskingApi> = async (method, params) => {
    const { call } = await this.connected();
    return this.noteWarnings(await timed(`supervisor ${method}`, () => call(method, params)));
  };

  /** Sends one action to the guest, once it is this call's turn, and observes what follows in the same exchange. */
  async act<Name extends MethodWith<"takesTurn">>(method: Name, params: GuestParams<Name>, observe?: ObserveRequest) {
    await this.begin(() => ({ turn: true }));
    this.actions++;
    this.earlyReply = undefined;
    const unobserved = (cause: unknown): Observed & { reply: object } => {
      if (!this.earlyReply) throw cause;
      return { reply: this.earlyReply, failure: Failure.from(cause).fields() };
    };
    const { reply, ...observed } = await this.ask("act", { method, params, observe }).catch(unobserved);
    // The supervisor has checked it against this method's schema.
    return { reply: this.noteWarnings(reply) as GuestReply<Name>, observed };
  }

  /**
   * Adds a step to the action log of the instance that this call has reached, if it has reached one. After the `last`
   * step, it also warns of the hosts that the instance was kept from.
   */
  async finish(entry: () => LogEntry | undefined, last: boolean, step?: RecordedStep): Promise<void> {
    const { trace, trace_mb } = this.settings;
    // A failure to connect is the step's own error.
    const [connection] = await Promise.allSettled([this.connection]);
    if (connection.status === "rejected" || !connection.value) return;
    const finished = connection.value.link.call("finish", {
      entry: entry(),
      step,
      traceBytes: trace ? trace_mb * 1e6 : undefined,
      last: last && !this.signal.aborted,
      debugLines: this.debugLines.splice(0),
    });
    const answer = await timed("supervisor finish", () =>
      within(trace && !this.signal.aborted ? CALL_MS.recordScreen : CALL_MS.record, finished),
    ).catch(dropped("logging the step"));
    if (!answer) return debug("the supervisor has not confirmed the step");
    this.noteWarnings(answer);
    for (const line of answer.debugLines ?? []) console.error(line);
  }

  /** The value within its limits, with a warning if it was not. */
  clamp(name: string, value: number, least: number, most: number): number {
    const clamped = Math.min(most, Math.max(least, value));
    if (clamped !== value) this.warnings.push(`\`${name}\` was clamped from ${value} to ${clamped}.`);
    return clamped;
  }

  [Symbol.dispose](): void {
    Promise.allSettled([this.connection]).then(([one]) => one.status === "fulfilled" && one.value?.[Symbol.dispose]());
  }

  private async connected(): Promise<Connected> {
    await this.begin();
    if (this.connection) return this.connection;
    throw new Error("`begin` has opened no connection");
  }

  private noteWarnings<Reply extends object>(reply: Reply): Reply {
    if ("warnings" in reply && Array.isArray(reply.warnings)) this.warnings.push(...reply.warnings);
    if ("capture" in reply && reply.capture) this.noteWarnings(reply.capture);
    return reply;
  }
}
