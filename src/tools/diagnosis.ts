import { NEEDS } from "../base/needs.ts";
import type { Settings } from "../base/settings.ts";
import { VERSION } from "../base/version.ts";
import { findHostDisplay } from "../instances/host-display.ts";
import type { Roster } from "../instances/roster.ts";
import { visionStatus } from "../vision/status.ts";

/** What is installed and what runs. It starts nothing. */
export async function diagnose(settings: Settings, roster: Roster) {
  const [host, instances, vision] = await Promise.all([
    findHostDisplay(settings),
    roster.list(),
    visionStatus(settings),
  ]);
  const deps = Object.fromEntries(Object.entries(NEEDS).map(([name, { present }]) => [name, present()]));
  return {
    version: VERSION,
    host_display: host?.display ?? null,
    headless: settings.isolation !== "display" || (settings.headless ?? !host),
    isolation: settings.isolation,
    tmp_dir: settings.folders.runtime,
    cleanup_on_exit: settings.cleanup_on_exit,
    instances,
    deps,
    vision,
  };
}
