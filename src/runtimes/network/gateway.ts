import { Failure } from "../../base/errors.ts";
import type { Handlers } from "../../protocol/link.ts";
import type { Cable, NetworkApi } from "../../protocol/network.ts";
import type { InstanceSpec } from "../../protocol/supervisor.ts";
import { isolationsWith, runtimeOf } from "../registry.ts";
import { Allowlist, cablePulled } from "./allowlist.ts";
import { Tunnels } from "./tunnels.ts";

/** An instance's way out: the tunnels that its guest uses, and the controls that front ends use. */
export function openGateway(
  { isolation, allow, resume, settings }: InstanceSpec,
  instance: number,
  log: (line: string) => void,
  onChange: () => void,
) {
  const filtered = runtimeOf({ isolation }).limitsNetwork;
  const allowlist = new Allowlist(instance, resume ? [] : allow, log);
  for (const rule of resume?.network.rules ?? []) allowlist.decide(rule.host, rule.allow);
  allowlist.pulled = resume?.network.pulled ?? false;
  const tunnels = new Tunnels(allowlist);
  const canCut = filtered && !runtimeOf({ isolation }).leavesNetworkOpen?.(settings);
  const cable = (): Cable => (!canCut ? "unfiltered" : allowlist.pulled ? "pulled" : "plugged");
  const state = () => ({ ...allowlist.state(), filtered, cable: cable() });
  /** Whether the last warning said that the cable is pulled. */
  let toldPulled = false;
  const requireFiltered = () => {
    if (!filtered) {
      const error = `instance ${instance} has ${isolation} isolation, under which the network is not filtered`;
      throw new Failure(
        "refused",
        error,
        `Launch it with GLOVEBOX_ISOLATION set to ${isolationsWith("limitsNetwork")}.`,
      );
    }
  };
  const decide = (host: string, allowed: boolean) => {
    requireFiltered();
    allowlist.decide(host, allowed);
    tunnels.closeDenied();
    log(`the person ${allowed ? "allowed" : "denied"} ${allowlist.state().rules.at(-1)?.host}`);
    onChange();
    return state();
  };
  const handlers: Handlers<NetworkApi> = {
    network: state,
    allow: ({ host }) => decide(host, true),
    deny: ({ host }) => decide(host, false),
    setCable({ pulled }) {
      requireFiltered();
      if (!canCut)
        throw new Failure(
          "refused",
          `instance ${instance} was launched with an open network, which cannot be cut`,
          "Close it instead.",
        );
      if (pulled !== allowlist.pulled) log(`the person ${pulled ? "pulled" : "plugged in"} the network cable`);
      allowlist.pulled = pulled;
      tunnels.closeDenied();
      onChange();
      return state();
    },
  };
  /** Every result says that the cable is pulled, since any of several agents may be the one that needs the network. */
  const cableWarnings = () => {
    const wasPulled = toldPulled;
    toldPulled = allowlist.pulled;
    const { message, fix } = cablePulled(instance);
    if (allowlist.pulled) return [`${message.replace(/^t/, "T")}. ${fix}`];
    return wasPulled ? ["The network cable is plugged in again."] : [];
  };
  return {
    tunnels,
    handlers,
    state,
    cable,
    requireCable: () => allowlist.requireCable(),
    takeWarnings: () => [...cableWarnings(), ...allowlist.takeWarnings()],
  };
}

export type Gateway = ReturnType<typeof openGateway>;
