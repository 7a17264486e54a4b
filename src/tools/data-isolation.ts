import { Failure } from "../base/errors.ts";
import type { Settings } from "../base/settings/settings.ts";
import { rootPath } from "../data/root.ts";
import type { Tool } from "../pipeline/tool.ts";
import { realPath } from "../runtimes/paths.ts";
import { isolationsWith, runtimeOf } from "../runtimes/registry.ts";
import { visibleInside } from "../runtimes/visible-paths.ts";
import { isDataTool } from "./data.ts";

/** Whoever names a root expects its files to be unreadable, whether or not the data tools are among those chosen. */
export function requireDataHidden(tools: Tool[], settings: Settings): void {
  const other = tools.find((tool) => !isDataTool(tool));
  if (!other || (settings.root === undefined && !tools.some(isDataTool))) return;
  const root = rootPath(settings);
  const refusal = (why: string, fix: string) =>
    new Failure(
      "refused",
      `${other.name} cannot be offered beside the data in ${root}: ${why}`,
      `Use \`--tools data\` alone, or ${fix}.`,
    );
  if (!runtimeOf(settings).confined) {
    throw refusal(
      "apps run as you, and could open those files",
      `set GLOVEBOX_ISOLATION to ${isolationsWith("confined")}`,
    );
  }
  if (visibleInside(settings, root)) {
    throw refusal(
      `a ${settings.isolation} can see into that folder`,
      "keep the data apart from the system's folders and from glovebox's own",
    );
  }
  // A link in a folder that an instance can write to could be turned to any other folder.
  if (realPath(root) !== root) throw refusal("that path has a link in it", `set GLOVEBOX_ROOT to ${realPath(root)}`);
}
