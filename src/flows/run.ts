import { Call } from "../api/call.ts";
import type { Scope } from "../api/client.ts";
import { requireBrowser } from "../api/desktop/browser.ts";
import type { Picture } from "../api/screen/capture.ts";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { Masker } from "../base/secrets/masking.ts";
import type { Settings } from "../base/settings/settings.ts";
import { callTool } from "../pipeline/call-tool.ts";
import { Session } from "../pipeline/session.ts";
import type { Tool } from "../pipeline/tool.ts";
import type { Halt } from "../protocol/flows/memory.ts";
import { mendPath } from "./files.ts";
import { type ParsedFlow, parseFlow, writtenStep } from "./format.ts";
import { FILES_DIR } from "./from-memory.ts";
import { diffOf } from "./mend.ts";
import { checkFlow } from "./plan.ts";
import { Replay } from "./replay.ts";
import { fillArguments, type Values, withFileNames } from "./template.ts";

const MAX_ELEMENTS = 80;
const GO_ON =
  "Do this step with the usual tools on that instance, then call run_flow with that `instance` and resume=true, and `from_step` unless the next step is the one to go on from. Otherwise close the instance.";

export type RunStart = Halt & {
  /** Undefined for one of the run's own. */
  instance?: number;
  /** Closes an instance of the run's own even after a halt. */
  alwaysCloses?: boolean;
};

export type Done = {
  status: "done";
  steps: number;
  outputs: Values;
  elapsed_ms: number;
  files_dir: string;
  /** The mends that were made on the way, and the file that holds them until they are saved. */
  diff?: string;
  diff_path?: string;
};

/** One run of a flow, from its launch or from a halt to its end or the next halt. The constructor checks the flow. */
export class FlowRun {
  subject: Call["subject"] = { instance: null, display: null };
  readonly warnings: string[] = [];
  private readonly flow: ParsedFlow;
  private readonly session: Session;
  /** Hides the values of required parameters, which are passwords. */
  private readonly masker: Masker;
  private replay: Replay | undefined;

  constructor(
    settings: Settings,
    tools: Tool[],
    private readonly start: RunStart,
    { only, grant }: Scope = {},
  ) {
    const flow = parseFlow(start.text, start.path);
    const hidden = Object.entries(start.params).filter(
      ([name, value]) => flow.params[name] === undefined && value.length > 2,
    );
    this.flow = flow;
    this.masker = new Masker(hidden.map(([name, value]) => ({ name, value })));
    // A client of its own, so that its instance does not become its caller's default, and with its caller's limits.
    this.session = new Session({ ...settings, tools: undefined }, tools, { only, grant });
    try {
      checkFlow(flow, this.session.tools, start.params);
    } catch (cause) {
      throw this.masked(cause);
    }
  }

  progress(): { step: number; steps: number } {
    return { step: (this.replay?.at ?? this.start.at) + 1, steps: this.flow.steps.length };
  }

  /** A halt is a failure whose details have `status: "halted"`. */
  async run(signal: AbortSignal): Promise<Done> {
    const begun = performance.now();
    const { start, flow, session } = this;
    let keepsInstance = !start.ownsInstance;
    try {
      const instance = start.instance ?? (await this.launch(signal));
      const { files_dir } = await this.noteHalt(instance, undefined, signal);
      const replay = new Replay(
        flow,
        { ...withFileNames(start.params), [FILES_DIR]: files_dir },
        session,
        instance,
        signal,
      );
      this.replay = Object.assign(replay, { at: start.at, done: start.done });
      Object.assign(replay.outputs, start.outputs);
      await replay.run(start.ownsInstance).catch(async (cause) => {
        signal.throwIfAborted();
        keepsInstance ||= !start.alwaysCloses;
        throw await this.halt(replay, instance, Failure.from(cause), signal);
      });
      const [outputs, elapsed_ms] = [this.masker.data(replay.outputs), Math.round(performance.now() - begun)];
      return { status: "done", steps: flow.steps.length, outputs, elapsed_ms, files_dir, ...this.offerMend() };
    } catch (cause) {
      const isCancelled = signal.aborted && !Failure.from(cause).details.status;
      throw this.masked(
        isCancelled ? Failure.from(signal.reason).with({ status: "cancelled", ...this.progress() }) : cause,
      );
    } finally {
      this.warnings.push(...this.masker.data(this.replay?.warnings ?? []));
      await this.close(keepsInstance);
    }
  }

  private async launch(signal: AbortSignal): Promise<number> {
    const { flow, session, start } = this;
    // The staging folder's path is not known before the launch, but an app starts in that folder.
    const args = fillArguments("launch_app", flow.launch ?? {}, { ...withFileNames(start.params), [FILES_DIR]: "." });
    const { body } = await callTool(
      session,
      "launch_app",
      { ...args, command: args.command || requireBrowser(session.settings) },
      signal,
    );
    this.warnings.push(...(body.warnings ?? []));
    if (!body.ok)
      throw new Failure(body.code, `the flow's app did not start: ${body.error}`, body.fix, { status: "not started" });
    this.subject = { instance: body.instance, display: body.display };
    return body.instance ?? 0;
  }

  private async noteHalt(instance: number, halt: Halt | undefined, signal: AbortSignal) {
    using call = new Call(this.session, signal);
    call.choose(instance);
    await call.ask("noteHalt", { halt });
    this.subject = call.subject;
    return await call.hello();
  }

  private async halt(replay: Replay, instance: number, failure: Failure, signal: AbortSignal): Promise<Failure> {
    const { at, done, outputs } = replay;
    const { path, original, text, params, ownsInstance } = this.start;
    const halt = { path, original, text, params, ownsInstance, at, done, outputs };
    const isKept = await this.noteHalt(instance, halt, signal).catch(dropped("noting a halt"));
    const { elements, picture }: { elements?: unknown; picture?: Picture } = await replay.describeScreen();
    const [step, line] = [this.flow.steps[at], this.flow.lineOf("steps", at)];
    const error = `the flow halted ${done ? "after" : "at"} step ${at + 1}, on line ${line}: ${failure.message}`;
    return new Failure("refused", error, isKept ? GO_ON : failure.fix, {
      ...failure.details,
      status: "halted",
      step: at + 1,
      line,
      acted: done,
      expected: step && writtenStep(step),
      elements: Array.isArray(elements) ? elements.slice(0, MAX_ELEMENTS) : undefined,
      outputs,
      picture,
    });
  }

  private offerMend(): Pick<Done, "diff" | "diff_path"> {
    const { path, original, text } = this.start;
    if (text === original) return {};
    const diff = diffOf(path, original, text);
    // A mend beside the flow is one call away from what clients with more rights run.
    if (this.session.scope.grant) {
      this.warnings.push("The flow's file is unchanged, and this token cannot change it. Give `diff` to your person.");
      return { diff };
    }
    try {
      replaceFile(mendPath(path), diff, 0o644);
      this.warnings.push("The flow's file is unchanged. save_flow with mend=true writes `diff` into it.");
      return { diff, diff_path: mendPath(path) };
    } catch (cause) {
      this.warnings.push(`The mend could not be kept beside the flow: ${Failure.from(cause).message}.`);
      return { diff };
    }
  }

  private masked(cause: unknown): Failure {
    const isOwnWord = (field: string) => /^(code|status|format|cause)$/.test(field);
    return Failure.fromFields(this.masker.data(Failure.from(cause).fields(), isOwnWord));
  }

  private async close(keepsInstance: boolean): Promise<void> {
    const { instance } = this.subject;
    if (instance !== null && !keepsInstance) {
      const { body } = await callTool(this.session, "close_instance", { instance }, new AbortController().signal);
      this.warnings.push(...(body.ok ? (body.warnings ?? []) : [`Its instance was not closed: ${body.error}.`]));
    }
    await this.session.pixels.close();
  }
}
