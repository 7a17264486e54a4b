import { existsSync, rmSync } from "node:fs";
import { Recording } from "../api/recording.ts";
import { Shown } from "../api/screen/shown.ts";
import { fitItems, pageOfText } from "../api/tokens.ts";
import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import type { Context, Tool } from "../pipeline/tool.ts";
import type { Memory } from "../protocol/flows/memory.ts";
import { flowName, flowNames, flowPath, flowsFolder, mendPath, readFlowText } from "./files.ts";
import { parseFlow, writeFlow } from "./format.ts";
import { FILES_DIR, flowFrom } from "./from-memory.ts";
import { mended, withMend } from "./mend.ts";
import { valuesFor } from "./plan.ts";
import { type Done, FlowRun, type RunStart } from "./run.ts";
import { Runs } from "./runs.ts";
import { NAME, type Values } from "./template.ts";

export interface SaveRequest {
  name: string;
  params: Values;
  first?: number;
  last?: number;
  overwrite: boolean;
  mend: boolean;
}

export interface RunRequest {
  name: string;
  params: Values;
  resume: boolean;
  from_step?: number;
  run: string;
  cancel: boolean;
  wait_ms: number;
}

type Running = { status: "running"; run: string; step: number; steps: number };

/** Saving, running and listing flows, for one call. `tools` are those that a flow's steps may use. */
export class Flows {
  private readonly call: Context["call"];

  constructor(
    { call }: Context,
    private readonly tools: Tool[],
  ) {
    this.call = call;
  }

  async save({ name, params, first, last, overwrite, mend }: SaveRequest) {
    const { call } = this;
    const path = this.pathOf(name);
    if (mend) return this.write(path, withMend(path, readFlowText(call.settings, path)));
    if (existsSync(path) && !overwrite)
      throw new Failure("refused", `the flow ${path} exists`, "Pass overwrite=true, or another name.");
    requireDistinct(params);
    const memory = await this.recall();
    const { flow, warnings } = flowFrom(memory, rangeIn(memory, first, last), params);
    const unused = Object.keys(params).find((one) => !Object.hasOwn(flow.params, one));
    if (unused)
      throw new Failure(
        "usage",
        `no step holds the value of the parameter ${unused}`,
        "Give each value as it was typed or shown.",
      );
    call.warnings.push(...warnings);
    return { ...this.write(path, writeFlow(flow)), remembered: memory.forgotten + memory.steps.length };
  }

  list({ name }: { name: string }) {
    const { settings } = this.call;
    if (name) return this.describe(this.pathOf(name), readFlowText(settings, this.pathOf(name)));
    const all = this.names().map((one) => {
      try {
        const path = flowPath(settings, one);
        const { description, params, steps } = parseFlow(readFlowText(settings, path), path);
        return {
          name: one,
          description,
          ...describeParams(params),
          steps: steps.length,
          mend: existsSync(mendPath(path)) || undefined,
        };
      } catch (cause) {
        return { name: one, error: Failure.from(cause).message };
      }
    });
    const flows = fitItems(all);
    return { dir: flowsFolder(settings), count: all.length, truncated: flows.length < all.length, flows };
  }

  /** Waits `wait_ms` for a run: a new one, or one that an earlier call began. */
  async run(request: RunRequest): Promise<Done | Running> {
    const { call } = this;
    const runs = call.client.part(Runs);
    const { id, run, ended, cancel } = request.run
      ? runs.get(request.run)
      : runs.start(new FlowRun(call.settings, this.tools, await this.startFor(request), call.client.scope));
    // Whoever cancels a call means its run too.
    call.signal.addEventListener("abort", cancel);
    if (request.cancel || call.signal.aborted) cancel();
    const [outcome] = (await within(request.wait_ms, ended)) ?? [];
    call.signal.removeEventListener("abort", cancel);
    call.subject = run.subject;
    if (!outcome) return { status: "running", run: id, ...run.progress() };
    call.warnings.push(...run.warnings);
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  private async startFor({ name, params, resume, from_step }: RunRequest): Promise<RunStart> {
    const { call } = this;
    const path = this.pathOf(name);
    const original = readFlowText(call.settings, path);
    const flow = parseFlow(original, path);
    const at = from_step && from_step - 1;
    if (resume) return this.afterHalt(path, original, params, at);
    requireStep(at, flow.steps.length - 1);
    const place = { path, original, text: original, at: at ?? 0, done: false, outputs: {} };
    return {
      ...place,
      params: valuesFor(flow, params),
      instance: call.number,
      ownsInstance: call.number === undefined,
    };
  }

  private async afterHalt(path: string, original: string, params: Values, at: number | undefined): Promise<RunStart> {
    const memory = await this.recall();
    const { instance } = await this.call.hello();
    const { halt } = memory;
    if (halt?.path !== path)
      throw new Failure(
        "not-found",
        `this flow has not halted on instance ${instance}`,
        "Pass the `instance` that the halt named.",
      );
    if (Object.entries(params).some(([name, value]) => halt.params[name] !== value))
      throw new Failure("usage", "`params` are not those of the run that halted", "Leave them out.");
    requireStep(at, parseFlow(halt.original === original ? halt.text : original, path).steps.length);
    if (halt.original === original) return { ...halt, ...mended(memory, halt, at), instance };
    // The file has been edited since, and that is the mend.
    const [before, now] = [parseFlow(halt.text, path), parseFlow(original, path)];
    const isSame = (at: number) => before.steps[at]?.tool === now.steps[at]?.tool;
    if (
      halt.text !== halt.original ||
      !Array.from({ length: halt.at + Number(halt.done) }, (_, at) => at).every(isSame)
    )
      throw new Failure(
        "refused",
        "the steps that have been done were changed in the file",
        "Run it on this `instance` with `from_step`, and without `resume`.",
      );
    const kept = Object.entries(halt.params).filter(([name]) => Object.hasOwn(now.params, name));
    const place = at === undefined ? {} : { at, done: false };
    return { ...halt, ...place, original, text: original, params: valuesFor(now, Object.fromEntries(kept)), instance };
  }

  /** Looks once more first, for what the last step has changed. */
  private async recall(): Promise<Memory> {
    const { call } = this;
    await call.hello();
    await new Shown(call)
      .settle(false)
      .then(() => new Recording(call).look())
      .then(({ warnings }) => call.warnings.push(...warnings))
      .catch(dropped("looking at what the last step changed"));
    return call.ask("recall", {});
  }

  private write(path: string, text: string) {
    const described = this.describe(path, text);
    replaceFile(path, text, 0o644);
    rmSync(mendPath(path), { force: true });
    return described;
  }

  private describe(path: string, text: string) {
    const { params, steps } = parseFlow(text, path);
    const { text: flow, truncated } = pageOfText(text, 0);
    return { path, ...describeParams(params), steps: steps.length, flow, truncated };
  }

  private names(): string[] {
    const { settings, client } = this.call;
    return flowNames(settings).filter((name) => client.instances.allows("flows", name));
  }

  private pathOf(name: string): string {
    const { shell, grant } = this.call.client.scope;
    const path = flowPath(this.call.settings, name, shell);
    // Before the file is looked for, since the error of a missing one suggests the names of others.
    if (!grant || this.names().includes(flowName(path))) return path;
    const fix = "See list_flows. Only your person can grant one, with `glovebox token N --flows NAME`.";
    throw new Failure("not-found", `this token has no flow ${quote(name)}`, fix);
  }
}

function requireStep(at: number | undefined, last: number): void {
  if (at !== undefined && at > last)
    throw new Failure("usage", `\`from_step\` is ${at + 1}, which is past the flow's end`, `Give 1 to ${last + 1}.`);
}

function describeParams(all: Record<string, string | undefined>) {
  const required = Object.keys(all).filter((name) => all[name] === undefined);
  return { params: Object.fromEntries(Object.entries(all).map(([name, value]) => [name, value ?? null])), required };
}

function requireDistinct(params: Values): void {
  for (const [name, value] of Object.entries(params)) {
    const twin = Object.keys(params).find((other) => other !== name && params[other] === value);
    const why =
      !NAME.test(name) || name === FILES_DIR
        ? "is no usable name"
        : !value
          ? "is empty"
          : twin && `has the value of ${twin}`;
    if (why)
      throw new Failure(
        "usage",
        `the parameter ${quote(name)} ${why}`,
        "Give each a name of letters, digits and _, and a value of its own.",
      );
  }
}

/** A negative number counts from the end. */
function rangeIn({ steps, forgotten }: Memory, first = 1, last = -1) {
  const count = forgotten + steps.length;
  if (count === 0) throw new Failure("not-found", "this instance remembers no step", "Do the job first.");
  const [from = 0, to = 0] = [first, last].map((place) => (place < 0 ? count + 1 + place : place));
  if (from > forgotten && from <= to && to <= count) return { first: from, last: to };
  const fix = "Give `first` and `last` among those. A negative one counts from the end.";
  throw new Failure("usage", `this instance remembers steps ${forgotten + 1} to ${count}`, fix);
}
