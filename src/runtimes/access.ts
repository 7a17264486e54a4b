import { Failure } from "../base/errors.ts";
import { type Host, parseHost } from "../base/hosts.ts";
import type { Settings } from "../base/settings/settings.ts";
import { type Hello, ISOLATIONS } from "../protocol/supervisor.ts";
import { grants } from "./network/rules.ts";

type Limits = Pick<Settings, "isolation" | "allow">;

/** Why a server with these settings may not touch an instance; undefined where it may. */
export function accessRefusal(
  { isolation, allow = [] }: Limits,
  other: Pick<Hello, "instance" | "isolation" | "allow">,
): Failure | undefined {
  if (isolation === "display") return undefined;
  const refusal = (why: string) =>
    new Failure("refused", `instance ${other.instance} ${why}`, "Start one of your own with launch_app.");
  if (ISOLATIONS.indexOf(other.isolation) < ISOLATIONS.indexOf(isolation))
    return refusal(`has ${other.isolation} isolation, and GLOVEBOX_ISOLATION is ${isolation} here`);
  const own = allow.map((entry) => parseHost(entry) as Host);
  const wider = other.allow.find((entry) => !own.some((host) => grants(host, parseHost(entry) ?? { name: "*" })));
  return wider === undefined
    ? undefined
    : refusal(`was started with ${wider} allowed, which GLOVEBOX_ALLOW here lacks`);
}
