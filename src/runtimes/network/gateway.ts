import { Failure } from "../../base/errors.ts";
import type { Handlers } from "../../protocol/link.ts";
import type { NetworkApi } from "../../protocol/network.ts";
import type { InstanceSpec } from "../../protocol/supervisor.ts";
import { isolationsWith, runtimeOf } from "../registry.ts";
import { Allowlist } from "./allowlist.ts";
import { Tunnels } from "./tunnels.ts";

/** An instance's way out: the tunnels that its guest uses, and the controls that front ends use. */
export function openGateway(
  { isolation, allow, resume }: InstanceSpec,
  instance: number,
  log: (line: string) => void,
  onChange: () => void,
) {
  const filtered = runtimeOf({ isolation }).limitsNetwork;
  const allowlist = new Allowlist(instance, resume ? [] : allow, log);
  for (const rule of resume?.network.rules ?? []) allowlist.decide(rule.host, rule.allow);
  const tunnels = new Tunnels(allowlist);
  const state = () => ({ ...allowlist.state(), filtered });
  const decide = (host: string, allowed: boolean) => {
    if (!filtered) {
      const error = `instance ${instance} has ${isolation} isolation, under which the network is not filtered`;
      throw new Failure(
        "refused",
        error,
        `Launch it with GLOVEBOX_ISOLATION set to ${isolationsWith("limitsNetwork")}.`,
      );
    }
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
  };
  return { tunnels, handlers, state, takeWarnings: () => allowlist.takeWarnings() };
}

export type Gateway = ReturnType<typeof openGateway>;
