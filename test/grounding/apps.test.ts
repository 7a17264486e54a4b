import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, ROOT, run } from "../support/glovebox.ts";
import { useBrowser } from "./setup.ts";

const context = useBrowser();
const { ok, fails, show, home } = context;
const launch = (command) => ok("launch_app", { command, instance: context.launched.instance });
const saved = (path) => eventually(() => existsSync(path) && readFileSync(path, "utf8"), `${path} is written`);

test("a page's text is copied into Mousepad, and saved through its menu and dialog", async () => {
  await show("<h1>Poročilo</h1><p>Sales rose by 12 %.</p>");
  const { text } = await ok("browser", { action: "text" });
  await ok("clipboard", { action: "set", text });
  await launch("mousepad");
  await ok("press_keys", { keys: "ctrl+v" });
  expect((await ok("wait_for_text", { text: "Sales rose" })).element.source).toBe("atspi");
  await ok("click_element", { text: "File" });
  await ok("wait_for_text", { text: "Save As" });
  await ok("click_element", { text: "Save As" });
  await ok("wait_for_text", { text: "Cancel" });
  expect((await fails("fill", { label: "File name", value: "x", timeout_ms: 0 })).fields[0].label).toContain("Name");
  const path = join(context.launched.files_dir, "report.txt");
  expect(await ok("fill", { label: "Name", value: path })).toMatchObject({ verified: true });
  await ok("click_element", { text: "Save" });
  expect(await saved(path)).toBe("Poročilo\n\nSales rose by 12 %.");
  await ok("manage_window", { action: "kill", window: "mousepad" });
});

test("a dialog is waited for by its title", async () => {
  await launch(`/usr/bin/python3 ${ROOT}/test/apps/question.py 'Overwrite notes' Really`);
  expect(await ok("wait_for_text", { text: "overwrite" })).toMatchObject({ found: true, window: "Overwrite notes" });
  await ok("click_element", { text: "No" });
  expect((await ok("wait_for_text", { text: "overwrite", appear: false })).timed_out).toBe(false);
});

test("a setting is changed in a Qt app", async () => {
  await launch("qt5ct");
  await ok("wait_for_text", { text: "Interface" });
  const steps = [
    { tool: "fill", args: { label: "Style", value: "Windows" } },
    { tool: "click_element", args: { text: "Interface" } },
    { tool: "fill", args: { label: "Double click interval", value: "650" } },
    { tool: "click_element", args: { text: "OK" } },
  ];
  expect((await ok("batch", { steps })).results.map(({ verified }) => verified)).toEqual([
    true,
    undefined,
    true,
    undefined,
  ]);
  await eventually(async () => (await ok("window_info")).count === 1);
  const settings = await saved(join(home.folder, ".config/qt5ct/qt5ct.conf"));
  expect(settings).toContain("style=Windows");
  expect(settings).toContain("double_click_interval=650");
});

test("an app with no tree is read from pixels, beside a page that is not", async () => {
  await show(`<p>Hidden corner</p><p style="text-align:right">Open corner</p>`);
  await launch(`xterm -T Plain -fa "DejaVu Sans Mono" -fs 14 -e sh -c 'echo terminal words; exec cat'`);
  await ok("manage_window", { action: "move", x: 0, y: 100, width: 600, height: 300 });
  expect((await ok("wait_for_text", { text: "terminal words" })).element.source).toBe("ocr");
  const elements = await context.parse();
  expect(elements.filter(({ source }) => source === "dom").map(({ label }) => label)).toEqual(["Open corner"]);
  expect((await fails("fill", { id: elements.find(({ source }) => source === "ocr").id, value: "x" })).code).toBe(
    "refused",
  );
  await ok("manage_window", { action: "close" });
});

test("manage_window does what it says, as the window manager confirms", async () => {
  await launch("xterm -T Twin-A");
  const { window: b } = await launch("xterm -T Twin-B");
  const env = await home.reach(context.launched.instance);
  const witness = async (...argv) => (await run(argv, env)).stdout;
  const act = async (action, more) => (await ok("manage_window", { action, window: b.id, ...more })).window;
  const tie = await fails("manage_window", { action: "focus", window: "xterm" });
  expect(tie.candidates.map(({ title }) => title)).toEqual(["Twin-A", "Twin-B"]);
  expect((await ok("manage_window", { action: "focus", window: "twin-a" })).window.title).toBe("Twin-A");
  expect(await witness("xdotool", "getactivewindow", "getwindowname")).toBe("Twin-A\n");
  expect(await act("move", { x: 200, y: 150 })).toMatchObject({ x: 200, y: 150, states: [] });
  expect(await witness("xwininfo", "-id", String(b.id))).toMatch(/upper-left X: +200\n.*upper-left Y: +150/);
  expect(await act("fullscreen")).toMatchObject({ x: 0, y: 0, width: 1440, height: 900, states: ["fullscreen"] });
  expect((await act("maximize")).states).toEqual(["maximized"]);
  expect((await act("minimize")).states).toContain("minimized");
  expect((await act("restore")).states).toEqual(["maximized"]);
  expect((await act("restore")).states).toEqual([]);
  expect((await act("to_workspace", { workspace: 2 })).workspace).toBe(2);
  await ok("manage_window", { action: "show_workspace", workspace: 2 });
  expect(await witness("xdotool", "get_desktop")).toBe("2\n");
  expect((await fails("manage_window", { action: "show_workspace", workspace: 9 })).code).toBe("usage");
  expect((await fails("manage_window", { action: "move" })).code).toBe("usage");
  expect(await act("close")).toBeNull();
  expect((await fails("manage_window", { action: "focus", window: b.id })).code).toBe("not-found");
});
