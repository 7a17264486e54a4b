import { existsSync } from "node:fs";
import { installedBrowser } from "../base/browsers.ts";
import { findProgram } from "../base/programs.ts";
import type { Settings } from "../base/settings.ts";
import { VERSION } from "../base/version.ts";
import { findHostDisplay } from "../instances/host-display.ts";
import type { Roster } from "../instances/roster.ts";
import { visionStatus } from "../vision/status.ts";

const PROGRAMS = ["Xvfb", "Xephyr", "openbox", "dbus-daemon", "xdg-open"];
const ACCESSIBILITY_SERVICE = "/usr/share/dbus-1/services/org.a11y.Bus.service";

/** What is installed and what runs. It starts nothing. */
export async function diagnose(settings: Settings, roster: Roster) {
  const [host, instances, vision] = await Promise.all([
    findHostDisplay(settings),
    roster.list(),
    visionStatus(settings),
  ]);
  const deps: Record<string, boolean> = {
    ...Object.fromEntries(PROGRAMS.map((name) => [name, findProgram(name) !== undefined])),
    "at-spi2-core": existsSync(ACCESSIBILITY_SERVICE),
    browser: installedBrowser() !== undefined,
  };
  return {
    version: VERSION,
    host_display: host?.display ?? null,
    headless: settings.headless ?? !host,
    isolation: settings.isolation,
    tmp_dir: settings.folders.runtime,
    cleanup_on_exit: settings.cleanup_on_exit,
    instances,
    deps,
    vision,
  };
}
