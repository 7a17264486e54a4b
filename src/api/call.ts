import { within } from "../base/deadline.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { Connected } from "../instances/connect.ts";
import type { Call as Ask } from "../protocol/link.ts";
import type { Report } from "../protocol/steps.ts";
import type { SupervisorApi } from "../protocol/supervisor.ts";
import { runtimeNamed } from "../runtimes/registry.ts";
import type { LastSeen, Session } from "./session.ts";

const RECORD_MS = 2000;

/** One tool call: its instance, its deadline, and what it has to add to its result. */
export class Call implements Disposable {
  readonly settings: Settings;
  warnings: string[] = [];
  /** What the result's `instance` and `display` say. */
  subject: { instance: number | null; display: string | null } = { instance: null, display: null };
  number: number | undefined;
  private connection: Promise<Connected> | undefined;

  constructor(
    readonly session: Session,
    readonly signal: AbortSignal,
    /** When the signal aborts by itself, as `performance.now()` counts. */
    readonly deadline: number,
  ) {
    this.settings = session.settings;
  }

  /** Names the instance. Without a number it is the default one. */
  choose(number: number | undefined): void {
    this.number = number;
    this.subject.instance = number ?? null;
  }

  connect(): Promise<Connected> {
    this.connection ??= this.session.instances.connect(this.number, this.warnings, this.signal).then((connected) => {
      this.subject = { instance: connected.hello.instance, display: connected.hello.display };
      return connected;
    });
    return this.connection;
  }

  /** Calls the instance's supervisor. A result's warnings become this call's. */
  readonly ask: Ask<SupervisorApi> = async (method, params) => {
    const result = await (await this.connect()).call(method, params);
    this.warnings.push(...((result as { warnings?: string[] }).warnings ?? []));
    return result;
  };

  /** Warns of the hosts that a sandbox or container was kept from, whether or not the call succeeded. */
  async noteBlocked(): Promise<void> {
    const connected = await this.connection?.catch(() => undefined);
    if (runtimeNamed(connected?.hello.isolation)?.limitsNetwork) await this.ask("blockedNews", {}).catch(() => {});
  }

  /** Adds a step to the action log of the instance that this call has reached, if it has reached one. */
  async record(report: () => Report): Promise<void> {
    const { trace, trace_mb } = this.settings;
    const connected = await this.connection?.catch(() => undefined);
    if (!connected) return;
    const recorded = connected.link.call("record", { ...report(), traceBytes: trace ? trace_mb * 1e6 : undefined });
    const answer = await within(RECORD_MS, recorded).catch(() => undefined);
    this.warnings.push(...(answer?.warnings ?? []));
  }

  async told(): Promise<LastSeen> {
    return this.session.toldOf((await this.connect()).hello);
  }

  /** The value within its limits, with a warning if it was not. */
  clamp(name: string, value: number, least: number, most: number): number {
    const clamped = Math.min(most, Math.max(least, value));
    if (clamped !== value) this.warnings.push(`\`${name}\` was clamped from ${value} to ${clamped}.`);
    return clamped;
  }

  [Symbol.dispose](): void {
    this.connection?.then((connected) => connected[Symbol.dispose]()).catch(() => {});
  }
}
