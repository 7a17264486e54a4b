import type { Settings } from "../../base/settings/settings.ts";
import { NEEDS } from "../../base/system/needs.ts";
import { VERSION } from "../../base/version.ts";
import { findHostDisplay } from "../../instances/host-display.ts";
import type { InstanceScope } from "../../instances/scope.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { visionStatus } from "../../vision/status.ts";

/** What is installed and what runs. It starts nothing. */
export async function diagnose(settings: Settings, scope: InstanceScope) {
  const [host, instances, vision] = await Promise.all([
    findHostDisplay(settings),
    scope.list(),
    visionStatus(settings),
  ]);
  const deps = Object.fromEntries(Object.entries(NEEDS).map(([name, { present }]) => [name, present()]));
  return {
    version: VERSION,
    host_display: host?.display ?? null,
    headless: !runtimeOf(settings).hasWindow || (settings.headless ?? !host),
    isolation: settings.isolation,
    tmp_dir: settings.folders.runtime,
    cleanup_on_exit: settings.cleanup_on_exit,
    instances,
    deps,
    vision,
  };
}
