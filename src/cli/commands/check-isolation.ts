import type { Settings } from "../../base/settings/settings.ts";
import { runtimeOf } from "../../runtimes/registry.ts";

/** The chosen isolation in a line. It throws what a launch would, where that cannot work. */
export async function describeIsolation(settings: Settings): Promise<string> {
  const { allow = [] } = settings;
  const runtime = runtimeOf(settings);
  const described = await runtime.probe(settings);
  if (!runtime.limitsNetwork) return allow.length ? `${described}; GLOVEBOX_ALLOW has no effect` : described;
  const reached = allow.length ? `only ${allow.join(", ")}` : "no host until GLOVEBOX_ALLOW names one";
  return `${described}; it reaches ${reached}`;
}
