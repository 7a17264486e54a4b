import { within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import type { Point } from "../base/geometry.ts";
import { PERSON_MS } from "../base/timeouts.ts";
import type { Call } from "../protocol/link.ts";
import type { GuestApi } from "../protocol/methods.ts";
import type { Answer, Gesture, Holder } from "../protocol/viewing.ts";
import type { InputQueue } from "./input-queue.ts";
import type { ActionLog } from "./logs/action-log.ts";
import type { PersonRequests } from "./person/requests.ts";

const MAX_QUEUED = 500;
const WAIT = "Wait until they give it back: try again after wait_ms, then look at the screen before you go on.";

interface Controlled {
  hello: { instance: number };
  queue: InputQueue;
  actions: ActionLog;
  requests: PersonRequests;
  call: Call<GuestApi>;
}

interface Takeover {
  by: object;
  /** The request that the page showed at the start. It shows no later one meanwhile, so giving back answers no other. */
  request: string | undefined;
  /** The person's input so far, in order. */
  input: Promise<unknown>;
  queued: number;
  /** Once a gesture is lost, the later ones would land in the wrong place, as a password does without its Tab. */
  batch: { lost?: unknown };
  /** The buttons that may be down, and where the pointer was last sent. */
  held: Set<number>;
  point: Point;
  over: PromiseWithResolvers<void>;
  leaving?: boolean;
  dropInput: AbortController;
}

/** Whether the agents or a person have an instance. */
export class Control {
  readonly listeners = new Set<() => void>();
  /** One for each connection that has made an agent's call. A takeover aborts them, and they stay aborted. */
  readonly calls = new Set<AbortController>();
  /** Counts the times that control has changed hands. */
  handovers = 0;
  private takeover: Takeover | undefined;

  constructor(private readonly instance: Controlled) {}

  holder(asker?: object): Holder {
    return !this.takeover ? "agent" : this.takeover.by === asker ? "you" : "person";
  }

  /** Refuses an agent's call while a person has control. */
  requireAgent(fix = WAIT): void {
    if (this.takeover) throw new Failure("refused", `a person has control of ${this.name}`, fix);
  }

  async take(by: object, request?: string): Promise<void> {
    if (this.takeover?.by === by && !this.takeover.leaving) {
      return this.resume(this.takeover);
    }
    if (this.takeover) throw new Failure("refused", `another page has control of ${this.name}`, "Give it back there.");
    const { queue, actions, call } = this.instance;
    const over = Promise.withResolvers<void>();
    const input = queue
      .turn(over.promise)
      .then(() => Promise.all([call("setControl", { person: true }), call("releaseInput", {})]));
    this.takeover = {
      by,
      request,
      over,
      queued: 0,
      batch: {},
      held: new Set(),
      point: [0, 0],
      input: input.catch(dropped("releasing the agent's keys")),
      dropInput: new AbortController(),
    };
    const stopped = new Failure("refused", `a person took control of ${this.name}, which stopped this call`, WAIT);
    for (const one of this.calls) one.abort(stopped);
    actions.note("person", "take_control");
    this.changed();
    await this.takeover.input;
  }

  async perform(by: object, gesture: Gesture): Promise<void> {
    const { takeover } = this;
    if (takeover?.by !== by || takeover.leaving)
      throw new Failure("refused", "this page does not have control", "Take control first.");
    const { batch } = takeover;
    const tooMany = takeover.queued++ >= MAX_QUEUED;
    const send = async () => {
      if (batch.lost) throw batch.lost;
      if (tooMany) throw new Failure("refused", "the instance is not keeping up", "Wait a moment.");
      await this.send(takeover, gesture);
    };
    let isFirstLost = false;
    const done = takeover.input.then(send).catch((cause) => {
      isFirstLost = !batch.lost;
      batch.lost ??= takeover.dropInput.signal.reason ?? cause;
      throw batch.lost;
    });
    takeover.input = Promise.allSettled([done]).then(async () => {
      takeover.queued--;
      if (isFirstLost) await this.releaseButtons(takeover).catch(dropped("releasing a button after lost input"));
    });
    await done;
  }

  async giveBack(by: object, answer: Answer): Promise<void> {
    const { takeover } = this;
    if (takeover?.by !== by || takeover.leaving) return;
    takeover.leaving = true;
    await within(PERSON_MS.drain, takeover.input);
    takeover.dropInput.abort(
      new Failure("refused", "control was given back while the instance was still busy", "Look at the screen."),
    );
    await takeover.input
      .then(() => this.instance.call("releaseInput", {}))
      .catch(dropped("releasing the person's keys"));
    await this.instance.call("setControl", { person: false }).catch(dropped("handing the pages back"));
    this.takeover = undefined;
    takeover.over.resolve();
    this.instance.actions.note("person", "give_back");
    this.instance.requests.answer(takeover.request, answer);
    this.changed();
  }

  /** Lets input go on after some was lost. The page has forgotten which buttons it pressed, and will release none. */
  private resume(takeover: Takeover): void {
    const batch: Takeover["batch"] = {};
    takeover.batch = batch;
    takeover.input = takeover.input
      .then(() => this.releaseButtons(takeover))
      .catch((cause) => {
        batch.lost = cause;
      });
  }

  private async releaseButtons(takeover: Takeover): Promise<void> {
    for (const button of takeover.held)
      await this.send(takeover, { kind: "button", point: takeover.point, button, down: false, modifiers: [] });
  }

  private async send(takeover: Takeover, gesture: Gesture): Promise<void> {
    if ("point" in gesture) takeover.point = gesture.point;
    // A press that fails may still have arrived.
    if (gesture.kind === "button" && gesture.down) takeover.held.add(gesture.button);
    await this.instance.call("gesture", gesture, takeover.dropInput.signal);
    if (gesture.kind === "button" && !gesture.down) takeover.held.delete(gesture.button);
  }

  private get name(): string {
    return `instance ${this.instance.hello.instance}`;
  }

  private changed(): void {
    this.handovers++;
    for (const listener of this.listeners) listener();
  }
}
