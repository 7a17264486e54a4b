import { basename } from "node:path";
import { findProgram } from "./programs.ts";

/** The browsers that speak DevTools, by the folder name that each gives its own profile. */
const FAMILIES: Record<string, string[]> = {
  chromium: ["chromium", "chromium-browser"],
  "google-chrome": ["google-chrome", "google-chrome-stable", "chrome"],
  "BraveSoftware/Brave-Browser": ["brave-browser", "brave-browser-stable", "brave"],
  "microsoft-edge": ["microsoft-edge", "microsoft-edge-stable", "msedge"],
  vivaldi: ["vivaldi", "vivaldi-stable"],
  opera: ["opera", "opera-stable"],
};

export function browserFamily(program: string): string | undefined {
  const [, name = "", channel = ""] = /^(.*?)(-(?:beta|dev|unstable|nightly|snapshot))?$/.exec(basename(program)) ?? [];
  const family = Object.keys(FAMILIES).find((key) => FAMILIES[key]?.includes(name));
  return family && family + channel;
}

/** The command name of the first installed browser. */
export const installedBrowser = (): string | undefined =>
  Object.values(FAMILIES)
    .flat()
    .find((name) => findProgram(name));
