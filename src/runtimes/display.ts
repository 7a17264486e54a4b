import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../base/errors.ts";
import { RUN_VARIABLE } from "../base/system/processes.ts";
import { selfCommand, selfEnvironment } from "../base/system/programs.ts";
import { makeHostFolders, namedProfile } from "./paths.ts";
import type { Runtime } from "./runtime.ts";

/** Only the X display is private: the guest is a plain child process. */
export const display: Runtime = {
  strength: 0,
  confined: false,
  hasWindow: true,
  limitsNetwork: false,
  nestsSandboxes: true,
  persists: false,
  remote: false,
  sharesFiles: true,
  requires: ({ headless }) => [headless ? "Xvfb" : "Xephyr", "openbox", "dbus-daemon"],
  visiblePaths: () => ["/"],
  probe: () => "display: apps run as you, with your files and network",
  keptProfile: ({ folders, isolation }, name) => ({ root: namedProfile(folders, isolation, name), snaps: true }),

  prepare(spec, entry) {
    const { environment, run, settings } = spec;
    const folders = makeHostFolders(spec, entry, join(spec.folders.files, String(entry.instance)));
    const home = join(folders.profile, "home");
    const withoutHomes = Object.fromEntries(
      Object.entries(environment).filter(([name]) => !/^XDG_\w+_HOME$/.test(name)),
    );
    return {
      guest: { folders, environment: settings.private_home ? { ...withoutHomes, HOME: home } : environment },
      hostFiles: folders.files,
      async command() {
        if (settings.private_home) mkdirSync(home, { recursive: true });
        return { argv: selfCommand("__guest"), env: selfEnvironment({ [RUN_VARIABLE]: run }) };
      },
      explain: (output) =>
        new Failure("backend", `the display ended as it started: ${output}`, "Run `glovebox check`."),
    };
  },
};
