import { messageOf } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { SETTLE } from "../../perception/settle.ts";
import type { RecordedStep } from "../../protocol/flows/memory.ts";
import type { Call } from "../../protocol/link.ts";
import type { LogEntry } from "../../protocol/steps.ts";
import type { FrontEndApi, Survey } from "../../protocol/survey.ts";
import type { Instance } from "../instance.ts";
import { awaitSettled, showScreen } from "../screen/observer.ts";

const isPoint = (value: unknown): value is Point =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isFinite);

/** Turns one connection's calls into steps of the action log, and of the instance's memory. */
export class Recorder {
  /** Where the input since the last step went. Undefined where there was none. */
  private points: Point[] | undefined;
  /** Set at the step's first action, with the last look before it. */
  private begun: { before: Survey | undefined } | undefined;

  constructor(
    private readonly instance: Instance,
    private readonly frontEnd: Call<FrontEndApi>,
  ) {}

  noteAction(): void {
    const before = this.instance.memory.noteAction();
    this.begun ??= { before };
  }

  /** Ends a step. Only one that has succeeded comes with something to remember. */
  remember(step: RecordedStep | undefined): void {
    if (step) this.instance.memory.add(step, this.begun?.before);
    this.begun = undefined;
  }

  noteInput(params: object, reply: object): void {
    const { point, from, to, center }: Record<string, unknown> = { ...params, ...reply };
    this.points = [point, from, to, center].filter(isPoint);
  }

  /** Resolves to warnings. */
  async record(entry: LogEntry, traceBytes: number | undefined, signal: AbortSignal): Promise<string[]> {
    const { points } = this;
    this.points = undefined;
    const warnings: string[] = [];
    const screen = await this.keepScreen(traceBytes, points !== undefined, signal).catch((cause) => {
      warnings.push(`The trace has no screen for this step: ${messageOf(cause)}.`);
      return undefined;
    });
    this.instance.actions.add({
      by: "agent",
      ...entry,
      ...this.instance.secrets.reply({ detail: entry.detail, error: entry.error }),
      points: points?.length ? points : undefined,
      screen,
    });
    return warnings;
  }

  private async keepScreen(limit: number | undefined, acted: boolean, signal: AbortSignal) {
    const { actions, control } = this.instance;
    if (!limit || control.holder() !== "agent") return undefined;
    if (acted) await awaitSettled(this.instance, SETTLE.beforeTrace, signal);
    const { version, png } = await showScreen(this.instance, this.frontEnd, signal);
    if (control.holder() !== "agent") return undefined;
    actions.keep(version, png, limit);
    return version;
  }
}
