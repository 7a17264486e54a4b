import { Failure } from "../../base/errors.ts";
import { SETTLE } from "../../perception/settle.ts";
import { unseen } from "../../perception/unknown.ts";
import type { BeginRequest, Begun } from "../../protocol/supervisor.ts";
import type { Observed, ObserveRequest } from "../../protocol/survey.ts";
import type { Call } from "../call.ts";
import { budgetBeside } from "../tokens.ts";
import { captureRequest, type Picture, toScreenshot } from "./capture.ts";
import { type FittedChanges, fitChanges } from "./changes.ts";
import { type Diff, fitDiff } from "./diff.ts";
import { describeEvents, type Events } from "./events.ts";
import { type Parse, toParse } from "./parse.ts";
import { planSurvey, toScreenElement, USUAL_READING, uncovered } from "./survey.ts";

const MAX_SETTLE_MS = 5000;

export const OBSERVE_MODES = ["none", "diff", "changes", "screenshot", "parse"] as const;
export type Observe = (typeof OBSERVE_MODES)[number];

export interface ObserveOptions {
  observe?: Observe;
  /** A fixed wait, in place of waiting for the screen to settle. */
  settle_ms?: number;
  /** Whether the step ends in typing, after which a page may wait a moment before it reacts. */
  typed?: boolean;
}

type Seen = Partial<Diff> & {
  changes?: FittedChanges;
  parse?: Parse;
  picture?: Picture;
  scale?: number;
  image_size?: number[];
};

export type Observation = Events &
  Seen & {
    observed?: Observe | false;
    observe_error?: string;
    settled?: boolean;
    settled_ms?: number;
    settle_clamped?: boolean;
  };

/** Tells a client what a step set off, and what the screen looks like after it. */
export class Observer {
  private readonly mode: Observe;
  /** Whether it reports what differs from the last look. */
  private readonly compares: boolean;
  private readonly sleepMs: number | undefined;
  /** Why the screen cannot be read as asked. */
  private unreadable: Failure | undefined;

  constructor(
    private readonly call: Call,
    private readonly options: ObserveOptions,
  ) {
    const { observe = "none", settle_ms } = options;
    this.mode = observe;
    this.compares = observe === "diff" || observe === "changes";
    this.sleepMs = settle_ms === undefined ? undefined : Math.round(Math.min(MAX_SETTLE_MS, Math.max(0, settle_ms)));
  }

  /** Begins the step, and notes what the client is taken to know before it. */
  async begin(plan: Pick<BeginRequest, "turn" | "find"> = {}): Promise<Begun> {
    const { call } = this;
    const begun = await call.begin(({ cursor, screen }) => {
      const baseline = this.compares && !screen ? planSurvey(call.settings, USUAL_READING) : undefined;
      return {
        ...plan,
        wantsCursor: cursor === undefined,
        baseline: baseline instanceof Failure ? undefined : baseline,
      };
    });
    const seen = call.client.lastSeenOf(begun.hello);
    seen.cursor ??= begun.cursor;
    if (begun.baseline) {
      call.warnings.push(...begun.baseline.warnings);
      seen.screen = { elements: uncovered(begun.baseline).map(toScreenElement), reading: USUAL_READING };
    }
    return begun;
  }

  /** What to ask of the supervisor. With a count of `actions`, it first waits for them to settle. */
  async request(actions?: number): Promise<ObserveRequest> {
    const { call, mode, sleepMs } = this;
    const { cursor, screen } = await call.lastSeen();
    const request: ObserveRequest = { sleepMs, events: { since: cursor } };
    if (mode === "none") return request;
    request.events = { since: cursor, actions };
    const reading = (this.compares && screen?.reading) || USUAL_READING;
    if (sleepMs === undefined && actions !== undefined)
      request.settle = SETTLE.afterActions(actions, {
        typed: !!this.options.typed,
        onlyElements: this.compares,
        lists: mode !== "screenshot" && reading.source !== "vision",
      });
    if (mode === "screenshot") return { ...request, capture: captureRequest() };
    const survey = planSurvey(call.settings, reading);
    if (!(survey instanceof Failure))
      return { ...request, survey: { ...survey, namesIcons: "listed" }, capture: mode === "parse" ? {} : undefined };
    this.unreadable = survey;
    return request;
  }

  /** Observes in an exchange of its own, for a step that sent no single action. */
  async look(actions?: number): Promise<Observed> {
    const request = await this.request(actions);
    return this.call.ask("observe", request).catch((cause) => ({ failure: Failure.from(cause).fields() }));
  }

  /** The step has happened by now, so a failure to observe is reported with it. `beside` is the rest of its result. */
  async report(observed: Observed, beside: object): Promise<Observation> {
    const { call, mode, sleepMs, options } = this;
    const seen = await call.lastSeen();
    seen.cursor = observed.events?.cursor ?? seen.cursor;
    const events = observed.events && describeEvents(observed.events, "url" in beside && beside.url);
    const waited = observed.slept
      ? { settled_ms: sleepMs, settle_clamped: sleepMs !== Math.round(options.settle_ms ?? 0) }
      : observed.settled !== undefined && { settled: observed.settled };
    try {
      if (observed.failure && (mode !== "none" || sleepMs !== undefined))
        throw call.signal.aborted ? call.signal.reason : Failure.fromFields(observed.failure);
      if (this.unreadable) throw this.unreadable;
      if (mode === "none") return { ...events, ...waited };
      const fields = await this.describe(observed, budgetBeside({ ...beside, picture: undefined }));
      return { ...events, observed: mode, ...waited, ...fields };
    } catch (cause) {
      const { message, fix } = Failure.from(cause);
      return { ...events, ...waited, observed: false, observe_error: `${message}. ${fix}` };
    }
  }

  private async describe(observed: Observed, budget: number): Promise<Seen> {
    const { call, mode } = this;
    const { survey } = observed;
    if (!survey) {
      const { picture, scale, image_size } = await toScreenshot(call, observed);
      return { picture, ...(scale !== 1 && { scale, image_size }) };
    }
    if (mode === "parse") {
      const { picture, ...parse } = await toParse(call, { ...observed, survey }, USUAL_READING, { budget });
      return { picture, parse };
    }
    const seen = await call.lastSeen();
    const { elements: before = [], reading = USUAL_READING } = seen.screen ?? {};
    const after = [...uncovered(survey).map(toScreenElement), ...unseen(survey, before)];
    const { fields, known, warnings } = (mode === "diff" ? fitDiff : fitChanges)(before, after, budget);
    seen.screen = { elements: known, reading };
    call.warnings.push(...survey.warnings, ...warnings);
    return fields;
  }
}
