import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { logDropped } from "../debug.ts";
import { errno, Failure } from "../errors.ts";

const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

/** The caller's PATH, then the system's folders: some clients pass a short one, or none. */
export const searchPath = (): string =>
  [...new Set(`${process.env.PATH ?? ""}:${SYSTEM_PATH}`.split(":").filter((folder) => folder.startsWith("/")))].join(
    ":",
  );

function isProgram(path: string): boolean {
  if (!existsSync(path)) return false;
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch (cause) {
    if (errno(cause) !== "EACCES") logDropped(`looking at ${path}`, cause);
    return false;
  }
}

/** Where a program is: a name is looked up on the PATH, a path resolves in `folder`. */
export function findProgram(name: string, folder = "/"): string | undefined {
  if (name.includes("/")) return [resolve(folder, name)].find(isProgram);
  return searchPath()
    .split(":")
    .map((entry) => join(entry, name))
    .find(isProgram);
}

/** The kernel adds " (deleted)" to the path once an upgrade has replaced the file. */
const ownExecutable = (): string => process.execPath.replace(/ \(deleted\)$/, "");

/** The argument list that starts glovebox again: the executable alone, or a runtime and the source. */
export function selfCommand(...args: string[]): [string, ...string[]] {
  if (import.meta.url.includes("/$bunfs/")) return [ownExecutable(), ...args];
  const main = fileURLToPath(new URL("../../main.ts", import.meta.url));
  return "Deno" in globalThis ? [ownExecutable(), "run", "-A", main, ...args] : [ownExecutable(), main, ...args];
}

/** An upgrade may put the executable elsewhere, under a process that still runs. */
export function requireOwnExecutable(fix: string): void {
  if (!isProgram(ownExecutable())) throw new Failure("refused", `${ownExecutable()} has been moved or removed`, fix);
}

/** The environment for another glovebox process, less the variables that would turn it into plain Bun. */
export function selfEnvironment(extra: Record<string, string | undefined> = {}): NodeJS.ProcessEnv {
  const { BUN_BE_BUN, BUN_OPTIONS, GLOVEBOX_RUN, ...kept } = process.env;
  return { ...kept, ...extra };
}
