import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { runtimeOf } from "../runtimes/registry.ts";
import { reattach } from "./reattach.ts";

const EVERY_MS = 60_000;

/**
 * For as long as a server of remote instances runs: attaches those that have lost their supervisors, and has the runtime
 * keep its pool. `warn` hears of each new obstacle once.
 */
export function keepUp(settings: Settings, warn: (text: string) => void): void {
  const runtime = runtimeOf(settings);
  if (!runtime.remote) return;
  let last: string | undefined;
  const round = async () => {
    try {
      await reattach(settings.folders);
      await runtime.maintain(settings);
      last = undefined;
    } catch (cause) {
      const { message, fix } = Failure.from(cause);
      if (fix !== last) warn(`${message}. ${fix}`);
      last = fix;
    }
    setTimeout(round, Math.min(EVERY_MS, (settings.kubernetes_idle_min * 60_000) / 10)).unref();
  };
  round();
}
