// The accessibility bus starts wherever glovebox does, and a tree that was not read is always a warning.
import { afterEach, beforeEach, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { BINARY, eventually, makeHome, ROOT, run } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { alive, inspect } from "../support/processes.ts";

const form = (toolkit) => `/usr/bin/python3 "${ROOT}/test/apps/form.py" ${toolkit}`;
let home, server;
beforeEach(() => {
  home = makeHome();
});
afterEach(() => home.close());

async function start(command, { env = {}, wrapper = [] } = {}) {
  server = await home.serve(env, [...wrapper, BINARY]);
  return server.ok("launch_app", { command, size: "700x700" });
}
const parse = (args) => server.ok("parse_screen", { image: false, ...args });
const fromTree = ({ elements }) => elements.filter(({ source }) => source === "atspi").map(({ label }) => label);
const listsTree = () => eventually(async () => fromTree(await parse({ source: "a11y" })).includes("Remember"));
const warnsOf = (pattern) =>
  eventually(async () => {
    const parsed = await parse({ source: "a11y" });
    return pattern.test(String(parsed.warnings)) && parsed;
  }, `a warning of ${pattern}`);

test("apps are told that accessibility is on, and nothing is saved in the person's settings", async () => {
  await start("xterm");
  const ask = "dbus-send --session --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus".split(" ");
  for (const name of ["IsEnabled", "ScreenReaderEnabled"]) {
    const args = [...ask, "org.freedesktop.DBus.Properties.Get", "string:org.a11y.Status", `string:${name}`];
    expect((await run(args, await home.reach(2))).stdout).toMatch(/boolean true/);
  }
  expect((await parse()).warnings).toBeUndefined();
  await server.ok("close_instance", { instance: 2 });
  expect(readdirSync(home.folder, { recursive: true }).filter((path) => /dconf|glib-2/.test(path))).toEqual([]);
});

test("the bus starts where at-spi-bus-launcher cannot start one", async () => {
  await start(form("gtk3"), {
    wrapper: ["bwrap", "--dev-bind", "/", "/", "--ro-bind", "/bin/false", "/usr/libexec/at-spi-bus-launcher"],
  });
  await listsTree();
  expect((await parse()).warnings).toBeUndefined();
});

test("without at-spi2-core, a parse says so, and a wait goes by the pixels or not at all", async () => {
  const wrapper = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/usr/share/dbus-1/accessibility-services"];
  await start(form("gtk3"), { wrapper });
  expect((await server.ok("wait_for_text", { text: "Remember", timeout_ms: 40_000 })).found).toBe(true);
  expect((await parse()).warnings).toEqual([expect.stringMatching(/at-spi2-core is not installed.*glovebox install/)]);
  expect((await server.ok("wait_for_text", { text: "Nowhere", appear: false })).timed_out).toBe(false);
  const blind = await home.serve({ GLOVEBOX_VISION: "none" });
  const wait = { text: "Remember", appear: false, timeout_ms: 1, instance: 2 };
  expect(await blind.ok("wait_for_text", wait)).toMatchObject({ timed_out: true, warnings: [expect.any(String)] });
});

test("a registry that does not answer is a warning, and no element is called gone", async () => {
  await start(form("gtk3"));
  await listsTree();
  const { id } = (await parse()).elements.find(({ label }) => label === "Save");
  const registry = inspect(home, 2).pid(/at-spi2-registryd/);
  process.kill(registry, "SIGSTOP");
  try {
    expect((await parse({ source: "a11y" })).warnings).toEqual([expect.stringMatching(/registry does not answer/)]);
    expect((await server.fails("click_element", { id })).error).toMatch(/registry does not answer/);
  } finally {
    process.kill(registry, "SIGCONT");
  }
  await listsTree();
});

test.each([
  ["bus", /accessibility\.conf/],
  ["registry", /at-spi2-registryd/],
])("an app that lost its tree with the %s is named, and a new app has one", async (_, pattern) => {
  const { pid } = await start(form("qt"));
  await listsTree();
  process.kill(inspect(home, 2).pid(pattern), "SIGKILL");
  expect(fromTree(await warnsOf(/lost it when the accessibility bus died/))).toEqual([]);
  expect(String((await server.ok("click_element", { text: "Remember" })).warnings)).toMatch(/Only pixels.*bus died/);
  const steps = [{ tool: "fill", args: { label: "Name", value: "Ana", timeout_ms: 0 } }];
  expect(String((await server.fails("batch", { steps })).warnings)).toContain("bus died");
  process.kill(pid, "SIGKILL");
  await eventually(() => !alive(pid));
  await server.ok("launch_app", { command: form("qt"), instance: 2 });
  await listsTree();
  expect((await parse()).warnings).toBeUndefined();
});

test("after the session bus has died, a new app still finds the accessibility bus", async () => {
  await start("xterm");
  const daemon = inspect(home, 2).pid(/bus\.conf/);
  process.kill(daemon, "SIGKILL");
  await eventually(() => !alive(daemon) && inspect(home, 2).processes.some(({ command }) => /bus\.conf/.test(command)));
  await server.ok("launch_app", { command: form("gtk4"), instance: 2 });
  await listsTree();
});

test.each([
  ["org.freedesktop.DBus.Error.Failed", /"Failing" may be incomplete: its app answered \w+ with .*Error\.Failed/],
  ["org.freedesktop.DBus.Error.UnknownMethod", /"Failing" may be incomplete: its app does not list its windows/],
])("an app whose tree answers %s gets a warning, and its pixels are read", async (error, warning) => {
  await start(`/usr/bin/python3 "${ROOT}/test/apps/failing-tree.py" ${error}`);
  const waited = await server.ok("wait_for_text", { text: "readable", timeout_ms: 40_000 });
  expect(waited).toMatchObject({ found: true, warnings: [expect.stringMatching(warning)] });
});

test("a display that was attached to is left with no address of a bus that has gone", async () => {
  const host = await startHost({ size: "400x300" });
  try {
    const address = () => host.witness("xprop", "-root", "AT_SPI_BUS");
    const env = { XAUTHORITY: host.authority, GLOVEBOX_HOST_DISPLAY: ":59999" };
    const started = await home.cli(["start-display", "--no-browser", "--attach", host.display], env);
    expect(started).toMatchObject({ code: 0 });
    expect(await address()).toContain("unix:path=");
    await home.cli(["stop", "1"]);
    expect(await address()).not.toContain("unix:path=");
  } finally {
    await host.close();
  }
});
