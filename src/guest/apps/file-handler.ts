import { join } from "node:path";
import { split } from "shlex";
import { readIfPresent } from "../../base/files.ts";
import { browserFamily, installedBrowser } from "../../base/system/browsers.ts";
import { findProgram } from "../../base/system/programs.ts";
import { outputOf } from "../children.ts";
import { needsProfile } from "./profiles.ts";

const BROWSER_TYPES = /^(text\/(html|plain)|application\/(pdf|json|xhtml\+xml)|image\/|video\/|audio\/)/;

/** The command of a desktop entry, less its placeholders. */
function commandOf(entry: string, env: Record<string, string>): string[] {
  const folders = [
    env.XDG_DATA_HOME || `${env.HOME}/.local/share`,
    ...(env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":"),
  ];
  const text = folders.map((folder) => readIfPresent(join(folder, "applications", entry))).find(Boolean) ?? "";
  try {
    return split(/^Exec *= *(.*)$/m.exec(text)?.[1] ?? "").filter((word) => !/^%\w$/.test(word));
  } catch {
    return [];
  }
}

/** `xdg-open`, unless that would start an app that needs this instance's profile and flags. */
export async function defaultHandler(path: string, env: Record<string, string>): Promise<string[]> {
  const type = await outputOf(["xdg-mime", "query", "filetype", path], env);
  const entry = type && (await outputOf(["xdg-mime", "query", "default", type], env));
  const named = entry.replace(/\.desktop$/, "").replace(/^.*_/, "");
  if (browserFamily(named) && findProgram(named)) return [named];
  const command = entry ? commandOf(entry, env) : [];
  const program = command[0] && findProgram(command[0]);
  if (program && (browserFamily(program) || needsProfile(program))) return command;
  const shownByBrowser = BROWSER_TYPES.test(type) || /\.(html?|pdf|svg|png|jpe?g|txt)$/i.test(path);
  return [(!entry && shownByBrowser && installedBrowser()) || "xdg-open"];
}
