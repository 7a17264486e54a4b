import { Failure } from "../../base/errors.ts";
import { Action } from "../action.ts";
import type { Call } from "../call.ts";
import { ACTIONS, type Given, type Reply } from "./actions.ts";

export type ActionName = keyof typeof ACTIONS;
export type ComputerRequest = Given & { action: ActionName; instance?: number };

/** Refuses what the action could not carry out, and does nothing. */
export function checkComputerRequest(request: ComputerRequest): void {
  const { action, coordinate } = request;
  const missing = ACTIONS[action].needs.filter((name) => request[name] === undefined).map((name) => `\`${name}\``);
  if (missing.length) throw new Failure("usage", `${action} needs ${missing.join(" and ")}`, "Add it.");
  // Ignoring it would send the text to whatever else has the focus.
  if (coordinate && ["type", "key", "hold_key"].includes(action))
    throw new Failure("usage", `${action} takes no \`coordinate\``, "Click there first, with left_click.");
  const work = ACTIONS[action].plan(request);
  if ("act" in work && (request.repeat ?? 1) > 1 && !ACTIONS[action].takes.includes("repeat"))
    throw new Failure("usage", `${action} takes no \`repeat\``, "Call it once for each time.");
}

/** The actions of Anthropic's `computer` tool. */
export class Computer {
  constructor(private readonly call: Call) {}

  run({ action: name, instance: _, ...given }: ComputerRequest): Promise<Reply> {
    const { call } = this;
    const { needs, takes, plan } = ACTIONS[name];
    const used: string[] = [...needs, ...takes];
    for (const [parameter, value] of Object.entries(given)) {
      if (value !== undefined && !used.includes(parameter))
        call.warnings.push(`\`${parameter}\` means nothing to ${name}, and was ignored.`);
    }
    const work = plan(given);
    if ("look" in work) return work.look(call);
    return Action.run(call, {}, (action) => action.begin().then(() => work.act(call, action)));
  }
}
