import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listenToDebug, stamped } from "../../base/debug.ts";
import { messageOf } from "../../base/errors.ts";

const MAX_BYTES = 4 * 1024 * 1024;

/** The service belongs to no instance and outlives its callers, so its debug lines go to a file of its own. */
export function startDebugLog(logs: string): Disposable {
  const path = join(logs, "vision-service.log");
  return listenToDebug((line) => {
    try {
      mkdirSync(logs, { recursive: true, mode: 0o700 });
      const full = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES;
      writeFileSync(path, `${stamped("vision", line)}\n`, { flag: full ? "w" : "a", mode: 0o600 });
    } catch (cause) {
      console.error(`${path} cannot be written: ${messageOf(cause)}`);
    }
  });
}
