import { afterEach, beforeEach, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome } from "../support/glovebox.ts";
import { alive, inspect, runFolders } from "../support/processes.ts";

setDefaultTimeout(90_000);
const XTERM = { command: "xterm", size: "400x300" };
/** Leaves behind a process in a session of its own, and one that ignores SIGTERM. */
const STUBBORN = { ...XTERM, command: `sh -c 'setsid sleep 600 & (trap "" TERM HUP; exec sleep 601) & exec xterm'` };
let home, server;
beforeEach(async () => {
  home = makeHome();
  server = await home.serve();
});
afterEach(() => home.close());

/** Another program may take the number as soon as it is free, and then the lock is its own. */
function holdsDisplay(display, guest) {
  const [lock, socket] = [`/tmp/.X${display.slice(1)}-lock`, `/tmp/.X11-unix/X${display.slice(1)}`];
  return existsSync(lock) ? Number(readFileSync(lock, "utf8")) === guest : existsSync(socket);
}

test.each([
  ["supervisor", /__supervisor/],
  ["guest", /__guest/],
  ["X server", /Xvfb/],
])("killing the %s leaves no process, socket or lock", async (_, victim) => {
  const { display } = await server.ok("launch_app", STUBBORN);
  const instance = inspect(home, 2);
  expect(instance.left()).toContain("sleep 601");
  expect(holdsDisplay(display, instance.pid(/__guest/))).toBe(true);
  process.kill(instance.pid(victim), "SIGKILL");
  await instance.gone();
  expect(holdsDisplay(display, instance.pid(/__guest/))).toBe(false);
  expect((await server.fails("screenshot")).error).toBe("instance 2 is not running");
  expect((await server.ok("list_instances")).count).toBe(0);
});

test("an action counts although its instance ends before it has been observed", async () => {
  await server.ok("launch_app", XTERM);
  const supervisor = inspect(home, 2).pid(/__supervisor/);
  const pressing = home.cli(["press-keys", "a", "--settle-ms=5000", "--observe=screenshot", "--json", "--debug"]);
  const log = join(home.env.GLOVEBOX_HOME, "logs/2.log");
  await eventually(() => existsSync(log) && readFileSync(log, "utf8").includes("supervisor: guest press"));
  // By its answer to this, the supervisor has done what follows that line.
  await server.ok("get_screen_size");
  process.kill(supervisor, "SIGKILL");
  const pressed = JSON.parse((await pressing).stdout);
  expect(pressed).toMatchObject({ ok: true, keys: ["a"], observed: false });
  expect(pressed.observe_error).toContain("instance 2 is not running");
});

test("what a killed pair leaves is cleared by the next launch", async () => {
  await server.ok("launch_app", STUBBORN);
  const instance = inspect(home, 2);
  const pair = [instance.pid(/__supervisor/), instance.pid(/__guest/)];
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of pair) process.kill(pid, signal);
  await eventually(() => !pair.some(alive));
  expect((await server.ok("launch_app", XTERM)).instance).toBe(2);
  expect(instance.left()).toEqual([]);
});

test("a stopped X server is reported as frozen, and can be closed", async () => {
  await server.ok("launch_app", XTERM);
  const instance = inspect(home, 2);
  process.kill(instance.pid(/Xvfb/), "SIGSTOP");
  const failures = await Promise.all([server.fails("screenshot"), server.fails("click", { x: 5, y: 5 })]);
  for (const { error } of failures) expect(error).toContain("frozen");
  await server.ok("close_instance", { instance: 2 });
  expect(instance.left()).toEqual([]);
});

test("a stopped supervisor can be closed", async () => {
  await server.ok("launch_app", XTERM);
  const instance = inspect(home, 2);
  process.kill(instance.pid(/__supervisor/), "SIGSTOP");
  await server.ok("close_instance", { instance: 2 });
  expect(instance.left()).toEqual([]);
});

test("an instance outlives its server, which prints only JSON-RPC and exits when its input closes", async () => {
  const child = spawn(BINARY, [], { env: home.env, stdio: ["pipe", "pipe", "inherit"] });
  let output = "";
  child.stdout.on("data", (bytes) => {
    output += bytes;
  });
  const params = { name: "launch_app", arguments: { ...XTERM, command: "sh -c 'echo noise; exec xterm'" } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  await eventually(() => output.endsWith("\n"));
  child.stdin.end();
  await once(child, "close");
  expect(JSON.parse(output).id).toBe(1);
  expect((await server.ok("window_info", { instance: 2 })).count).toBe(1);
  expect((await server.ok("app_log", { instance: 2 })).lines).toContain("noise");
});

test("with GLOVEBOX_CLEANUP_ON_EXIT a killed server takes its own instances along, and no others", async () => {
  await server.ok("launch_app", XTERM);
  const tied = await home.serve({ GLOVEBOX_CLEANUP_ON_EXIT: "yes" });
  await tied.ok("launch_app", XTERM);
  const instance = inspect(home, 3);
  process.kill(tied.pid, "SIGKILL");
  await instance.gone();
  expect((await server.ok("list_instances")).instances).toMatchObject([{ instance: 2, up: true }]);
});

test("a cancelled launch leaves no instance", async () => {
  const cancel = new AbortController();
  const launch = server.call("launch_app", { command: "sh -c 'touch begun; sleep 600'" }, { signal: cancel.signal });
  await eventually(() => existsSync(join(home.env.GLOVEBOX_HOME, "files/2/begun")));
  const instance = inspect(home, 2);
  cancel.abort();
  await launch.catch(() => {});
  await instance.gone();
  expect(runFolders(home)).toEqual([]);
});

test("restart keeps the number and files, starts the app again, and stays the default", async () => {
  const { files_dir, pid } = await server.ok("launch_app", XTERM);
  writeFileSync(join(files_dir, "kept.txt"), "");
  await server.ok("screenshot");
  expect((await home.cli(["restart", "2"])).code).toBe(0);
  expect(alive(pid)).toBe(false);
  expect(await server.ok("window_info")).toMatchObject({ instance: 2, count: 1 });
  expect((await server.ok("screenshot")).width).toBe(400);
  expect((await server.ok("list_files")).files).toMatchObject([{ name: "kept.txt" }]);
  expect((await home.cli(["restart", "7"])).code).toBe(3);
});

test("a killed window manager is started again", async () => {
  await server.ok("launch_app", XTERM);
  process.kill(inspect(home, 2).pid(/openbox/), "SIGKILL");
  const { window } = await server.ok("launch_app", { command: "xterm -T second", instance: 2 });
  expect(window.title).toBe("second");
});
