import { messageOf } from "../base/errors.ts";
import type { Point } from "../base/geometry.ts";
import type { Params } from "../protocol/link.ts";
import type { ViewingApi } from "../protocol/viewing.ts";
import type { Instance } from "./instance.ts";
import { awaitStillness } from "./settle.ts";

/** An app draws the effect of an input a few frames after it has handled it. */
const SETTLE = { quietMs: 80, timeoutMs: 600, threshold: 0 };

const isPoint = (value: unknown): value is Point =>
  Array.isArray(value) && value.length === 2 && value.every(Number.isFinite);

/** Turns one connection's calls into steps of the action log. */
export class Recorder {
  /** Where the input since the last step went. Undefined where there was none. */
  private points: Point[] | undefined;

  constructor(private readonly instance: Instance) {}

  noteInput({ point, from, to }: Record<string, unknown>, result: object): void {
    this.points = [point, from, to, "center" in result && result.center].filter(isPoint);
  }

  async record({ traceBytes, ...report }: Params<ViewingApi, "record">, signal: AbortSignal) {
    const { points } = this;
    this.points = undefined;
    const warnings: string[] = [];
    const screen = await this.keepScreen(traceBytes, points !== undefined, signal).catch((cause) => {
      warnings.push(`The trace has no screen for this step: ${messageOf(cause)}.`);
      return undefined;
    });
    this.instance.actions.add({ by: "agent", ...report, points: points?.length ? points : undefined, screen });
    return { warnings };
  }

  private async keepScreen(limit: number | undefined, acted: boolean, signal: AbortSignal) {
    const { framebuffer, png, actions, control } = this.instance;
    if (!limit || control.holder() !== "agent") return undefined;
    await (acted ? awaitStillness(framebuffer, SETTLE, async () => false, signal) : framebuffer.refresh());
    if (control.holder() !== "agent") return undefined;
    actions.keep(framebuffer.version, () => png.encode(framebuffer.frame, framebuffer.rowVersions), limit);
    return framebuffer.version;
  }
}
