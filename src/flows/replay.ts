import { Action } from "../api/action.ts";
import { Call } from "../api/call.ts";
import { withTargets } from "../api/desktop/targets.ts";
import type { Picture } from "../api/screen/capture.ts";
import { Failure, quote } from "../base/errors.ts";
import { bare, fold } from "../base/text.ts";
import { callTool } from "../pipeline/call-tool.ts";
import { labelParameter } from "../pipeline/recorder.ts";
import type { Session } from "../pipeline/session.ts";
import { toolNamed } from "../pipeline/step.ts";
import type { Args, Reply } from "../pipeline/tool.ts";
import { Checks } from "./checks.ts";
import type { FlowStep, ParsedFlow } from "./format.ts";
import { type Located, outputsOf, planCall } from "./plan.ts";
import { namesIn, patternOf, type Values } from "./template.ts";

const MAX_OUTPUT = 20_000;
/** These wait for their own effect, or have none that a next step could outrun. */
const NEED_NO_SETTLING = /^(wait_|read|clipboard|launch_app|open_file|manage_window)/;
/** These go to whatever has the focus, or lies at a point, so they cannot wait for it themselves. */
const HAVE_NO_TARGET = /^(type_text|press_keys|click|double_click)$/;

/** Runs a flow's steps on one instance. Each is an ordinary call, which is logged and has its own limit of time. */
export class Replay {
  /** The step under way, from 0. */
  at = 0;
  /** Whether its action has happened. */
  done = false;
  readonly outputs: Values = {};
  readonly warnings: string[] = [];

  constructor(
    private readonly flow: ParsedFlow,
    private readonly values: Values,
    private readonly session: Session,
    private readonly instance: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Throws at the first step that is in any doubt. `closes` says that the instance will be closed after the last. */
  async run(closes: boolean): Promise<void> {
    const { steps } = this.flow;
    for (let step = steps[this.at]; step; step = steps[this.at]) {
      const { window, expect } = step;
      const files = expect?.download && !this.done ? await this.check((checks) => checks.files()) : [];
      if (!this.done) {
        this.requireOutputs(step);
        if (window) await this.check((checks) => checks.window(window));
        await this.act(step);
        this.done = true;
      }
      const next = steps[this.at + 1];
      if (expect && !isImpliedBy(step, next))
        await this.check((checks) => checks.expect(expect, files), expect.timeout_ms);
      // The last step's requests must end before the instance does.
      if (next ? needsSettling(step, next) : closes || !NEED_NO_SETTLING.test(step.tool))
        await this.check((checks) => checks.settle(/^(fill|type_text)$/.test(step.tool) && !step.args.submit));
      if (!next) await this.check((checks) => checks.downloadsEnded());
      [this.at, this.done] = [this.at + 1, false];
    }
  }

  /** What is on the screen, for a halt. */
  async describeScreen(): Promise<{ elements?: unknown; picture?: Picture }> {
    const call = (tool: string, args: Args) =>
      callTool(this.session, tool, { ...args, instance: this.instance }, this.signal);
    const { body } = await call("parse_screen", { compact: true, image: false, within: "page" });
    const { picture } = await call("screenshot", {});
    return { elements: body.elements, picture };
  }

  private get known(): Values {
    return { ...this.values, ...this.outputs };
  }

  private earlierOutputs(): string[] {
    return this.flow.steps.slice(0, this.at).flatMap(outputsOf);
  }

  /** A run that began at a later step lacks what the steps before that would have read. */
  private requireOutputs(step: FlowStep): void {
    const earlier = this.earlierOutputs();
    const missing = namesIn(step).find((name) => earlier.includes(name) && !Object.hasOwn(this.known, name));
    if (missing)
      throw new Failure(
        "refused",
        `{{${missing}}} has no value, since the step that reads it was left out`,
        "Run it from that step.",
      );
  }

  private async act(step: FlowStep): Promise<void> {
    if (step.tool === "read") {
      // An earlier step's output must match. The step's own is read anew by a run that has gone back.
      const earlier = this.earlierOutputs();
      const values = Object.entries(this.known).filter(
        ([name]) => Object.hasOwn(this.values, name) || earlier.includes(name),
      );
      using call = this.call();
      const checks = new Checks(call, Object.fromEntries(values), this.flow.timeout_ms);
      Object.assign(this.outputs, await checks.read(String(step.args.text)));
      return;
    }
    const tool = toolNamed(this.session.tools, step.tool);
    const planned = planCall(tool, step, this.known, this.flow.timeout_ms);
    const args: Args = { ...planned.args, ...("instance" in tool.input.shape && { instance: this.instance }) };
    for (const [name, located] of Object.entries(planned.locate ?? {})) args[name] = await this.locate(located);
    const { body } = await callTool(this.session, tool.name, args, this.signal, { strict: planned.strict });
    if (!body.ok) {
      const { ok: _, action: __, instance: ___, display: ____, ...failure } = body;
      throw Failure.fromFields(failure);
    }
    this.warnings.push(...(body.warnings ?? []).map((warning) => `Step ${this.at + 1}: ${warning}`));
    const doubt = doubtIn(body);
    if (doubt) throw new Failure("refused", doubt, "Look at the screen.");
    if (step.as) this.outputs[step.as] = outputOf(body);
  }

  private async locate({ wanted: written, strict }: Located): Promise<number> {
    using call = this.call();
    call.strict = strict;
    const { text, within, nth, timeout_ms } = written;
    const wanted = {
      text: String(text),
      within: within?.toString(),
      nth: Number(nth) || undefined,
      timeout_ms: Number(timeout_ms),
    };
    const found = await Action.run(call, {}, (action) =>
      withTargets(call, action, [wanted], async ([{ id }]) => ({ id })),
    );
    return found.id;
  }

  private call(): Call {
    const call = new Call(this.session, this.signal);
    call.choose(this.instance);
    return call;
  }

  private async check<Result>(
    work: (checks: Checks) => Promise<Result>,
    timeoutMs = this.flow.timeout_ms,
  ): Promise<Result> {
    using call = this.call();
    return await work(new Checks(call, this.known, timeoutMs));
  }
}

/** Whether the next step's own wait for its target is the check. */
export function isImpliedBy({ expect }: FlowStep, next: FlowStep | undefined): boolean {
  const label = next?.args[labelParameter(next.tool) ?? ""];
  const texts = expect?.gone || expect?.download || expect?.timeout_ms ? [] : (expect?.text ?? []);
  if (typeof label !== "string") return false;
  const fits = (text: string) => namesIn([text, label]).length === 0 && patternOf(text, {}).match(label);
  return texts.some((text) => bare(fold(text)) === bare(fold(label)) || (text.includes("*") && fits(text)));
}

/** With no check to wait for, a replay would otherwise act on the screen as it was before the step. */
function needsSettling({ tool, args, expect }: FlowStep, next: FlowStep): boolean {
  // What a check waits for can show before it is ready, as a field does that has yet to select its text.
  if (expect || tool === "wait_for_text") return HAVE_NO_TARGET.test(next.tool);
  if (NEED_NO_SETTLING.test(tool) || next.tool === "wait_for_text" || args.action === "navigate") return false;
  return tool === "fill"
    ? Boolean(args.submit || args.commit)
    : tool !== "type_text" || String(args.text).includes("\n");
}

/** Why a call that succeeded is not enough to go on from. */
function doubtIn({
  verified,
  submitted,
  timed_out,
  match,
  value,
  status,
  exit_code,
  action,
}: Reply): string | undefined {
  if (action === "select_text" && (verified === false || match)) return "the selection is not just those words";
  if (verified === false) return `the field holds ${value === undefined ? "something else" : quote(value)}`;
  if (submitted === false) return "the form was not submitted";
  if (timed_out && action !== "wait_for_stable") return "what it waits for did not happen in time";
  if (match === "partial") return `the field now holds ${quote(value)}, of which the value is only a part`;
  if (action === "browser" && Number(status) >= 400) return `the page's status is ${status}`;
  return exit_code ? `the command exited with ${exit_code}` : undefined;
}

function outputOf(reply: Reply): string {
  const value = ["result", "rows", "text", "stdout", "value"]
    .map((name) => reply[name])
    .find((one) => one !== undefined);
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (text === undefined) throw new Failure("usage", "its result has no text for `as`", "Remove `as`.");
  if (reply.unknown) throw new Failure("refused", "a part of it could not be read", "Look at the screen.");
  if (reply.truncated || text.length > MAX_OUTPUT)
    throw new Failure("refused", `what it read is longer than ${MAX_OUTPUT} characters`, "Have it read less.");
  return text;
}
