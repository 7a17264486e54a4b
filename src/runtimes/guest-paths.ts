// What a sandbox and a container look like from inside.
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { selfCommand } from "../base/system/programs.ts";
import type { RuntimeInstance } from "./runtime.ts";

/** Not under /home: the staging folder keeps its path, and its mount point must not lie where the guest can write. */
export const HOME = "/glovebox/home";
/** The profile folder's name in the home. */
export const PROFILE = ".glovebox";
/** Empty at each start, even in a container that persists. */
const RUNTIME = "/dev/shm/glovebox";
export const USER = "agent";
export const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/games";

export type Mount = [source: string, target: string];

/** The files that make up glovebox, and the command that starts a guest from them. */
export function guestProgram(): { mounts: Mount[]; argv: string[] } {
  const [executable, ...args] = selfCommand("__guest");
  const main = args.find((arg) => arg.endsWith("main.ts"));
  const program = "/glovebox/bin/glovebox";
  const sources = main
    ? ["src", "node_modules", "package.json"].map(
        (name): Mount => [realpathSync(join(dirname(main), "..", name)), `/glovebox/source/${name}`],
      )
    : [];
  // Deno's child_process rewrites the arguments that follow its own path, wherever that stands in a command.
  const source = main ? executable.replace(/\/(?=[^/]*$)/, "/./") : executable;
  return {
    mounts: [[source, program], ...sources],
    argv: [program, ...args.map((arg) => (arg === main ? "/glovebox/source/src/main.ts" : arg))],
  };
}

/** A confined guest's folders and environment. `files` is the staging folder's path inside. */
export function confinedGuest(
  files: string,
  environment: Record<string, string>,
  path: string,
): RuntimeInstance["guest"] {
  return {
    folders: { runtime: RUNTIME, files, profile: join(HOME, PROFILE) },
    environment: { ...environment, HOME, USER, LOGNAME: USER, SHELL: "/bin/bash", PATH: path },
  };
}

/** D-Bus refuses a user who has no entry. */
export const accountFiles = (uid: number, gid: number): Record<string, string> => ({
  passwd: `root:x:0:0::/root:/bin/sh\n${USER}:x:${uid}:${gid}::${HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `root:x:0:\n${USER}:x:${gid}:\nnogroup:x:65534:\n`,
});
