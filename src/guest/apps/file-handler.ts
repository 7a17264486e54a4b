import { join } from "node:path";
import { split } from "shlex";
import { logDropped } from "../../base/debug.ts";
import { readIfPresent } from "../../base/files.ts";
import { browserFamily } from "../../base/system/browsers.ts";
import { findProgram } from "../../base/system/programs.ts";
import { outputOf } from "../children.ts";
import { recognise } from "./launcher.ts";

const BROWSER_TYPES = /^(text\/(html|plain)|application\/(pdf|json|xhtml\+xml)|image\/|video\/|audio\/)/;
/** A desktop entry's placeholders, and the marks that Flatpak puts around them. */
const PLACEHOLDER = /^(%\w|@@u?)$/;

/** The command of a desktop entry, less its placeholders. */
function commandOf(entry: string, env: Record<string, string>): string[] {
  const folders = [
    env.XDG_DATA_HOME || `${env.HOME}/.local/share`,
    ...(env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":"),
  ];
  const text = folders.map((folder) => readIfPresent(join(folder, "applications", entry))).find(Boolean) ?? "";
  // snapd puts this variable, which only docks read, before a snap's command.
  const line = /^Exec *= *(?:env BAMF_DESKTOP_FILE_HINT=\S+ )?(.*)$/m.exec(text)?.[1] ?? "";
  try {
    return split(line).filter((word) => !PLACEHOLDER.test(word));
  } catch (cause) {
    logDropped(`reading the command of ${entry}`, cause);
    return [];
  }
}

/**
 * `xdg-open`, unless that would start an app that needs this instance's profile, flags or folders. `browser` gives
 * the instance's own browser. One that the person has `chosen` replaces the desktop's default browser.
 */
export async function defaultHandler(
  path: string,
  env: Record<string, string>,
  { browser, chosen }: { browser: () => string[] | undefined; chosen: boolean },
): Promise<string[]> {
  const type = await outputOf(["xdg-mime", "query", "filetype", path], env);
  const entry = type && (await outputOf(["xdg-mime", "query", "default", type], env));
  const named = entry.replace(/\.desktop$/, "").replace(/^.*_/, "");
  const command = browserFamily(named) && findProgram(named) ? [named] : entry ? commandOf(entry, env) : [];
  const program = command[0] && findProgram(command[0]);
  const app = program ? recognise(program, command.slice(1)) : undefined;
  if (chosen && (app?.kind === "browser" || type === "text/html")) return browser() ?? ["xdg-open"];
  if (app && (app.kind !== "other" || app.packaged)) return command;
  const shownByBrowser = BROWSER_TYPES.test(type) || /\.(html?|pdf|svg|png|jpe?g|txt)$/i.test(path);
  return (!entry && shownByBrowser && browser()) || ["xdg-open"];
}
