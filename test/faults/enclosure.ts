// A machine within the machine: its own processes, network and /tmp. All that is found there is the harness's own, so
// it may be killed or filled, and whatever is left over can be counted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BINARY, ROOT } from "../support/glovebox.ts";
import { alive, proc } from "../support/processes.ts";

/** Another file system, which stays writable when /tmp is full. */
export const ASIDE = "/tmp/aside";

/** Runs a module's generator `main(options)` in an enclosure, and yields what it yields. `hidden` folders are empty there. */
export async function* enclosed(module, options, diskMb, hidden = []) {
  const kept = [ROOT, BINARY, process.execPath].flatMap((path) => ["--bind", path, path]);
  const mounts = ["--size", String(diskMb * 2 ** 20), "--perms", "1777", "--tmpfs", "/tmp", "--tmpfs", ASIDE];
  mounts.push(...hidden.flatMap((folder) => ["--tmpfs", folder]));
  const walls = ["--unshare-pid", "--unshare-net", "--die-with-parent", "--proc", "/proc"];
  const script = `const { main } = await import(${JSON.stringify(join(import.meta.dirname, module))});
    for await (const result of main(${JSON.stringify(options)})) await Bun.write(Bun.stdout, JSON.stringify(result) + "\\n");
    process.exit();`;
  // For root, bubblewrap covers parts of the enclosure's /proc, and a sandbox within could then mount none of its own.
  const command = [...(process.getuid() === 0 ? ["unshare", "--mount-proc"] : []), process.execPath, "--eval", script];
  const argv = ["--dev-bind", "/", "/", ...walls, ...mounts, ...kept, ...command];
  const child = spawn("bwrap", argv, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  try {
    for await (const line of createInterface(child.stdout)) yield JSON.parse(line);
    const [code, signal] = await closed;
    if (code !== 0) throw new Error(`${module} ended with ${code ?? signal}`);
  } finally {
    child.kill("SIGKILL");
  }
}

/**
 * Every process but the enclosure's first and this one. `run` is the id that it carries, or its session's leader, or an
 * ancestor, or else any process in its container. `inner` is its id in its own sandbox or container.
 */
export function census() {
  const runOf = (pid) => /(?:GLOVEBOX_RUN|--glovebox-run)=(\w+)/.exec(proc(pid, "environ") + proc(pid, "cmdline"))?.[1];
  const all = readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid && alive(pid))
    .map((pid) => {
      const [, parent, , session] = proc(pid, "stat").split(") ").at(-1).split(" ").map(Number);
      const command = proc(pid, "cmdline").replaceAll("\0", " ").trim();
      const inner = Number(/^NSpid:\s+\d+\s+(\d+)/m.exec(proc(pid, "status"))?.[1] ?? pid);
      return { pid, parent, inner, command, run: runOf(pid) ?? runOf(session) };
    });
  const byPid = new Map(all.map((one) => [one.pid, one]));
  const lineage = (one) => (one ? [one, ...lineage(byPid.get(one.parent))] : []);
  const monitorOf = (one) => lineage(one).find(({ command }) => /^\S*conmon /.test(command));
  const inContainer = (monitor) => monitor && all.find((one) => one.run && monitorOf(one) === monitor);
  return all.map((one) => ({ ...one, run: (lineage(one).find(({ run }) => run) ?? inContainer(monitorOf(one)))?.run }));
}

/** The commands of an instance's own processes, and not of those that start them. */
export const PROCESSES = {
  supervisor: /^\S+ __supervisor/,
  guest: /^\S+ __guest/,
  display: /^\S*X(vfb|ephyr) /,
};

/** The paths below a folder, which may change meanwhile. */
function entriesBelow(folder) {
  if ([ASIDE, ROOT].includes(folder)) return [];
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return [{ path, socket: entry.isSocket() }, ...(entry.isDirectory() ? entriesBelow(path) : [])];
    });
  } catch {
    return [];
  }
}

/**
 * The processes, sockets, locks and run folders that belong to none of `instances` and none of `servers`. The vision
 * service counts only once there are no servers. `host` stands for the person's desktop, where there is one.
 */
export function leftovers(instances, servers, host = { pids: [] }) {
  const runs = instances.map(({ run }) => run);
  const displays = [...instances, host].map(({ display }) => display?.slice(1));
  const known = [...servers, ...host.pids];
  const excused = (text) => servers.length > 0 && /vision[- ]service|glovebox-vision\.sock/.test(text);
  const processes = census()
    .filter(({ pid, run, command }) => !runs.includes(run) && !known.includes(pid) && !excused(command))
    .map(({ command }) => `process ${command.slice(0, 100)}`);
  const files = entriesBelow("/tmp").filter(({ path, socket }) => {
    const display = /^\/tmp\/\.X(?:11-unix\/X)?(\d+)(?:-lock)?$/.exec(path)?.[1];
    if (display) return !displays.includes(display);
    return (socket || /\/run\/\d+-\w{12}$/.test(path)) && !runs.some((run) => path.includes(run)) && !excused(path);
  });
  const locks = proc("self", "net/unix").match(/@glovebox-\S+/g) ?? [];
  return [...processes, ...files.map(({ path }) => path), ...locks];
}
