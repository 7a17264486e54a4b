import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings.ts";
import { isDataTool } from "./data.ts";
import type { Tool } from "./tool.ts";

/** Whoever names a root expects its files to be unreadable, whether or not the data tools are among those chosen. */
export function requireSealed(tools: Tool[], settings: Settings): void {
  const other = tools.find((tool) => !isDataTool(tool));
  if (!other || (settings.root === undefined && !tools.some(isDataTool))) return;
  throw new Failure(
    "refused",
    `${other.name} cannot be offered beside the data toolset's root, since an instance could open the files there`,
    "Use `--tools data` alone, or unset GLOVEBOX_ROOT and leave `data` out.",
  );
}
