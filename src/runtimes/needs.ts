import type { Settings } from "../base/settings/settings.ts";
import { installedBrowser } from "../base/system/browsers.ts";
import { NEEDS, type Need } from "../base/system/needs.ts";
import { runtimeOf } from "./registry.ts";

/** The system programs that `check` and `install` look for under these settings. */
export function wantedNeeds(settings: Settings): [name: string, need: Need][] {
  const required = [true, false].flatMap((headless) => runtimeOf(settings).requires({ headless }));
  return Object.entries(NEEDS).filter(([name, { onlyIfRequired }]) => !onlyIfRequired || required.includes(name));
}

/** The browser that a new instance starts. */
export const browserFor = (settings: Settings): string | undefined => runtimeOf(settings).browser ?? installedBrowser();
