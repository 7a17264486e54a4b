import { Failure } from "../../base/errors.ts";
import type { Handlers } from "../../protocol/link.ts";
import type { NetworkApi } from "../../protocol/network.ts";
import type { InstanceSpec } from "../../protocol/supervisor.ts";
import { isolationsWith, runtimeOf } from "../registry.ts";
import { Network } from "./network.ts";
import { Tunnels } from "./tunnels.ts";

/** An instance's way out: the tunnels that its guest uses, and the controls that front ends use. */
export function openGateway({ isolation, allow }: InstanceSpec, instance: number, log: (line: string) => void) {
  const filtered = runtimeOf({ isolation }).limitsNetwork;
  const network = new Network(instance, allow, log);
  const tunnels = new Tunnels(network);
  const state = () => ({ ...network.state(), filtered });
  const decide = (host: string, allowed: boolean) => {
    if (!filtered) {
      const error = `instance ${instance} has ${isolation} isolation, under which the network is not filtered`;
      throw new Failure(
        "refused",
        error,
        `Launch it with GLOVEBOX_ISOLATION set to ${isolationsWith("limitsNetwork")}.`,
      );
    }
    network.decide(host, allowed);
    tunnels.review();
    log(`the person ${allowed ? "allowed" : "denied"} ${network.state().rules.at(-1)?.host}`);
    return state();
  };
  const handlers: Handlers<NetworkApi> = {
    network: state,
    allow: ({ host }) => decide(host, true),
    deny: ({ host }) => decide(host, false),
  };
  return { tunnels, handlers, takeNews: () => network.takeNews() };
}

export type Gateway = ReturnType<typeof openGateway>;
