import { afterAll, afterEach, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { runInside, SCRIPT_RUNNER } from "../support/inside.ts";
import { alive, inspect } from "../support/processes.ts";

setDefaultTimeout(90_000);
const XTERM = { command: "xterm", size: "400x300" };
let host, home;
beforeAll(async () => {
  host = await startHost();
});
afterEach(() => home.close());
afterAll(() => host.close());

test("an instance shows in a titled window, follows its size, and ends when it is closed", async () => {
  home = makeHome(host.settings);
  const server = await home.serve();
  expect((await server.ok("status")).host_display).toBe(host.display);
  await server.ok("launch_app", { ...XTERM, name: "Živa's bank" });
  const window = await host.window(2);
  expect(await host.witness("xdotool", "getwindowname", window)).toBe("Glovebox 2: Ziva's bank");
  expect(await host.witness("xdotool", "search", "--class", "xterm")).toBe("");

  await host.witness("xdotool", "windowsize", window, "900", "640");
  await eventually(async () => (await server.ok("get_screen_size")).width === 900);
  expect((await server.ok("screenshot")).image_size).toEqual([900, 640]);
  await eventually(async () => (await server.ok("window_info")).active.width > 880);
  const pointer = await host.witness("xdotool", "getmouselocation");
  await server.ok("click", { x: 880, y: 600 });
  expect((await server.ok("window_info")).pointer).toEqual([880, 600]);
  expect(await host.witness("xdotool", "getmouselocation")).toBe(pointer);

  const instance = inspect(home, 2);
  await host.witness("wmctrl", "-i", "-c", window);
  await instance.gone();
  expect((await server.fails("screenshot")).code).toBe("not-found");
});

test("DISPLAY with a screen number is the host, unless it is an instance", async () => {
  home = makeHome({ GLOVEBOX_HEADLESS: "", DISPLAY: `${host.display}.0`, XAUTHORITY: host.authority });
  await (await home.serve()).ok("launch_app", XTERM);
  expect(await host.witness("xdotool", "getwindowname", await host.window(2))).toBe("Glovebox 2: xterm");
  const { DISPLAY, XAUTHORITY } = await home.reach(2);
  expect((await (await home.serve({ DISPLAY, XAUTHORITY })).ok("status")).host_display).not.toBe(DISPLAY);
});

test("a host display that does not answer is a warning, or an error where a window was asked for", async () => {
  const ended = await startHost({ manager: false });
  await ended.close();
  home = makeHome(ended.settings);
  expect((await (await home.serve()).fails("launch_app", XTERM)).error).toContain("does not answer");
  const lenient = await home.serve({ GLOVEBOX_HEADLESS: "" });
  expect((await lenient.ok("launch_app", XTERM)).warnings.join()).toContain("headless");
});

test("only a holder of the cookie reaches an instance's display", async () => {
  home = makeHome();
  await (await home.serve()).ok("launch_app", XTERM);
  const env = await home.reach(2);
  expect((await run(["xdotool", "getdisplaygeometry"], env)).stdout).toBe("400 300\n");
  expect((await run(["xdotool", "getdisplaygeometry"], { ...env, XAUTHORITY: "/dev/null" })).code).not.toBe(0);
});

test("--attach adopts another X server, never the host's, and leaves it running", async () => {
  const foreign = await startHost({ size: "640x480", manager: false });
  try {
    home = makeHome(host.settings);
    const attach = (display, more) => home.cli(["start-display", "--no-browser", "--attach", display], more);
    expect((await attach(host.display)).code).toBe(4);
    expect((await attach(foreign.display)).code).toBe(3);
    expect((await attach("nonsense")).code).toBe(2);
    for (const _ of ["first", "repeated"])
      expect((await attach(foreign.display, { XAUTHORITY: foreign.authority })).code).toBe(0);
    const server = await home.serve();
    expect(await server.ok("click", { x: 12, y: 34 })).toMatchObject({ instance: 1, display: foreign.display });
    expect(await foreign.witness("xdotool", "getmouselocation")).toStartWith("x:12 y:34");
    const { pid } = await server.ok("launch_app", { command: "xterm", instance: 1 });
    expect((await home.cli(["stop", "1"])).code).toBe(0);
    expect(alive(pid)).toBe(false);
    expect(await foreign.witness("xdotool", "getdisplaygeometry")).toBe("640 480");
  } finally {
    await foreign.close();
  }
});

/** Runs a script where /tmp/.X11-unix, the X locks and the abstract sockets are the test's alone. */
async function withOwnDisplays(script) {
  const fresh = ["--dev-bind", "/", "/", "--tmpfs", "/tmp", "--bind", home.folder, home.folder];
  const apart = ["--ro-bind", BINARY, BINARY, "--unshare-net", "--unshare-pid", "--die-with-parent", "--proc", "/proc"];
  const { stdout, stderr } = await run(["bwrap", ...fresh, ...apart, "sh", "-c", script], { ...home.env, BINARY });
  return stdout + stderr;
}

test("with the desktop on :1, instance 1 goes elsewhere, and no number reaches the desktop", async () => {
  home = makeHome({ GLOVEBOX_HEADLESS: "" });
  const ask = (instance) => {
    const params = { name: "click", arguments: { x: 7, y: 7, instance } };
    const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    return `rm -f ~/reply; (echo '${request}'; until [ -s ~/reply ]; do sleep 0.05; done) | $BINARY >~/reply; cat ~/reply`;
  };
  const output = await withOwnDisplays(`
    Xvfb :1 -screen 0 800x600x24 -noreset -nolisten tcp -displayfd 1 >~/ready 2>/dev/null &
    until [ -s ~/ready ]; do sleep 0.05; done
    ${ask(0)}; ${ask(1)}
    $BINARY start-display 400x300 --no-browser; ${ask(1)}
    DISPLAY=:1 xdotool search --name 'Glovebox 1' getwindowname getmouselocation`);
  expect(output).toContain("instance 0 is not running");
  expect(output).toContain("instance 1 is not running");
  expect(output).toContain('\\"ok\\":true,\\"action\\":\\"click\\",\\"instance\\":1,\\"display\\":\\":301\\"');
  expect(output).toContain("Glovebox 1: desktop\nx:400 y:300");
});

test("a stale X lock and socket are cleared", async () => {
  home = makeHome();
  const output = await withOwnDisplays(`
    mkdir -m 1777 /tmp/.X11-unix; touch /tmp/.X11-unix/X1; echo 4000000 >/tmp/.X1-lock
    $BINARY start-display 400x300 --no-browser && $BINARY env 1`);
  expect(output).toMatch(/DISPLAY='?:1'?\n/);
});

test("apps get a built environment", async () => {
  const outside = { WAYLAND_DISPLAY: "wayland-9", SSH_AUTH_SOCK: "/none", API_TOKEN: "secret", ASKED_FOR: "a b" };
  home = makeHome({ ...host.settings, ...outside, DBUS_SESSION_BUS_ADDRESS: "unix:path=/none", TZ: "Asia/Tokyo" });
  const server = await home.serve({ GLOVEBOX_PASS_ENV: "ASKED_FOR,WAYLAND_DISPLAY,DISPLAY" });
  const launched = await server.ok("launch_app", { ...XTERM, command: SCRIPT_RUNNER });
  const env = Object.fromEntries((await runInside(launched, "env")).split("\n").map((line) => line.split(/=(.*)/)));
  expect(env).toMatchObject({ DISPLAY: launched.display, HOME: home.folder, TZ: "Asia/Tokyo", ASKED_FOR: "a b" });
  for (const name of ["WAYLAND_DISPLAY", "SSH_AUTH_SOCK", "API_TOKEN"]) expect(env[name]).toBeUndefined();
  const { folder } = inspect(home, 2);
  for (const name of ["XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "XAUTHORITY"]) expect(env[name]).toContain(folder);
});

test("GLOVEBOX_PRIVATE_HOME gives a home that a name keeps", async () => {
  home = makeHome({ GLOVEBOX_PRIVATE_HOME: "1", XDG_CONFIG_HOME: "/nonexistent" });
  writeFileSync(join(home.folder, "mine"), "");
  const server = await home.serve();
  const visit = async (name) => {
    const launched = await server.ok("launch_app", { ...XTERM, command: SCRIPT_RUNNER, name });
    const seen = await runInside(launched, "ls ~; echo $XDG_CONFIG_HOME; touch ~/note");
    await server.ok("close_instance", { instance: launched.instance });
    return seen;
  };
  expect([await visit("a"), await visit(""), await visit("a")]).toEqual(["", "", "note"]);
  expect(existsSync(join(home.folder, "note"))).toBe(false);
});
