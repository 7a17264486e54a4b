// A machine within the machine: its own processes, network and /tmp. All that is found there is the harness's own, so
// it may be killed or filled, and whatever is left over can be counted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BINARY, ROOT } from "../support/glovebox.ts";
import { alive } from "../support/processes.ts";

/** Another file system, which stays writable when /tmp is full. */
export const ASIDE = "/tmp/aside";

/** Runs a module's generator `main(options)` in an enclosure, and yields what it yields. */
export async function* enclosed(module, options, diskMb) {
  const kept = [ROOT, BINARY, process.execPath].flatMap((path) => ["--bind", path, path]);
  const mounts = ["--size", String(diskMb * 2 ** 20), "--perms", "1777", "--tmpfs", "/tmp", "--tmpfs", ASIDE];
  const walls = ["--unshare-pid", "--unshare-net", "--die-with-parent", "--proc", "/proc"];
  const script = `const { main } = await import(${JSON.stringify(join(import.meta.dirname, module))});
    for await (const result of main(${JSON.stringify(options)})) await Bun.write(Bun.stdout, JSON.stringify(result) + "\\n");
    process.exit();`;
  const argv = ["--dev-bind", "/", "/", ...walls, ...mounts, ...kept, process.execPath, "--eval", script];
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

export function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** Every process but the enclosure's first and this one. `run` is the id that it, or its session's leader, carries. */
export function census() {
  const runOf = (pid) => /(?:GLOVEBOX_RUN|--glovebox-run)=(\w+)/.exec(proc(pid, "environ") + proc(pid, "cmdline"))?.[1];
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid && alive(pid))
    .map((pid) => {
      const [, , , session] = proc(pid, "stat").split(") ").at(-1).split(" ").map(Number);
      const command = proc(pid, "cmdline").replaceAll("\0", " ").trim();
      return { pid, command, run: runOf(pid) ?? runOf(session) };
    });
}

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
 * service counts only once there are no servers.
 */
export function leftovers(instances, servers) {
  const runs = instances.map(({ run }) => run);
  const displays = instances.map(({ display }) => display.slice(1));
  const excused = (text) => servers.length > 0 && /vision[- ]service|glovebox-vision\.sock/.test(text);
  const processes = census()
    .filter(({ pid, run, command }) => !runs.includes(run) && !servers.includes(pid) && !excused(command))
    .map(({ command }) => `process ${command.slice(0, 100)}`);
  const files = entriesBelow("/tmp").filter(({ path, socket }) => {
    const display = /^\/tmp\/\.X(?:11-unix\/X)?(\d+)(?:-lock)?$/.exec(path)?.[1];
    if (display) return !displays.includes(display);
    return (socket || /\/run\/\d+-\w{12}$/.test(path)) && !runs.some((run) => path.includes(run)) && !excused(path);
  });
  const locks = proc("self", "net/unix").match(/@glovebox-\S+/g) ?? [];
  return [...processes, ...files.map(({ path }) => path), ...locks];
}
