import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, statSync, truncateSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { userId } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import { RUN_VARIABLE } from "../base/system/processes.ts";
import {
  findProgram,
  requireOwnExecutable,
  searchPath,
  selfCommand,
  selfEnvironment,
} from "../base/system/programs.ts";
import type { Size } from "../protocol/desktop.ts";
import type { ForeignDisplay } from "../protocol/guest.ts";
import { Link, LinkClosed } from "../protocol/link.ts";
import { type LaunchApi, PROTOCOL, type Started } from "../protocol/supervisor.ts";
import { allowlistWarnings } from "../runtimes/access.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import { splitCommand } from "./command.ts";
import { findForkSource } from "./fork-source.ts";
import { findHostDisplay } from "./host-display.ts";

/** All that apps inherit. Tokens, agents' sockets and editors' variables stay behind. */
const INHERITED =
  /^(USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_\w+|XDG_(DATA|CONFIG)_DIRS|XDG_(DATA|CONFIG|CACHE|STATE)_HOME|FONTCONFIG_\w+|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy|(HTTPS?|ALL|NO)_PROXY)$/;

/** In a sandbox or container, where the machine's paths and proxies mean nothing. */
const INHERITED_INSIDE = /^(TZ|LANG|LANGUAGE|LC_\w+)$/;

/** These would lead an app to the person's desktop, so not even GLOVEBOX_PASS_ENV passes them. */
const WITHHELD = /^(WAYLAND_(DISPLAY|SOCKET)|AT_SPI_BUS_ADDRESS|SESSION_MANAGER)$/;

const MAX_CRASH_LOG_BYTES = 1024 * 1024;
const crashLogPath = (logs: string) => join(logs, "supervisors.log");

export interface LaunchRequest extends Size {
  /** Empty for a display with no app. */
  command: string;
  name: string;
  /** Instance 1. */
  person?: boolean;
  attach?: ForeignDisplay;
  devtools?: boolean;
  wayland?: boolean;
  workspace?: number;
  /** The name, or the running instance's number, whose logins it begins with. */
  from?: string | number;
}

function appEnvironment({ isolation, pass_env = [] }: Settings): Record<string, string> {
  const inherited = runtimeOf({ isolation }).confined ? INHERITED_INSIDE : INHERITED;
  const passes = (name: string) => inherited.test(name) || (pass_env.includes(name) && !WITHHELD.test(name));
  const kept = Object.entries(selfEnvironment()).flatMap(([name, value]) =>
    value !== undefined && passes(name) ? [[name, value]] : [],
  );
  return { ...Object.fromEntries(kept), HOME: homedir(), PATH: searchPath() };
}

/** An editor may kill its whole cgroup when it closes. A scope of its own keeps the instance out of that. */
function ownScope(env: NodeJS.ProcessEnv): string[] {
  const systemdRun = existsSync(`${env.XDG_RUNTIME_DIR}/systemd/private`) && findProgram("systemd-run");
  const flags = ["--user", "--scope", "--quiet", "--collect"];
  const works =
    systemdRun && spawnSync(systemdRun, [...flags, "true"], { env, stdio: "ignore", timeout: 3000 }).status === 0;
  return works ? [systemdRun, ...flags] : [];
}

async function chooseHost(settings: Settings, warnings: string[]): Promise<ForeignDisplay | undefined> {
  if (settings.headless) return undefined;
  if (!runtimeOf(settings).hasWindow) {
    if (settings.headless === false)
      warnings.push(`A ${settings.isolation} has no window: watch it with \`glovebox view\`.`);
    return undefined;
  }
  const host = await findHostDisplay(settings);
  if (host) return host;
  const missing = settings.host_display
    ? `the host display ${settings.host_display} does not answer`
    : "no host display answers";
  if (settings.headless === false) {
    throw new Failure(
      "backend",
      `GLOVEBOX_HEADLESS is off, but ${missing}`,
      "Set GLOVEBOX_HOST_DISPLAY, or unset GLOVEBOX_HEADLESS.",
    );
  }
  if (settings.host_display) warnings.push(`The instance is headless: ${missing}.`);
  return undefined;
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

/** Starts an instance. With `tied` it ends when this process does, however that ends; else it lives on. */
export async function launchInstance(
  settings: Settings,
  { devtools = true, person = false, ...request }: LaunchRequest,
  { tied, signal }: { tied: boolean; signal?: AbortSignal },
): Promise<Started> {
  const argv = request.command ? splitCommand(request.command) : [];
  requireOwnExecutable("Restart the MCP client.");
  const warnings = allowlistWarnings(settings);
  const from = request.from === undefined ? undefined : await findForkSource(settings, request.from, signal);
  const host = request.attach ? undefined : await chooseHost(settings, warnings);
  const run = randomBytes(6).toString("hex");
  const env = selfEnvironment({ [RUN_VARIABLE]: run, XDG_RUNTIME_DIR: `/run/user/${userId()}` });
  const [program = "", ...args] = [...ownScope(env), ...selfCommand("__supervisor")];
  const crashLog = openCrashLog(settings.folders.logs);
  const child = spawn(program, args, { env, cwd: "/", detached: true, stdio: ["pipe", "pipe", crashLog ?? "ignore"] });
  if (crashLog !== undefined) closeSync(crashLog);
  if (!child.stdout || !child.stdin) throw new Error("the supervisor has no pipes");
  const link = new Link<LaunchApi>(child.stdout, child.stdin);
  child.on("error", (cause) => link.close(Failure.from(cause))).unref();
  const { runtime, files, profiles, logs, config } = settings.folders;
  try {
    const spec = {
      ...request,
      protocol: PROTOCOL,
      run,
      person,
      argv,
      from,
      host,
      devtools,
      browser: settings.browser,
      debug: settings.debug,
      environment: appEnvironment(settings),
      maxInstances: settings.max_instances,
      isolation: settings.isolation,
      allow: runtimeOf(settings).limitsNetwork ? (settings.allow ?? []) : [],
      settings,
      folders: { runtime, files, profiles, logs, config },
    };
    const started = await link.call("start", spec, signal);
    if (!tied) await link.call("detach", {}, signal).then(() => link.close());
    return { ...started, warnings: [...warnings, ...started.warnings] };
  } catch (cause) {
    link.close();
    if (!(cause instanceof LinkClosed)) throw cause;
    throw new Failure(
      "backend",
      "the instance's supervisor ended as it started",
      `Launch again, or run \`glovebox check\`. ${crashLogPath(logs)} may say why.`,
    );
  }
}
