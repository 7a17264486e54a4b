import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { requireOwnExecutable, searchPath, selfEnvironment } from "../base/system/programs.ts";
import type { Size } from "../protocol/desktop.ts";
import type { ForeignDisplay } from "../protocol/guest.ts";
import { PROTOCOL, type Started } from "../protocol/supervisor.ts";
import { allowlistWarnings } from "../runtimes/access.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import { splitCommand } from "./command.ts";
import { findForkSource } from "./fork-source.ts";
import { findHostDisplay } from "./host-display.ts";
import { reattach } from "./reattach.ts";
import { startSupervisor } from "./supervisor-process.ts";

/** All that apps inherit. Tokens, agents' sockets and editors' variables stay behind. */
const INHERITED =
  /^(USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_\w+|XDG_(DATA|CONFIG)_DIRS|XDG_(DATA|CONFIG|CACHE|STATE)_HOME|FONTCONFIG_\w+|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy|(HTTPS?|ALL|NO)_PROXY)$/;

/** In a sandbox or container, where the machine's paths and proxies mean nothing. */
const INHERITED_INSIDE = /^(TZ|LANG|LANGUAGE|LC_\w+)$/;

/** These would lead an app to the person's desktop, so not even GLOVEBOX_PASS_ENV passes them. */
const WITHHELD = /^(WAYLAND_(DISPLAY|SOCKET)|AT_SPI_BUS_ADDRESS|SESSION_MANAGER)$/;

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

/** Starts an instance. With `tied` it ends when this process does, however that ends; else it lives on. */
export async function launchInstance(
  settings: Settings,
  { devtools = true, person = false, ...request }: LaunchRequest,
  { tied, signal }: { tied: boolean; signal?: AbortSignal },
): Promise<Started> {
  const argv = request.command ? splitCommand(request.command) : [];
  requireOwnExecutable("Restart the MCP client.");
  const warnings = allowlistWarnings(settings);
  await reattach(settings.folders);
  const from = request.from === undefined ? undefined : await findForkSource(settings, request.from, signal);
  const host = request.attach ? undefined : await chooseHost(settings, warnings);
  const { runtime, files, profiles, logs, config } = settings.folders;
  const spec = {
    ...request,
    protocol: PROTOCOL,
    run: randomBytes(6).toString("hex"),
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
  const started = await startSupervisor(spec, { tied, signal });
  return { ...started, warnings: [...warnings, ...started.warnings] };
}
