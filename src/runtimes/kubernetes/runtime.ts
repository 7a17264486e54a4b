import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { confinedGuest, HOME, SYSTEM_PATH } from "../guest-paths.ts";
import { profileFolder } from "../paths.ts";
import type { RemoteRuntime } from "../runtime.ts";

const desktops = () => import("./desktop.ts");

/** A pod for each instance. The cluster schedules, limits and stores; the link is a command run through its API. */
export const kubernetes: RemoteRuntime = {
  strength: 3,
  confined: true,
  hasWindow: false,
  limitsNetwork: true,
  nestsSandboxes: false,
  persists: true,
  sharesFiles: false,
  remote: true,
  browser: "chromium",
  requires: () => [],
  visiblePaths: () => [],
  leavesNetworkOpen: ({ kubernetes_open_network }) => kubernetes_open_network,
  probe: async (settings) => (await desktops()).probe(settings),

  prepare(spec) {
    // The home is in the cluster. This empty folder says that the name has one.
    const profile = profileFolder(spec);
    if (profile) mkdirSync(profile, { recursive: true, mode: 0o700 });
    const TZ = Intl.DateTimeFormat().resolvedOptions().timeZone;
    return { guest: confinedGuest(join(HOME, "files"), { TZ, ...spec.environment }, SYSTEM_PATH) };
  },
  create: async (spec, signal) => (await desktops()).createDesktop(spec, signal),
  find: async (spec, address) => (await desktops()).findDesktop(spec, address),
  openHome: async (spec, name, signal) => (await desktops()).openHome(spec, name, signal),
  maintain: async (settings) => (await desktops()).maintain(settings),
};
