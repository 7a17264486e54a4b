import type { Settings } from "../base/settings/settings.ts";
import { isWithin, realPath } from "./paths.ts";
import { RUNTIMES, runtimeOf } from "./registry.ts";

/**
 * Whether a path of this machine, or anything below it, can be read from inside an instance that these settings may
 * drive. It errs towards yes. A hard link or a bind mount that leads elsewhere is not seen.
 */
export function visibleInside(settings: Pick<Settings, "isolation" | "folders">, path: string): boolean {
  const real = realPath(path);
  return Object.values(RUNTIMES)
    .filter(({ strength }) => strength >= runtimeOf(settings).strength)
    .flatMap((runtime) => runtime.visiblePaths(settings.folders))
    .map(realPath)
    .some((folder) => isWithin(real, folder) || isWithin(folder, real));
}
