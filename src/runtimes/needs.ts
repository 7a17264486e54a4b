import { join } from "shlex";
import type { Settings } from "../base/settings/settings.ts";
import { chooseBrowser } from "../base/system/browsers.ts";
import { NEEDS, type Need } from "../base/system/needs.ts";
import { runtimeOf } from "./registry.ts";

/** The system programs that `check` and `install` look for under these settings. */
export function wantedNeeds(settings: Settings): [name: string, need: Need][] {
  const required = [true, false].flatMap((headless) => runtimeOf(settings).requires({ headless }));
  return Object.entries(NEEDS).filter(([name, { onlyIfRequired }]) => !onlyIfRequired || required.includes(name));
}

/** The command of the browser that a new instance starts. It throws where the `browser` setting is wrong. */
export function browserFor(settings: Settings): string | undefined {
  const { browser: own, confined } = runtimeOf(settings);
  if (own) return settings.browser ?? own;
  const argv = chooseBrowser({ browser: settings.browser, confined });
  return argv && join(argv);
}
