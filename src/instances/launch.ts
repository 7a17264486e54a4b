import { randomBytes } from "node:crypto";
import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { requireOwnExecutable } from "../base/system/programs.ts";
import type { Size } from "../protocol/desktop.ts";
import type { ForeignDisplay } from "../protocol/guest.ts";
import { PROTOCOL, type Started } from "../protocol/supervisor.ts";
import { allowlistWarnings } from "../runtimes/access.ts";
import { appEnvironment } from "../runtimes/desktop-spec.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import { splitCommand } from "./command.ts";
import { findForkSource } from "./fork-source.ts";
import { findHostDisplay } from "./host-display.ts";
import { reattach } from "./reattach.ts";
import { startSupervisor } from "./supervisor-process.ts";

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
    environment: appEnvironment(runtimeOf(settings), settings.pass_env),
    maxInstances: settings.max_instances,
    isolation: settings.isolation,
    allow: runtimeOf(settings).limitsNetwork ? (settings.allow ?? []) : [],
    settings,
    folders: { runtime, files, profiles, logs, config },
  };
  const started = await startSupervisor(spec, { tied, signal });
  return { ...started, warnings: [...warnings, ...started.warnings] };
}
