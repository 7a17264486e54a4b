// Faults at the moments that a random round seldom hits.
import { afterEach, beforeEach, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { alive, inspect } from "../support/processes.ts";

let home, server;
beforeEach(async () => {
  home = makeHome();
  server = await home.serve();
});
afterEach(() => home.close());

async function recorder(name, where = { size: "400x300" }) {
  const command = `xterm -T ${name} -e sh -c 'stty -icanon -echo; exec cat >${name}'`;
  const { pid, files_dir } = await server.ok("launch_app", { command, ...where });
  const path = join(files_dir, name);
  await eventually(() => existsSync(path));
  return { pid, text: () => readFileSync(path, "utf8") };
}

/** Types a long text, and kills a process while that is under way. */
async function killWhileTyping(app, pid) {
  const typing = server.fails("type_text", { text: `${"a".repeat(49)}\n`.repeat(400) });
  await eventually(app.text);
  process.kill(pid, "SIGKILL");
  return typing;
}

test("typing stops when its app is killed, and the rest goes to no other", async () => {
  const behind = await recorder("behind");
  const front = await recorder("front", { instance: 2 });
  const { error, sent } = await killWhileTyping(front, front.pid);
  expect(error).toBe('xterm was ended by SIGKILL: the window "front" has closed');
  expect(sent).toBeLessThan(20_000);
  await eventually(async () => (await server.ok("window_info")).active?.title === "behind");
  await server.ok("type_text", { text: "!" });
  await eventually(() => behind.text().endsWith("!"));
  expect(behind.text().length).toBeLessThanOrEqual(101);
  process.kill(behind.pid, "SIGKILL");
  await eventually(() => !alive(behind.pid));
  expect((await server.ok("click", { x: 9, y: 9 })).warnings).toEqual([expect.stringContaining("ended by SIGKILL")]);
  await server.fails("type_text", { text: "?" });
});

test("typing stops when the window manager is killed, and the next call waits for the new one", async () => {
  const app = await recorder("typed");
  const { error } = await killWhileTyping(app, inspect(home, 2).pid(/openbox/));
  expect(error).toContain("the window manager died");
  expect((await server.ok("type_text", { text: "!" })).window).toBe("typed");
  await eventually(() => app.text().endsWith("!"));
});

test("a server that is killed after its action, while that is observed, frees the input", async () => {
  const app = await recorder("typed");
  const killed = await home.serve();
  const typing = killed.call("type_text", { text: "a", settle_ms: 5000, instance: 2 });
  await eventually(app.text);
  process.kill(killed.pid, "SIGKILL");
  await expect(typing).rejects.toThrow("Connection closed");
  await server.ok("type_text", { text: "!" }, { timeout: 15_000 });
  await eventually(() => app.text() === "a!");
});

test("keys that press a crashed page's Reload button are not said to have reached the page", async () => {
  await server.ok("launch_app", {
    command: "chromium data:text/html,<title>Alive</title>Alive<input/autofocus>",
    size: "800x600",
  });
  const text = () => server.call("browser", { action: "text" });
  for (const { pid, command } of inspect(home, 2).processes)
    if (/type=renderer/.test(command)) process.kill(pid, "SIGKILL");
  await eventually(async () => /has crashed/.test((await text()).error));
  // The page is back long before the last key.
  const { warnings } = await server.ok("type_text", { text: ` ${"a".repeat(3000)}` });
  expect(warnings).toEqual([expect.stringContaining("crashed")]);
  await eventually(async () => (await text()).text?.includes("Alive"));
  await eventually(async () => !(await server.ok("type_text", { text: "!" })).warnings);
  const js = "document.activeElement.value";
  expect((await server.ok("browser", { action: "eval", js })).result).toEndWith("!");
});

test("a hung browser and a half-written file do not outlast a killed guest", async () => {
  const { pid, files_dir } = await server.ok("launch_app", { command: "chromium", size: "600x400" });
  writeFileSync(join(files_dir, ".glovebox-0123456789ab.partial"), "half");
  writeFileSync(join(files_dir, "mine.partial"), "");
  const instance = inspect(home, 2);
  process.kill(pid, "SIGSTOP");
  process.kill(instance.pid(/__guest/), "SIGKILL");
  await instance.gone();
  expect(alive(pid)).toBe(false);
  await server.ok("launch_app", { command: "xterm", size: "400x300" });
  expect(readdirSync(files_dir)).toEqual(["mine.partial"]);
});

test("a server and an instance whose executable was replaced start the new one, and say so where it was removed", async () => {
  const binary = join(home.folder, "glovebox");
  const install = () => {
    copyFileSync(BINARY, `${binary}.new`);
    renameSync(`${binary}.new`, binary);
  };
  install();
  const older = await home.serve({}, [binary]);
  install();
  await older.ok("launch_app", { command: "xterm", size: "400x300" });
  install();
  expect((await home.cli(["restart", "2"])).code).toBe(0);
  rmSync(binary);
  expect((await older.fails("launch_app", { command: "xterm" })).error).toBe(`${binary} has been moved or removed`);
  expect((await home.cli(["restart", "2"])).stderr).toContain("has been moved or removed");
  expect((await older.ok("window_info")).count).toBe(1);
});

test("a server that is suspended in a batch loses the input to one that waits, and its other steps are refused", async () => {
  const app = await recorder("typed");
  const holder = await home.serve({ GLOVEBOX_TOOLS: "desktop,computer" });
  const env = await home.reach(2);
  const isButtonDown = async () => {
    const script = `import gi; gi.require_version("Gdk", "3.0"); from gi.repository import Gdk
print(bool(Gdk.get_default_root_window().get_pointer().mask & Gdk.ModifierType.BUTTON1_MASK))`;
    return JSON.parse((await run(["/usr/bin/python3", "-c", script], env)).stdout.toLowerCase());
  };
  const pressButton = () => holder.ok("computer", { action: "left_mouse_down", coordinate: [200, 200], instance: 2 });
  await pressButton();
  const steps = [
    { tool: "type_text", args: { text: "a" } },
    { tool: "wait_ms", args: { ms: 3000 } },
    { tool: "type_text", args: { text: "c" } },
  ];
  expect(await isButtonDown()).toBe(true);
  const batch = holder.fails("batch", { steps, instance: 2 });
  await eventually(app.text);
  process.kill(holder.pid, "SIGSTOP");
  try {
    const { warnings } = await server.ok("type_text", { text: "b" });
    expect(warnings.join()).toContain(`held by the client in process ${holder.pid}, which is suspended`);
    expect(await isButtonDown()).toBe(false);
  } finally {
    process.kill(holder.pid, "SIGCONT");
  }
  expect(await batch).toMatchObject({ code: "refused", error: expect.stringContaining("did not answer") });
  await pressButton();
  await holder.ok("type_text", { text: "d", instance: 2 });
  await eventually(() => app.text().endsWith("d"));
  expect(app.text()).toBe("abd");
});

test("those who wait behind a running client are told who it is, and go ahead after its batch", async () => {
  const app = await recorder("typed");
  const holder = await home.serve({ GLOVEBOX_TOOLS: "desktop,workspace" });
  const name = `the client in process ${holder.pid}`;
  const heldBy = async () => (await server.ok("list_instances")).instances[0].held_by;
  expect(await heldBy()).toBeUndefined();
  const steps = [
    { tool: "type_text", args: { text: "a" } },
    { tool: "terminal_execute", args: { command: "until [ -e go ]; do sleep 0.1; done" } },
    { tool: "type_text", args: { text: "b" } },
  ];
  const batch = holder.ok("batch", { steps, instance: 2 });
  await eventually(app.text);
  expect(await heldBy()).toBe(name);

  let [progress, stderr] = ["", ""];
  const typing = server.ok("type_text", { text: "c" }, { onprogress: ({ message }) => (progress = message) });
  const command = spawn(BINARY, ["type-text", "c", "--json"], { env: home.env });
  const exited = once(command, "exit");
  command.stderr.on("data", (chunk) => (stderr += chunk));
  await eventually(() => progress.endsWith(`waits for the input, which ${name} holds`));
  await eventually(() => stderr.includes(`Waiting for the input, which ${name} holds.`));

  await holder.ok("write_file", { path: "go", content: "", instance: 2 });
  expect([(await batch).completed, (await typing).warnings, (await exited)[0]]).toEqual([3, undefined, 0]);
  await eventually(() => app.text() === "abcc");
  await eventually(async () => !(await heldBy()));
});
