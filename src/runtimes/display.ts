import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../base/errors.ts";
import { RUN_VARIABLE } from "../base/system/processes.ts";
import { selfCommand, selfEnvironment } from "../base/system/programs.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";
import type { Boundary, Places } from "./runtime.ts";

/** No boundary but the display: the guest is a plain child process. */
export function displayBoundary({ environment, privateHome, run }: InstanceSpec, places: Places): Boundary {
  const home = join(places.profile, "home");
  const homeless = Object.entries(environment).filter(([name]) => !/^XDG_\w+_HOME$/.test(name));
  return {
    inside: {
      folders: places,
      environment: privateHome ? { ...Object.fromEntries(homeless), HOME: home } : environment,
    },
    async command() {
      if (privateHome) mkdirSync(home, { recursive: true });
      return { argv: selfCommand("__guest"), env: selfEnvironment({ [RUN_VARIABLE]: run }) };
    },
    explain: (output) => new Failure("backend", `the display ended as it started: ${output}`, "Run `glovebox check`."),
  };
}
