import { channel } from "node:diagnostics_channel";
import { Call } from "../api/call.ts";
import type { Picture } from "../api/screen/capture.ts";
import { abortable, sleep } from "../base/deadline.ts";
import { stamped, withDebugSink } from "../base/debug.ts";
import { Failure, type FailureFields } from "../base/errors.ts";
import { CALL_MS } from "../base/timeouts.ts";
import { parseArguments, writtenArguments } from "./arguments.ts";
import type { Session } from "./session.ts";
import { runStep, toolNamed } from "./step.ts";

const MAX_WARNINGS = 20;

/** The diagnostics channel on which each call's end is published. */
export const CALL_ENDED = "glovebox:call";
export type CallEnded = { tool: string; outcome: string; ms: number };
const callEnded = channel(CALL_ENDED);

type Envelope = { action: string; instance: number | null; display: string | null; warnings?: string[] };

export interface Outcome {
  body: Envelope & Record<string, unknown> & ({ ok: true } | ({ ok: false } & FailureFields));
  picture?: Picture;
}

/** When a call is told to stop, and when it is no longer waited for. */
class Deadline implements Disposable {
  readonly stop = new AbortController();
  readonly abandon = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly cancelled: AbortSignal,
    private readonly revoked?: AbortSignal,
  ) {
    this.set(CALL_MS.limit);
    if (cancelled.aborted) this.cancel();
    cancelled.addEventListener("abort", this.cancel);
    revoked?.addEventListener("abort", this.revoke);
  }

  /** Makes room for a wait that the caller has asked for. */
  allowFor(waitMs: number): void {
    if (waitMs > CALL_MS.longestWait) this.set(waitMs + CALL_MS.limit - CALL_MS.longestWait);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.timer);
    this.cancelled.removeEventListener("abort", this.cancel);
    this.revoked?.removeEventListener("abort", this.revoke);
  }

  private set(ms: number): void {
    clearTimeout(this.timer);
    const error = `the call was stopped at its limit of ${ms / 1000} s`;
    this.timer = setTimeout(() => this.end(error, "Look at the screen, then do the rest in smaller calls."), ms);
  }

  private readonly cancel = () => this.end("the call was cancelled", "Look at the screen before you go on.");

  /** With no grace, since the caller may no longer hear how far the work got. */
  private readonly revoke = () => {
    for (const controller of [this.abandon, this.stop]) controller.abort(this.revoked?.reason);
  };

  private end(error: string, fix: string): void {
    const reason = new Failure("backend", error, fix);
    this.stop.abort(reason);
    sleep(CALL_MS.grace).then(() => this.abandon.abort(reason));
  }
}

async function run(session: Session, name: string, raw: unknown, call: Call, deadline: Deadline) {
  session.scope.grant?.revoked.throwIfAborted();
  const tool = toolNamed(session.tools, name);
  const args = parseArguments(tool, raw, call.warnings);
  deadline.allowFor(tool.waitsMs?.(args) ?? 0);
  const named = typeof args.instance === "number" ? args.instance : undefined;
  call.choose("instance" in tool.input.shape ? await session.instances.allowedNumber(named) : undefined);
  return abortable(
    runStep({ tool, args, written: writtenArguments(tool, raw) }, { call, tools: session.tools }, true),
    deadline.abandon.signal,
  );
}

/** Every call of every front end goes through here, and its result leaves here in the one shape, whatever happens. */
export async function callTool(
  session: Session,
  name: string,
  raw: unknown,
  cancelled: AbortSignal,
  { strict, onWait }: Partial<Pick<Call, "strict" | "onWait">> = {},
): Promise<Outcome> {
  using deadline = new Deadline(cancelled, session.scope.grant?.revoked);
  const { signal } = deadline.stop;
  using call = new Call(session, signal);
  [call.strict, call.onWait] = [strict, onWait];
  const envelope = <Fields extends object, const Ok extends boolean>(ok: Ok, fields: Fields) => {
    const warnings = [...new Set(call.warnings)].slice(0, MAX_WARNINGS);
    return { ok, action: name.slice(0, 64), ...call.subject, ...fields, ...(warnings.length > 0 && { warnings }) };
  };
  const work = () => run(session, name, raw, call, deadline);
  const keepLine = (text: string) => void call.debugLines.push(stamped("front end", text));
  const begun = performance.now();
  const publish = (outcome: string) => {
    const tool = session.tools.some((one) => one.name === name) ? name : "unknown";
    callEnded.publish({ tool, outcome, ms: performance.now() - begun } satisfies CallEnded);
  };
  try {
    const { picture, ...fields } = await (session.settings.debug ? withDebugSink(keepLine, work) : work());
    publish("ok");
    return { body: envelope(true, fields), picture };
  } catch (cause) {
    const failure = Failure.from(cause);
    // A call that only waited for the input has done nothing, and says who holds that.
    const reported =
      signal.aborted && !failure.details.held_by ? Failure.from(signal.reason).with(failure.details) : failure;
    const { picture, ...fields }: FailureFields & Pick<Outcome, "picture"> = reported.fields();
    publish(reported.code);
    return { body: envelope(false, fields), picture };
  }
}
