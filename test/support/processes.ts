import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./glovebox.ts";

export function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const alive = (pid) => /^State:\s+[^ZX]/m.test(proc(pid, "status"));

/** The folders of a home's instances, each named `NUMBER-RUN`. */
export function runFolders(home) {
  const runtime = join(home.env.GLOVEBOX_HOME, "run");
  return existsSync(runtime) ? readdirSync(runtime).filter((name) => /^\d+-[0-9a-f]{12}$/.test(name)) : [];
}

/** The processes of a running instance, as /proc shows them: those that carry its run id, and their descendants. */
export function inspect(home, instance) {
  const name = runFolders(home).find((one) => one.startsWith(`${instance}-`));
  const all = readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && alive(pid))
    .map((pid) => ({
      pid: Number(pid),
      parent: Number(/^PPid:\s+(\d+)/m.exec(proc(pid, "status"))?.[1]),
      command: proc(pid, "cmdline").replaceAll("\0", " ").trim(),
    }));
  const run = name.split("-")[1];
  const found = new Set(all.filter(({ pid }) => proc(pid, "environ").includes(`GLOVEBOX_RUN=${run}`)));
  for (const { pid } of found) for (const other of all) if (other.parent === pid) found.add(other);
  const processes = [...found];
  const folder = join(home.env.GLOVEBOX_HOME, "run", name);
  return {
    run,
    folder,
    processes,
    /** The last process whose command line matches. */
    pid(pattern) {
      const match = processes.findLast(({ command }) => pattern.test(command));
      if (!match) throw new Error(`No process of instance ${instance} matches ${pattern}`);
      return match.pid;
    },
    left: () => processes.filter(({ pid }) => alive(pid)).map(({ command }) => command),
    ended: () => eventually(() => !processes.some(({ pid }) => alive(pid)), `the processes of instance ${instance} go`),
    gone: () =>
      eventually(
        () => !existsSync(folder) && !processes.some(({ pid }) => alive(pid)),
        `the processes and folder of instance ${instance} go`,
      ),
  };
}
