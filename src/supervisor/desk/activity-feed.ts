import { abortable } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { contains } from "../../base/geometry.ts";
import { labelFields } from "../../perception/labels.ts";
import type { Activity, ActivityApi, AgentInput, Job } from "../../protocol/desk/activity.ts";
import type { FoundElement } from "../../protocol/elements.ts";
import type { Call, Params } from "../../protocol/link.ts";
import type { GuestApi } from "../../protocol/methods.ts";
import type { Gateway } from "../../runtimes/network/gateway.ts";
import type { Control } from "../control.ts";
import type { ElementIds } from "../screen/element-ids.ts";
import type { UsedSecrets } from "../secrets/used-secrets.ts";
import { begunJob, endedJob, type JobCall, type JobReply } from "./jobs.ts";
import { type Done, shownInput, shownText } from "./shown-input.ts";

const KEPT_INPUTS = 20;
const KEPT_JOBS = 12;
/** A desk that has not asked again within this time has been closed or hidden. */
const LINGER_MS = 10_000;

interface Followed {
  call: Call<GuestApi>;
  control: Control;
  ids: ElementIds;
  network: Gateway;
  secrets: UsedSecrets;
}

/** What the desks of the live view are told. Input is noted only while there is one, and none of this is stored. */
export class ActivityFeed {
  private readonly inputs: { cursor: number; input: AgentInput }[] = [];
  private readonly jobs: Job[] = [];
  private cursor = 0;
  private news = Promise.withResolvers<void>();
  private waiting = 0;
  private answeredAt = Number.NEGATIVE_INFINITY;
  private actions = 0;
  /** Keeps the inputs in order while a typed text is looked for. */
  private noted: Promise<void> = Promise.resolve();

  constructor(private readonly instance: Followed) {}

  async next({ since, watchOnly }: Params<ActivityApi, "deskActivity">, signal: AbortSignal): Promise<Activity> {
    this.waiting++;
    try {
      if (since === this.cursor) await abortable(this.news.promise, signal);
    } finally {
      this.waiting--;
      this.answeredAt = performance.now();
    }
    const { cursor } = this;
    const inputs = this.inputs.filter((one) => one.cursor > (since ?? cursor)).map(({ input }) => input);
    // Masked again, for the secrets that have been used since.
    const jobs = this.jobs.map((job) => ({
      ...job,
      subject: this.mask(job.subject),
      lines: watchOnly ? [] : job.lines.map(({ kind, text }) => ({ kind, text: this.mask(text) })),
    }));
    const isMasked = (input: AgentInput) => input.kind === "text" && this.mask(input.text) !== input.text;
    return {
      cursor,
      inputs: inputs.map((input) => (isMasked(input) ? { kind: "typing" } : input)),
      jobs,
      cable: this.instance.network.cable(),
    };
  }

  /** Wakes the desks. */
  changed(): void {
    this.cursor++;
    this.news.resolve();
    this.news = Promise.withResolvers();
  }

  actionBegins(): void {
    this.actions++;
  }

  /** Input is told only once it is over, so that its timing says nothing. The agent waits for none of this. */
  actionDone(done: Done): void {
    if (this.waiting === 0 && performance.now() - this.answeredAt > LINGER_MS) return;
    const inputs =
      done.method === "type"
        ? this.typed(done.params.text)
        : shownInput(done, done.method === "fill" ? this.instance.ids.byKey(done.params.key) : undefined);
    this.noted = this.noted.then(async () => {
      for (const input of await inputs) {
        this.changed();
        if (this.inputs.push({ cursor: this.cursor, input }) > KEPT_INPUTS) this.inputs.shift();
      }
    });
  }

  /** Shows a command or a change to a file while `work` does it. */
  async during<Reply extends JobReply>(call: JobCall, work: Promise<Reply>): Promise<Reply> {
    const job: Job = { id: this.cursor, state: "running", outcome: "", ...begunJob(call, this.mask) };
    if (this.jobs.push(job) > KEPT_JOBS) this.jobs.shift();
    this.changed();
    try {
      const reply = await work;
      Object.assign(job, endedJob(reply, this.mask));
      return reply;
    } catch (cause) {
      Object.assign(job, { state: "failed", outcome: Failure.from(cause).code, lines: [] });
      throw cause;
    } finally {
      this.changed();
    }
  }

  private readonly mask = (text: string): string => this.instance.secrets.masker.text(text);

  private async typed(text: string): Promise<AgentInput[]> {
    const { actions } = this;
    const field = await this.focusedField().catch(dropped("looking for typed text, for the desk"));
    // Other input may have moved the focus meanwhile.
    const isSame = actions === this.actions && this.instance.control.holder() === "agent";
    return [shownText(text, isSame ? field : undefined)];
  }

  /** The field that keys go to. A page has a focused one even while its window is not the active one. */
  private async focusedField(): Promise<FoundElement | undefined> {
    const { call, secrets } = this.instance;
    const [scan, { active, windows }] = await Promise.all([
      call("scan", { trees: true, query: "" }),
      call("windows", {}),
    ]);
    const { x = 0, y = 0, width = 0, height = 0 } = windows.find(({ id }) => id === active) ?? {};
    const [field, another] = labelFields(secrets.inFields(scan.elements)).filter(
      ({ type, states, center }) =>
        type === "input" && states?.includes("focused") && contains([x, y, width, height], center),
    );
    return another || field?.blocked ? undefined : field;
  }
}
