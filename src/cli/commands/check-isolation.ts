import type { Settings } from "../../base/settings/settings.ts";
import { containerSpec } from "../../instances/launch.ts";
import { Engine } from "../../runtimes/container-engine.ts";
import { probeSandbox } from "../../runtimes/sandbox.ts";

/** The chosen isolation in a line. It throws what a launch would, where that cannot work. */
export async function describeIsolation(settings: Settings): Promise<string> {
  const { isolation, allow = [], container_image: image } = settings;
  if (isolation === "display")
    return `display: apps run as you, with your files and network${allow.length ? "; GLOVEBOX_ALLOW has no effect" : ""}`;
  const network = allow.length
    ? `it reaches only ${allow.join(", ")}`
    : "it reaches no host until GLOVEBOX_ALLOW names one";
  if (isolation === "sandbox") return `sandbox on ${probeSandbox()}; ${network}`;
  const engine = new Engine(containerSpec(settings));
  await engine.requireImage(image);
  return `container of ${image} on ${engine.name}; ${network}`;
}
