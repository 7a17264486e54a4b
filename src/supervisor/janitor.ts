import { spawn } from "node:child_process";
import { dropped } from "../base/debug.ts";
import { RUN_VARIABLE } from "../base/system/processes.ts";
import type { Entry } from "../protocol/registry.ts";

/** `read` returns when the supervisor's end of the pipe closes. The pause lets its apps end first. */
const SCRIPT = 'read _; sleep 1; chmod -R u+rwX "$1"; rm -rf "$1"';

/**
 * Has a run's folder removed if this process is killed. A confined guest cannot reach it, and it holds an unnamed
 * sandbox's home. The shell is one of the run's processes, so a restart or an orderly end stops it with the others.
 */
export function startJanitor({ run, folder }: Entry): void {
  const env = { PATH: process.env.PATH, [RUN_VARIABLE]: run };
  spawn("/bin/sh", ["-c", SCRIPT, "glovebox-janitor", folder], {
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", dropped("starting the janitor"));
}
