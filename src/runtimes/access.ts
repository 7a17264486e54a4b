import { Failure } from "../base/errors.ts";
import { parseHost } from "../base/hosts.ts";
import type { Settings } from "../base/settings/settings.ts";
import type { Hello, Limits } from "../protocol/supervisor.ts";
import { grants } from "./network/rules.ts";
import { isolationsWith, runtimeNamed, runtimeOf } from "./registry.ts";

/** What a caller with these settings tells a supervisor of itself. */
export const limitsOf = (settings: Settings): Limits => ({
  isolation: settings.isolation,
  allow: settings.allow,
  workspaces: settings.workspaces,
  openNetwork: runtimeOf(settings).leavesNetworkOpen?.(settings),
});

/**
 * Why a server with these settings may not touch an instance; undefined where it may. The instance may be of another
 * release, so an isolation that is unknown here counts as the weakest, and a missing allowlist as the widest.
 */
export function accessRefusal(
  limits: Limits,
  other: Pick<Hello, "instance" | "isolation"> & Partial<Pick<Hello, "allow" | "workspaces" | "openNetwork">>,
): Failure | undefined {
  const own = runtimeOf(limits);
  const refusal = (why: string) =>
    new Failure("refused", `instance ${other.instance} ${why}`, "Start one of your own with launch_app.");
  const { workspaces } = limits;
  if (workspaces && !other.workspaces?.every((one) => workspaces.includes(one))) {
    const theirs = other.workspaces ? `workspaces ${other.workspaces.join(", ")}` : "every workspace";
    return refusal(`was started with ${theirs} allowed, and GLOVEBOX_WORKSPACES is ${workspaces.join()} here`);
  }
  if (!own.confined) return undefined;
  const theirs = runtimeNamed(other.isolation);
  if (!theirs) return refusal(`has ${other.isolation} isolation, which this release of glovebox does not know`);
  if (theirs.strength < own.strength || (own.limitsNetwork && !theirs.limitsNetwork))
    return refusal(`has ${other.isolation} isolation, and GLOVEBOX_ISOLATION is ${limits.isolation} here`);
  if (!own.limitsNetwork) return undefined;
  if (other.openNetwork && !limits.openNetwork)
    return refusal("was started with an open network, which this server does not accept");
  const allowed = (limits.allow ?? []).flatMap((entry) => parseHost(entry) ?? []);
  const isGranted = (entry: string) => allowed.some((host) => grants(host, parseHost(entry) ?? { name: "*" }));
  const wider = (other.allow ?? ["*"]).find((entry) => !isGranted(entry));
  return wider === undefined
    ? undefined
    : refusal(`was started with ${wider} allowed, which GLOVEBOX_ALLOW here lacks`);
}

/** For each launch: whoever sets an allowlist believes that the network is limited. */
export function allowlistWarnings(limits: Pick<Settings, "isolation" | "allow">): string[] {
  if (!limits.allow?.length || runtimeOf(limits).limitsNetwork) return [];
  return [
    `GLOVEBOX_ALLOW has no effect under ${limits.isolation} isolation: apps can reach any host. To limit them, set GLOVEBOX_ISOLATION to ${isolationsWith("limitsNetwork")}.`,
  ];
}
