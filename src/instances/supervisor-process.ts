import { spawn, spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { logDropped } from "../base/debug.ts";
import { Failure, messageOf } from "../base/errors.ts";
import { userId } from "../base/settings/folders.ts";
import { RUN_VARIABLE } from "../base/system/processes.ts";
import { findProgram, selfCommand, selfEnvironment } from "../base/system/programs.ts";
import { Link, LinkClosed } from "../protocol/link.ts";
import type { InstanceSpec, LaunchApi, Started } from "../protocol/supervisor.ts";

const MAX_CRASH_LOG_BYTES = 1024 * 1024;
const crashLogPath = (logs: string) => join(logs, "supervisors.log");

/** An editor may kill its whole cgroup when it closes. A scope of its own keeps the instance out of that. */
function ownScope(env: NodeJS.ProcessEnv): string[] {
  const systemdRun = existsSync(`${env.XDG_RUNTIME_DIR}/systemd/private`) && findProgram("systemd-run");
  const flags = ["--user", "--scope", "--quiet", "--collect"];
  const works =
    systemdRun && spawnSync(systemdRun, [...flags, "true"], { env, stdio: "ignore", timeout: 3000 }).status === 0;
  return works ? [systemdRun, ...flags] : [];
}

/**
 * The supervisors' stderr. A supervisor writes its errors to its instance's log, so this gets only what the runtime
 * prints as it crashes, and what comes before the instance has a number.
 */
function openCrashLog(logs: string): number | undefined {
  const path = crashLogPath(logs);
  try {
    mkdirSync(logs, { recursive: true, mode: 0o700 });
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_CRASH_LOG_BYTES) truncateSync(path);
    return openSync(path, "a", 0o600);
  } catch (cause) {
    logDropped("opening the supervisors' log", cause);
    return undefined;
  }
}

/** With `tied` the supervisor ends its instance when this process ends, however that ends; else it lives on. */
export async function startSupervisor(
  spec: InstanceSpec,
  { tied, signal }: { tied: boolean; signal?: AbortSignal },
): Promise<Started> {
  const { logs } = spec.folders;
  const env = selfEnvironment({ [RUN_VARIABLE]: spec.run, XDG_RUNTIME_DIR: `/run/user/${userId()}` });
  const [program = "", ...args] = [...ownScope(env), ...selfCommand("__supervisor")];
  const crashLog = openCrashLog(logs);
  const child = spawn(program, args, { env, cwd: "/", detached: true, stdio: ["pipe", "pipe", crashLog ?? "ignore"] });
  if (crashLog !== undefined) closeSync(crashLog);
  if (!child.stdout || !child.stdin) throw new Error("the supervisor has no pipes");
  const link = new Link<LaunchApi>(child.stdout, child.stdin);
  child.on("error", (cause) => link.close(Failure.from(cause))).unref();
  try {
    const started = await link.call("start", spec, signal);
    if (!tied) await link.call("detach", {}, signal).then(() => link.close());
    return started;
  } catch (cause) {
    link.close();
    const fix = "Launch again, or run `glovebox check`.";
    if (cause instanceof LinkClosed)
      throw new Failure(
        "backend",
        "the instance's supervisor ended as it started",
        `${fix} ${crashLogPath(logs)} may say why.`,
      );
    // Its display or a bus has died while it was being connected to.
    if (/^(read|write) (ECONNRESET|EPIPE)$/.test(messageOf(cause)))
      throw new Failure("backend", `a part of the instance ended as it started (${messageOf(cause)})`, fix);
    throw cause;
  }
}
