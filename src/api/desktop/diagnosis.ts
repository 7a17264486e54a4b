import { Failure } from "../../base/errors.ts";
import { describeSecret, readSecrets } from "../../base/secrets/store.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { VERSION } from "../../base/version.ts";
import { findHostDisplay } from "../../instances/host-display.ts";
import type { InstanceScope } from "../../instances/scope.ts";
import { presentNeeds } from "../../runtimes/needs.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { visionStatus } from "../../vision/status.ts";

function listSecrets({ folders }: Settings, scope: InstanceScope, warnings: string[]) {
  try {
    return readSecrets(folders.config)
      .filter(({ name }) => scope.allows("secrets", name))
      .map(describeSecret);
  } catch (cause) {
    const { message, fix } = Failure.from(cause);
    warnings.push(`${message}. ${fix}`);
    return null;
  }
}

/** What is installed and what runs. It starts nothing. */
export async function diagnose(settings: Settings, scope: InstanceScope, warnings: string[] = []) {
  const [host, instances, vision] = await Promise.all([
    findHostDisplay(settings),
    scope.list(),
    visionStatus(settings),
  ]);
  return {
    version: VERSION,
    host_display: host?.display ?? null,
    headless: !runtimeOf(settings).hasWindow || (settings.headless ?? !host),
    isolation: settings.isolation,
    tmp_dir: settings.folders.runtime,
    cleanup_on_exit: settings.cleanup_on_exit,
    instances,
    deps: presentNeeds(settings),
    vision,
    secrets: listSecrets(settings, scope, warnings),
  };
}
