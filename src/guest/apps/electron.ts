import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfPresent } from "../../base/files.ts";
import { type AppCommand, scriptText } from "../../base/system/app-command.ts";
import { flatpakAppFolders } from "../../base/system/browsers.ts";
import { findProgram } from "../../base/system/programs.ts";

/** One of these lies beside an Electron app's executable. */
const APP_FILES = ["resources/app.asar", "resources/app/package.json", "resources/default_app.asar"];

const holdsApp = (folder: string) => APP_FILES.some((file) => existsSync(join(folder, file)));

/** npm's `electron` command is a script that starts `dist/electron`, and passes on no pipe. */
export function npmElectron(program: string): string | undefined {
  const real = realpathSync(program);
  const dist = join(dirname(real), "dist");
  return real.endsWith("/cli.js") && holdsApp(dist) ? findProgram(join(dist, "electron")) : undefined;
}

export function isElectron({ start: [program], name, packaged }: AppCommand): boolean {
  if (packaged?.kind === "flatpak") {
    const metadata = flatpakAppFolders().map((apps) => readIfPresent(join(apps, name, "current/active/metadata")));
    return metadata.some((text) => /^base=app\/org\.electronjs\./m.test(text ?? ""));
  }
  const installed = ["usr/lib", "usr/share", "opt"].map((folder) => join(folder, name));
  if (packaged)
    return ["", "app", ...installed].some((path) => holdsApp(join("/snap", packaged.name, "current", path)));
  const folder = dirname(realpathSync(program));
  const homes = [folder, dirname(folder), ...installed.map((path) => join("/", path))];
  return homes.some(holdsApp) || npmElectron(program) !== undefined;
}

/**
 * Whether a DevTools pipe would reach Electron itself, which quits when it is told of a pipe that it did not get. A
 * script must hand its process over with `exec`. VS Code's runs a Node program, which starts the app detached.
 */
export function passesPipeOn({ start: [program], packaged }: AppCommand): boolean {
  if (packaged) return false;
  const script = scriptText(program);
  return script === undefined || (/^\s*exec\s+[^\d<>\s]/m.test(script) && !script.includes("ELECTRON_RUN_AS_NODE=1"));
}
