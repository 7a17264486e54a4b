import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { eventually, makeHome, run } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { inspect } from "../support/processes.ts";
import { serveSite } from "../support/site.ts";
import { asPerson } from "../support/takeover.ts";

setDefaultTimeout(120_000);
const BROWSER = process.env.GLOVEBOX_TEST_BROWSER ?? "chromium";
const TOOLS = { GLOVEBOX_TOOLS: "desktop,workspace,devtools", GLOVEBOX_VISION: "none" };

/** A terminal that keeps what is typed into it. The person's are red, which nothing else is. */
const terminal = (title, colour) => `xterm -T ${title} -bg ${colour} -e sh -c 'stty raw; cat >${title}.txt'`;

async function showsRed(server) {
  const data = await sharp((await server.ok("screenshot")).image)
    .removeAlpha()
    .raw()
    .toBuffer();
  return data.includes(Buffer.from(Array(20).fill([255, 0, 0]).flat()));
}

/** What wmctrl sees, and asks for. */
function witness(env) {
  const wmctrl = async (...args) => (await run(["wmctrl", ...args], env)).stdout;
  const shown = async () => Number(/^(\d+) +\*/m.exec(await wmctrl("-d"))?.[1]);
  const placeOf = async (title) => Number(new RegExp(`^\\w+ +(-?\\d+) .*${title}`, "m").exec(await wmctrl("-l"))?.[1]);
  return { wmctrl, shown, placeOf };
}

const titles = async (server) => (await server.ok("window_info")).windows.map(({ title }) => title).sort();

test("without the setting there are four workspaces, and launch_app opens an app on any of them", async () => {
  const home = makeHome(TOOLS);
  try {
    const server = await home.serve();
    const first = await server.ok("launch_app", { command: terminal("one", "white"), workspace: 3, size: "400x300" });
    const second = await server.ok("launch_app", { command: terminal("two", "white"), workspace: 1, instance: 2 });
    expect([first.window.workspace, second.window.workspace]).toEqual([3, 1]);
    expect(await titles(server)).toEqual(["one", "two"]);
    expect((await server.fails("launch_app", { command: "xterm", workspace: 4, instance: 2 })).code).toBe("usage");
    await server.ok("press_keys", { keys: "ctrl+alt+3" });
    expect(await witness(await home.reach(2)).shown()).toBe(1);

    const limited = await home.serve({ GLOVEBOX_WORKSPACES: "0,1" });
    expect(await limited.fails("screenshot", { instance: 2 })).toMatchObject({
      code: "refused",
      error: "instance 2 was started with every workspace allowed, and GLOVEBOX_WORKSPACES is 0,1 here",
    });
    const { code, stdout, stderr } = await home.cli(["list-instances"], { GLOVEBOX_WORKSPACES: "1-9" });
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining("from 0 to 8")]);
  } finally {
    await home.close();
  }
});

describe("with GLOVEBOX_WORKSPACES=1,2,8", () => {
  const home = makeHome({ ...TOOLS, GLOVEBOX_WORKSPACES: "1,2,8" });
  const page = (text, colour) =>
    `<title>Inbox</title><body style="background:${colour}"><button onclick="report('clicked')">${text}</button>`;
  const site = serveSite({ "/own": page("Agent's page", "white"), "/private": page("Private page", "red") });
  let server, x, files;
  const typed = (title) => readFileSync(join(files, `${title}.txt`), "utf8");
  const sendAway = (title) =>
    asPerson(home, 2, async (press) => {
      await press("ctrl+alt+shift+3");
      await eventually(async () => (await x.wmctrl("-l")).match(new RegExp(` 3 .*${title}`)));
    });

  beforeAll(async () => {
    server = await home.serve();
    const launched = await server.ok("launch_app", { command: terminal("own", "white"), size: "800x600" });
    expect(launched.window.workspace).toBe(1);
    [files, x] = [launched.files_dir, witness(await home.reach(2))];
    await server.ok("launch_app", { command: terminal("private", "red"), instance: 2 });
    expect(await showsRed(server)).toBe(true);
    await sendAway("private");
  });
  afterAll(() => Promise.all([home.close(), site.close()]));

  test("tools are refused the others, and do not know their windows", async () => {
    expect(await titles(server)).toEqual(["own"]);
    expect(await showsRed(server)).toBe(false);
    for (const [tool, args] of [
      ["manage_window", { action: "show_workspace", workspace: 3 }],
      ["manage_window", { action: "to_workspace", workspace: 0 }],
      ["launch_app", { command: "xterm", workspace: 3, instance: 2 }],
      ["launch_app", { command: "xterm", workspace: 3 }],
    ]) {
      expect(await server.fails(tool, args)).toMatchObject({
        code: "refused",
        error: expect.stringContaining("only 1, 2, 8"),
      });
    }
    expect((await server.fails("launch_app", { command: "true", instance: 2 })).fix).toContain("handed over");
    const id = String(Number(/^(\w+) .*private/m.exec(await x.wmctrl("-l"))[1]));
    for (const window of ["private", id])
      expect((await server.fails("manage_window", { action: "focus", window })).code).toBe("not-found");
    const waited = async (text) => (await server.ok("wait_for_text", { text, timeout_ms: 100 })).found;
    expect([await waited("own"), await waited("private")]).toEqual([true, false]);

    await server.ok("manage_window", { action: "to_workspace", workspace: 8 });
    await server.ok("manage_window", { action: "show_workspace", workspace: 8 });
    await server.ok("press_keys", { keys: "ctrl+alt+shift+1" });
    await server.ok("manage_window", { action: "focus", window: "own" });
    expect([await x.shown(), await x.placeOf("own")]).toEqual([1, 1]);
  });

  test("keys that switch or send are undone, and those after them are not sent", async () => {
    expect(await server.fails("press_keys", { keys: "ctrl+alt+3 a b c" })).toMatchObject({
      code: "refused",
      error: expect.stringContaining("undid a switch to workspace 3"),
    });
    expect((await server.fails("press_keys", { keys: "ctrl+alt+shift+0" })).error).toContain("move to workspace 0");
    expect([await x.shown(), await x.placeOf("own")]).toEqual([1, 1]);
    await server.ok("type_text", { text: "d" });
    await eventually(() => typed("own"));
    expect([typed("own"), typed("private")]).toEqual(["d", ""]);
  });

  test.each([
    ["wmctrl -s 3", "a switch to workspace 3"],
    ["wmctrl -a private", "a switch to workspace 3"],
    ["xdotool key ctrl+alt+0", "a switch to workspace 0"],
    ["wmctrl -r own -t 3", "a window's move to workspace 3"],
    ["wmctrl -r private -t 1", "a window's move from workspace 3"],
    ["xdotool search --name private set_desktop_for_window -- -1", "a window's move from workspace 3"],
    ["wmctrl -n 2", "the removal of workspaces"],
  ])("a program's request is undone: %s", async (command, what) => {
    const { warnings } = await server.ok("terminal_execute", { command });
    expect(warnings.join()).toContain(`undid ${what}`);
    expect([await x.shown(), await x.placeOf("own"), await x.placeOf("private")]).toEqual([1, 1, 3]);
    expect([await titles(server), await showsRed(server)]).toEqual([["own"], false]);
  });

  test("a sticky window is the agent's, and a new window cannot ask for another workspace", async () => {
    await server.ok("terminal_execute", { command: "xdotool search --name '^own$' set_desktop_for_window -- -1" });
    expect((await server.ok("window_info")).windows).toMatchObject([{ title: "own", workspace: -1 }]);
    await server.ok("manage_window", { action: "to_workspace", window: "own", workspace: 1 });
    const script = `wm title . asks; wm withdraw .; update
      exec xprop -name asks -f _NET_WM_DESKTOP 32c -set _NET_WM_DESKTOP 0
      wm deiconify .`;
    writeFileSync(join(files, "asks.tcl"), script);
    const { window, warnings } = await server.ok("launch_app", { command: "wish asks.tcl", instance: 2 });
    expect([window.workspace, warnings.join()]).toEqual([1, expect.stringContaining("request for workspace 0")]);
    await server.ok("manage_window", { action: "kill", window: "asks" });
  });

  test("no screenshot shows another workspace while a program switches, even over a frozen app", async () => {
    const { pid } = (await server.ok("window_info")).windows[0];
    const env = await home.reach(2);
    const switcher = spawn("sh", ["-c", "while :; do wmctrl -s 3; sleep 0.15; done"], { env, stdio: "ignore" });
    process.kill(pid, "SIGSTOP");
    try {
      for (let shot = 0; shot < 6; shot++) expect(await showsRed(server)).toBe(false);
    } finally {
      process.kill(pid, "SIGCONT");
      switcher.kill();
    }
  });

  test("the person can work there, and the agent gets its own workspace back, also after the manager's death", async () => {
    await asPerson(home, 2, async (press, link) => {
      await press("ctrl+alt+3");
      await eventually(async () => (await x.shown()) === 3);
      await press("p");
      await eventually(() => typed("private") === "p");
      expect((await link.call("watch", { watchOnly: false })).patches).not.toEqual([]);
    });
    expect([await x.shown(), await showsRed(server)]).toEqual([1, false]);
    process.kill(inspect(home, 2).pid(/^\S*openbox/), "SIGKILL");
    expect([await titles(server), await showsRed(server), await x.placeOf("private")]).toEqual([["own"], false, 3]);
  });

  test("a browser's tabs there are in no result, though its windows look alike", async () => {
    await server.ok("launch_app", { command: `${BROWSER} ${site.origin}/private`, instance: 2 });
    const { tab } = await server.ok("browser", { action: "text" });
    const [{ id }] = (await server.ok("parse_screen", { query: "Private page", image: false })).elements;
    await sendAway("Inbox");
    expect((await server.fails("browser", { action: "tabs" })).code).toBe("not-found");

    await server.ok("browser", { action: "navigate", url: `${site.origin}/own` });
    await server.ok("browser", { action: "new_tab", url: `${site.origin}/own?second` });
    const { tabs } = await server.ok("browser", { action: "tabs" });
    expect(tabs.map(({ url }) => url.replace(site.origin, ""))).toEqual(["/own", "/own?second"]);
    for (const action of ["text", "switch_tab", "close_tab"])
      expect((await server.fails("browser", { action, tab })).code).toBe("not-found");
    await server.fails("browser_network", { tab });
    await server.fails("click_element", { id });
    const { raw } = await server.ok("parse_screen", { image: false });
    expect([raw.includes("Agent's page"), /private/i.test(raw)]).toEqual([true, false]);
    const clicked = await server.ok("click_element", { text: "Agent's page", observe: "changes" });
    expect(clicked.raw).not.toMatch(/private/i);
    expect([await site.take("clicked"), site.all("clicked")]).toEqual([true, []]);
    expect([await x.shown(), await showsRed(server)]).toEqual([1, false]);
  });

  test("a native app's window there gives no elements, though its twin is the agent's", async () => {
    const script = `import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
for label in ["Own button", "Private button"]:
    window = Gtk.Window(title="Twin")
    window.add(Gtk.Button(label=label))
    window.maximize()
    window.show_all()
Gtk.main()`;
    writeFileSync(join(files, "twins.py"), script);
    await server.ok("launch_app", { command: "python3 twins.py", instance: 2, workspace: 2 });
    const twins = async () => (await server.ok("window_info")).windows.filter(({ title }) => title === "Twin");
    await eventually(async () => (await twins()).length === 2);
    await server.ok("manage_window", {
      action: "focus",
      window: String(Math.max(...(await twins()).map(({ id }) => id))),
    });
    await server.ok("wait_for_text", { text: "Private button" });
    await sendAway("Twin");
    await server.ok("wait_for_text", { text: "Own button" });
    await server.ok("launch_app", { command: terminal("small", "white"), instance: 2 });
    await server.ok("manage_window", { action: "move", width: 100, height: 60 });
    expect((await server.ok("parse_screen", { image: false })).raw).not.toContain("Private button");
  });
});

test("on an attached display, openbox's own keys and wheel are undone for the agent, and work for the person", async () => {
  const desk = await startHost({ size: "640x480" });
  const home = makeHome({ ...TOOLS, GLOVEBOX_WORKSPACES: "0", GLOVEBOX_HOST_DISPLAY: ":9999" });
  try {
    const attach = ["start-display", "--no-browser", "--attach", desk.display];
    expect(await home.cli(attach, { XAUTHORITY: desk.authority })).toMatchObject({ code: 0 });
    const [server, x] = [await home.serve(), witness(desk.env)];
    const wheel = await server.fails("scroll", { x: 300, y: 200, direction: "down", amount: 1 });
    expect([wheel.code, await x.shown()]).toEqual(["refused", 0]);
    const { files_dir } = await server.ok("launch_app", { command: terminal("own", "white"), instance: 1 });
    await eventually(() => existsSync(join(files_dir, "own.txt")));
    for (const keys of ["super+F2", "ctrl+alt+Right", "shift+alt+Right"]) {
      const { code } = await server.fails("press_keys", { keys });
      expect([code, await x.shown(), await x.placeOf("own")]).toEqual(["refused", 0, 0]);
    }

    await desk.witness("xdotool", "key", "super+F3");
    await eventually(async () => (await x.shown()) === 2);
    for (const [tool, args] of [
      ["screenshot"],
      ["parse_screen"],
      ["click", { x: 5, y: 5 }],
      ["terminal_execute", { command: "true", visible: true }],
    ])
      expect((await server.fails(tool, args)).error).toContain("the person is on workspace 2");
    expect(await x.shown()).toBe(2);

    const comeBack = { action: "show_workspace", workspace: 0 };
    for (const [tool, args] of [
      ["manage_window", comeBack],
      ["manage_window", { action: "focus", window: "own" }],
      ["launch_app", { command: "xterm", workspace: 0, instance: 1 }],
    ]) {
      await desk.witness("xdotool", "key", "p");
      expect((await server.fails(tool, args)).error).toContain("the person is at work on workspace 2");
    }
    const { warnings } = await server.ok("terminal_execute", { command: "wmctrl -a own" });
    expect([warnings.join(), await x.shown()]).toEqual([expect.stringContaining("undid a switch from workspace 2"), 2]);
    expect(readFileSync(join(files_dir, "own.txt"), "utf8")).toBe("");
    await eventually(
      () => Bun.sleep(500).then(async () => (await server.call("manage_window", comeBack)).ok),
      "they rest",
      40_000,
    );
    await server.ok("screenshot");
  } finally {
    await home.close();
    await desk.close();
  }
});
