import { join } from "shlex";
import type { Settings } from "../base/settings/settings.ts";
import { chooseBrowser, hasBrowser } from "../base/system/browsers.ts";
import { NEEDS, type Need } from "../base/system/needs.ts";
import { runtimeOf } from "./registry.ts";

/** The entries of `NEEDS` without which no instance starts under these settings. */
export function requiredNeeds(settings: Settings, headless: boolean): string[] {
  const runtime = runtimeOf(settings);
  // A guest that brings its own browser brings all of its programs.
  return [...runtime.requires({ headless }), ...(settings.sound && !runtime.browser ? ["pulseaudio"] : [])];
}

/** The system programs that `check` and `install` look for under these settings. */
export function wantedNeeds(settings: Settings): [name: string, need: Need][] {
  const required = [true, false].flatMap((headless) => requiredNeeds(settings, headless));
  return Object.entries(NEEDS).filter(([name, { onlyIfRequired, onlyWhere }]) =>
    onlyIfRequired ? required.includes(name) : (onlyWhere?.() ?? true),
  );
}

/** Which of the system's programs are there. It starts nothing. */
export function presentNeeds(settings: Settings): Record<string, boolean> {
  const found = Object.fromEntries(Object.entries(NEEDS).map(([name, { present }]) => [name, present()]));
  const { browser: own, confined } = runtimeOf(settings);
  // Where the runtime brings its own browser, the setting names no program of this machine.
  return own ? found : { ...found, browser: hasBrowser({ browser: settings.browser, confined }) };
}

/** The command of the browser that a new instance starts. It throws where the `browser` setting is wrong. */
export function browserFor(settings: Settings): string | undefined {
  const { browser: own, confined } = runtimeOf(settings);
  if (own) return settings.browser ?? own;
  const argv = chooseBrowser({ browser: settings.browser, confined });
  return argv && join(argv);
}
