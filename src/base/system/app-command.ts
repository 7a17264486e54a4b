// Works out which app a command starts, and whether that is a snap or a Flatpak.
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import { readIfPresent } from "../files.ts";
import { userId } from "../settings/folders.ts";
import { findProgram } from "./programs.ts";

export const SNAP_COMMANDS = "/snap/bin";
/** A larger file is a program, and no wrapper script. */
const LARGEST_SCRIPT = 64 * 1024;
/** An app's id, alone or in a whole reference such as `app/org.gnome.Maps/x86_64/stable`. */
const FLATPAK_REF = /^(?:app\/)?([A-Za-z_]\w*(?:\.[\w-]+){2,})(?:\/.*)?$/;

export interface Snap {
  kind: "snap";
  name: string;
  /** A snap can hold several apps. */
  app: string;
}

export interface Flatpak {
  kind: "flatpak";
  id: string;
}

export interface AppCommand {
  /** The words that start the app: a program's path, or all of `flatpak run ID`. */
  start: [program: string, ...rest: string[]];
  /** The app's own arguments. */
  args: string[];
  /** The app's command name, or a Flatpak's id. */
  name: string;
  packaged?: Snap | Flatpak;
}

/** The text of a program that is a script; undefined for a compiled one. */
export function scriptText(program: string): string | undefined {
  const text = statSync(program).size <= LARGEST_SCRIPT ? readIfPresent(program) : undefined;
  return text?.startsWith("#!") ? text : undefined;
}

/** `SNAP.APP`, or `SNAP` for the app of the same name. A second install of a snap is named `SNAP_KEY`. */
function snapNamed(command: string): Snap {
  const [name = "", app = name.replace(/_.*/, "")] = command.split(".");
  return { kind: "snap", name, app };
}

/** The snap that a program starts: it is a link to `snap`, or one of the scripts with which Ubuntu replaced a package. */
function snapBehind(program: string): Snap | undefined {
  if (basename(program) === "snap") return undefined;
  if (basename(realpathSync(program)) !== "snap") {
    const command = /^\s*exec "?\/snap\/bin\/([\w.-]+)/m.exec(scriptText(program) ?? "")?.[1];
    return command ? snapNamed(command) : undefined;
  }
  // An alias is a link to the command that it stands for.
  const target = lstatSync(program).isSymbolicLink() ? basename(readlinkSync(program)) : "snap";
  return snapNamed(target === "snap" ? basename(program) : target);
}

/** In `flatpak run` and `snap run`, the app is the first word after `run` that is no option. */
function indexOfApp(args: string[]): number {
  const [verb, app] = args.flatMap((word, index) => (word.startsWith("-") ? [] : [index]));
  return verb !== undefined && app !== undefined && args[verb] === "run" ? app : -1;
}

/** `program` is the path of an executable file. */
export function parseAppCommand(program: string, args: string[]): AppCommand {
  const name = basename(program);
  const at = name === "flatpak" || name === "snap" ? indexOfApp(args) : -1;
  const target = args[at];
  if (target !== undefined) {
    const split: Pick<AppCommand, "start" | "args"> = {
      start: [program, ...args.slice(0, at + 1)],
      args: args.slice(at + 1),
    };
    if (name === "snap") return { ...split, name: snapNamed(target).app, packaged: snapNamed(target) };
    const id = FLATPAK_REF.exec(target)?.[1];
    const opensShell = split.start.some((word) => /^--command=(.*\/)?(ba)?sh$/.test(word));
    if (id) return { ...split, name: opensShell ? "sh" : id, packaged: { kind: "flatpak", id } };
  }
  // Flatpak exports a script for each app, named by its id. That has no place for the options of `flatpak run`.
  const flatpak = FLATPAK_REF.test(name) && /flatpak run /.test(scriptText(program) ?? "") && findProgram("flatpak");
  if (flatpak) return { start: [flatpak, "run", name], args, name, packaged: { kind: "flatpak", id: name } };
  return { start: [program], args, name, packaged: snapBehind(program) };
}

/** The runtime folder of the user's own systemd, where that runs. It makes the scope that a snap must start in. */
export function userSystemdFolder(): string | undefined {
  const folder = `/run/user/${userId()}`;
  return existsSync(`${folder}/systemd/private`) && findProgram("systemd-run") ? folder : undefined;
}

/** Root needs no systemd of its own: `snap run` then asks the system's for a scope. */
export const snapsCanRun = (): boolean =>
  existsSync("/run/snapd.socket") && (userId() === 0 || userSystemdFolder() !== undefined);
