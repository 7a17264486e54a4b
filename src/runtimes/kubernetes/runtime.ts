import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../base/settings/settings.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { DEFAULT_DISPLAY, PERSON, PROTOCOL } from "../../protocol/supervisor.ts";
import { appEnvironment, desktopSpec } from "../desktop-spec.ts";
import { confinedGuest, HOME, SYSTEM_PATH } from "../guest-paths.ts";
import { profileFolder } from "../paths.ts";
import type { GuestPlace, RemoteRuntime } from "../runtime.ts";

const desktops = () => import("./desktop.ts");

function placeFor(environment: Record<string, string>): GuestPlace {
  const TZ = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { guest: confinedGuest(join(HOME, "files"), { TZ, ...environment }, SYSTEM_PATH) };
}

/** That of a launch with no options. It stands in a pod's manifest, so it has none of GLOVEBOX_PASS_ENV's values. */
function usualDesktop(settings: Settings): DesktopSpec {
  const { browser } = settings;
  const launch = {
    protocol: PROTOCOL,
    run: "warm",
    ...DEFAULT_DISPLAY,
    devtools: true,
    browser,
    name: "",
    argv: [],
    settings,
  };
  return desktopSpec(launch, PERSON + 1, kubernetes, placeFor(appEnvironment(kubernetes)));
}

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
    return placeFor(spec.environment);
  },
  create: async (spec, signal) => (await desktops()).createDesktop(spec, signal),
  find(spec, address) {
    const found = desktops().then(({ findDesktop }) => findDesktop(spec, address));
    return {
      address,
      warnings: [],
      dial: async () => (await found).dial(),
      whyEnded: async () => (await found).whyEnded(),
      discard: async () => (await found).discard(),
    };
  },
  openHome: async (spec, name, signal) => (await desktops()).openHome(spec, name, signal),
  maintain: async (settings) => (await desktops()).maintain(settings, usualDesktop(settings)),
};
