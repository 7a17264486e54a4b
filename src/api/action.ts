import type { GuestParams, GuestReply, MethodWith } from "../protocol/methods.ts";
import type { BeginRequest, Begun } from "../protocol/supervisor.ts";
import type { Observed } from "../protocol/survey.ts";
import type { Call } from "./call.ts";
import { type Observation, type ObserveOptions, Observer } from "./screen/observation.ts";

/** One step that takes its turn at an instance's input, and reports what it set off. */
export class Action {
  private begun: Promise<Begun> | undefined;
  private observed: Observed | undefined;
  private readonly observer: Observer;
  private readonly earlierActions: number;

  private constructor(
    private readonly call: Call,
    options: ObserveOptions,
  ) {
    this.observer = new Observer(call, options);
    this.earlierActions = call.actions;
  }

  /** The result of `work`, with the events and the observation that follow it. */
  static async run<Reply extends object>(
    call: Call,
    options: ObserveOptions,
    work: (action: Action) => Promise<Reply>,
  ): Promise<Reply & Observation> {
    const action = new Action(call, options);
    const reply = await work(action);
    const observed = action.observed ?? (await action.observer.look(call.actions - action.earlierActions));
    return { ...reply, ...(await action.observer.report(observed, reply)) };
  }

  /** Waits for the turn. Only work that reads the instance before `perform`, or looks for an element, need call it. */
  begin(find?: BeginRequest["find"]): Promise<Begun> {
    this.begun ??= this.observer.begin({ turn: true, find });
    return this.begun;
  }

  /** Looks for an element, in the same exchange as the wait for the turn if that is still to come. */
  async find(find: NonNullable<BeginRequest["find"]>): Promise<NonNullable<Begun["found"]>> {
    const begun = this.begun ? this.begun.then(() => this.call.begin(() => ({ find }))) : this.begin(find);
    return (await begun).found ?? {};
  }

  /** Sends the step's one action. */
  async perform<Name extends MethodWith<"takesTurn">>(
    method: Name,
    params: GuestParams<Name>,
  ): Promise<GuestReply<Name>> {
    await this.begin();
    const { reply, observed } = await this.call.act(method, params, await this.observer.request(1));
    this.observed = observed;
    return reply;
  }
}
