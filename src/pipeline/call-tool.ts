import { Call } from "../api/call.ts";
import { beginWatching, observation, reportHappenings } from "../api/observe.ts";
import { requireOnScreen } from "../api/region.ts";
import type { Session } from "../api/session.ts";
import { abortable, sleep } from "../base/deadline.ts";
import { Failure, quote } from "../base/errors.ts";
import { nearMiss } from "../base/near-miss.ts";
import { parseArguments } from "./arguments.ts";
import { reportOf } from "./step.ts";
import type { Args, Observe, Picture, Reply, Tool } from "./tool.ts";

/** With the grace below, under the minute after which clients give up. */
const LIMIT_MS = 52_000;
/** The longest that a tool waits unless its caller asks for more. */
const USUAL_WAIT_MS = 50_000;
/** For cancelled work to say how far it got. */
const GRACE_MS = 2500;

export interface Outcome {
  body: { ok: boolean } & Record<string, unknown>;
  picture?: Picture;
}

export function toolNamed({ tools }: Session, name: string): Tool {
  const tool = tools.find((one) => one.name === name);
  if (tool) return tool;
  const names = tools.map((one) => one.name);
  const meant = nearMiss(name, names);
  throw new Failure(
    "usage",
    `there is no tool ${quote(name)}`,
    meant ? `Did you mean ${meant}?` : `Use one of: ${names.join(", ")}.`,
  );
}

export async function checkPoints(tool: Tool, args: Args, call: Call): Promise<void> {
  const points = tool.points?.(args) ?? [];
  if (points.length) requireOnScreen(points, await call.ask("size", {}));
}

/** Runs a tool whose arguments have been parsed, alone or as a step of a batch, and logs it. */
export async function perform(tool: Tool, args: Args, call: Call): Promise<Reply> {
  const begun = performance.now();
  const outcome = await carryOut(tool, args, call).then(
    (reply) => ({ reply }),
    (cause: unknown) => ({ cause }),
  );
  if (!tool.unlogged) await call.record(() => reportOf(tool, args, performance.now() - begun, outcome));
  if ("cause" in outcome) throw outcome.cause;
  return outcome.reply;
}

async function carryOut(tool: Tool, args: Args, call: Call): Promise<Reply> {
  await tool.prepare?.(args, call);
  await Promise.all([tool.kind === "act" && call.ask("hold", {}), checkPoints(tool, args, call)]);
  if (tool.kind !== "act") return tool.run(args, call);
  const { observe, settle_ms } = args as { observe: Observe; settle_ms?: number };
  const since = await beginWatching(call, observe);
  const reply = await tool.run(args, call);
  const observed = await observation(call, observe, {
    settleMs: settle_ms,
    since,
    typed: tool.types?.(args),
    beside: reply,
  });
  return { ...reply, ...(await reportHappenings(call, reply.url)), ...observed };
}

const late = (ms: number) =>
  new Failure(
    "backend",
    `the call was stopped at its limit of ${ms / 1000} s`,
    "Look at the screen, then do the rest in smaller calls.",
  );

/** Every call goes through here, and comes back in the one shape, whatever happens. */
export async function callTool(session: Session, name: string, raw: unknown, cancelled: AbortSignal): Promise<Outcome> {
  const stop = new AbortController();
  const abandon = new AbortController();
  const end = (reason: Failure) => {
    stop.abort(reason);
    sleep(GRACE_MS).then(() => abandon.abort(reason));
  };
  const limitTo = (ms: number) => setTimeout(() => end(late(ms)), ms);
  let timer = limitTo(LIMIT_MS);
  const cancel = () => end(new Failure("backend", "the call was cancelled", "Look at the screen before you go on."));
  if (cancelled.aborted) cancel();
  cancelled.addEventListener("abort", cancel);

  using call = new Call(session, stop.signal, performance.now() + LIMIT_MS);
  const envelope = (ok: boolean, fields: object) => {
    const warnings = [...new Set(call.warnings)].slice(0, 20);
    return { ok, action: name.slice(0, 64), ...call.subject, ...fields, ...(warnings.length && { warnings }) };
  };
  try {
    const tool = toolNamed(session, name);
    const args = parseArguments(tool, raw, call.warnings);
    const asked = tool.waitsMs?.(args) ?? 0;
    if (asked > USUAL_WAIT_MS) {
      clearTimeout(timer);
      timer = limitTo(asked + LIMIT_MS - USUAL_WAIT_MS);
    }
    call.choose(
      "instance" in tool.input.shape ? await session.instances.admit(args.instance as number | undefined) : undefined,
    );
    const { picture, ...fields } = await abortable(
      perform(tool, args, call).finally(() => call.noteBlocked()),
      abandon.signal,
    );
    return { body: envelope(true, fields), picture };
  } catch (cause) {
    const failure = Failure.from(cause);
    return {
      body: envelope(false, (stop.signal.aborted ? stop.signal.reason.with(failure.details) : failure).fields()),
    };
  } finally {
    clearTimeout(timer);
    cancelled.removeEventListener("abort", cancel);
  }
}
