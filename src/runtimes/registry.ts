import type { InstanceSpec } from "../protocol/supervisor.ts";
import { ContainerBoundary } from "./container.ts";
import { displayBoundary } from "./display.ts";
import type { Boundary, Places } from "./runtime.ts";
import { sandboxBoundary } from "./sandbox.ts";

export function boundaryFor(spec: InstanceSpec, places: Places): Boundary {
  if (spec.isolation === "container") return new ContainerBoundary(spec, places);
  return spec.isolation === "sandbox" ? sandboxBoundary(spec, places) : displayBoundary(spec, places);
}
