import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { worldOn, X_SERVERS } from "../support/displays.ts";
import { openEditor } from "../support/editors.ts";
import { eventually, ROOT, run } from "../support/glovebox.ts";

setDefaultTimeout(90_000);
const range = (first, count) => String.fromCodePoint(...Array.from({ length: count }, (_, at) => first + at));

describe.each(X_SERVERS)("foot on %s", (xServer) => {
  let [world, foot] = [];
  beforeAll(async () => {
    world = await worldOn(xServer);
    foot = await openEditor(world, "foot", { wayland: true });
  });
  afterAll(() => world.close());

  test("any text arrives exactly, whatever the layout and Caps Lock", async () => {
    expect(foot.window).toMatchObject({ title: "foot (Wayland)", states: ["maximized"] });
    const text = `Nadja Kovačič ÉCOLE Ñu Ü 東京 mañana 😀\n${range(0x20, 95)}${range(0x4e00, 150)}`;
    await foot.ok("type_text", { text });
    await foot.holds(text);
    await run(["setxkbmap", "fr"], await world.home.reach(foot.instance));
    await foot.ok("press_keys", { keys: "Caps_Lock" });
    await foot.ok("type_text", { text: "a:b;c YES 123 žÉ" });
    await foot.ok("press_keys", { keys: "Caps_Lock ctrl+a Up" });
    await foot.holds("a:b;c YES 123 žÉ\x01\x1b[A");
  });

  test("a long text arrives whole", async () => {
    const text = "The Quick Brown FOX, größer.\n".repeat(100);
    await foot.ok("type_text", { text });
    await foot.holds(text);
  });

  test("it pastes what was set, and what is selected with the pointer and copied is read", async () => {
    await foot.ok("clipboard", { action: "set", text: "größe 東京" });
    await foot.ok("press_keys", { keys: "ctrl+shift+v" });
    await foot.holds("größe 東京");
    const command = "foot sh -c 'yes Kovačič | head -n 99; exec cat'";
    const second = await foot.ok("launch_app", { command, wayland: true });
    await foot.ok("wait_for_stable");
    await foot.ok("double_click", { x: 20, y: 200 });
    await foot.ok("press_keys", { keys: "ctrl+shift+c" });
    expect((await foot.ok("clipboard")).text).toBe("Kovačič");
    await foot.ok("clipboard", { action: "set", text: "other" });
    await foot.ok("press_keys", { keys: "ctrl+shift+c" });
    await foot.ok("manage_window", { action: "focus", window: String(foot.window.id) });
    await foot.ok("press_keys", { keys: "ctrl+shift+v" });
    await foot.holds("Kovačič");

    await foot.ok("manage_window", { action: "focus", window: String(second.window.id) });
    await foot.ok("press_keys", { keys: "ctrl+d" });
    await eventually(async () => (await foot.ok("window_info")).count === 1, "the compositor ends with its app");
  });

  if (xServer === "Xephyr") {
    test("the person's keys come to have their own layout, and the agent's stay exact", async () => {
      const { host } = world;
      await host.witness("setxkbmap", "de");
      const shown = await openEditor(world, "foot", { wayland: true });
      await host.witness("xdotool", "windowactivate", "--sync", await host.window(shown.instance));
      await eventually(async () => (await host.witness("xdotool", "key", "47")) || shown.text().endsWith("ö"));
      await shown.ok("type_text", { text: ";yz" });
      await eventually(() => shown.text().endsWith("ö;yz"));
    });
    return;
  }

  test("a GTK app runs there too, and shares the clipboard with one on X", async () => {
    const onX = await openEditor(world, "gtk3", { instance: foot.instance });
    await onX.ok("type_text", { text: "from X č" });
    await onX.ok("press_keys", { keys: "ctrl+a ctrl+c" });
    const onWayland = await openEditor(world, "gtk3", { instance: foot.instance, wayland: true });
    await onWayland.ok("press_keys", { keys: "ctrl+v" });
    await eventually(() => onWayland.text() === "from X č");
    await onWayland.ok("type_text", { text: " 東京" });
    await onWayland.ok("press_keys", { keys: "ctrl+a ctrl+c" });
    await onX.ok("manage_window", { action: "focus", window: String(onX.window.id) });
    await onX.ok("press_keys", { keys: "ctrl+v" });
    await onX.holds("from X č 東京");
  });

  test("an app that animates and never sleeps gets exact input, and is not waited out", async () => {
    const file = join(world.home.folder, "animated");
    const command = `env EDITOR_ANIMATES=1 /usr/bin/python3 ${ROOT}/test/apps/editor.py gtk3 ${file}`;
    const { count } = await foot.ok("window_info");
    const { pid } = await foot.ok("launch_app", { command, wayland: true });
    // Its frames measure a wait, since a busy machine slows them too. Three seconds have over a hundred.
    const [frames, waits] = [() => statSync(`${file}.frames`).size, []];
    for (const text of ["č1", "东2", "ñ3"]) {
      const before = frames();
      await foot.ok("clipboard", { action: "set", text });
      waits.push(frames() - before);
      await foot.ok("press_keys", { keys: "ctrl+v" });
      await foot.ok("type_text", { text: `ž${text} ` });
    }
    await eventually(async () => (await Bun.file(file).text()) === "č1žč1 东2ž东2 ñ3žñ3 ");
    expect(Math.min(...waits)).toBeLessThan(40);
    process.kill(pid);
    await eventually(async () => (await foot.ok("window_info")).count === count);
  });

  test("a compositor that is killed is named", async () => {
    const { count } = await foot.ok("window_info");
    const { window } = await foot.ok("launch_app", { command: "foot cat", wayland: true });
    process.kill(window.pid, "SIGKILL");
    await eventually(async () => {
      const now = await foot.ok("window_info");
      return now.count === count && now.active;
    });
    const { warnings } = await foot.ok("press_keys", { keys: "shift" });
    expect(warnings).toContain("weston was ended by SIGKILL, and may not have got this input.");
  });

  test("an app that is missing, or exits at once, leaves no instance and no window", async () => {
    const { fails, ok } = world.server;
    const { count } = await foot.ok("window_info");
    expect((await fails("launch_app", { command: "no-such-app", wayland: true })).code).toBe("not-found");
    for (const instance of [undefined, foot.instance]) {
      const failure = await fails("launch_app", { command: "sh -c 'echo broken; exit 3'", wayland: true, instance });
      expect(failure.error).toMatch(/status 3.*broken/);
    }
    expect((await ok("list_instances")).count).toBe(1);
    await eventually(async () => (await foot.ok("window_info")).count === count);
  });
});
