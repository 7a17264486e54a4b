import { messageOf } from "../../base/errors.ts";
import type { Point } from "../../base/geometry.ts";
import { SETTLE } from "../../perception/settle.ts";
import type { LogEntry } from "../../protocol/steps.ts";
import type { Instance } from "../instance.ts";
import { awaitSettled } from "../screen/observer.ts";

const isPoint = (value: unknown): value is Point =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isFinite);

/** Turns one connection's calls into steps of the action log. */
export class Recorder {
  /** Where the input since the last step went. Undefined where there was none. */
  private points: Point[] | undefined;

  constructor(private readonly instance: Instance) {}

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
    this.instance.actions.add({ by: "agent", ...entry, points: points?.length ? points : undefined, screen });
    return warnings;
  }

  private async keepScreen(limit: number | undefined, acted: boolean, signal: AbortSignal) {
    const { framebuffer, png, actions, control } = this.instance;
    if (!limit || control.holder() !== "agent") return undefined;
    await (acted ? awaitSettled(this.instance, SETTLE.beforeTrace, signal) : framebuffer.refresh());
    if (control.holder() !== "agent") return undefined;
    actions.keep(framebuffer.version, () => png.encode(framebuffer.frame, framebuffer.rowVersions), limit);
    return framebuffer.version;
  }
}
