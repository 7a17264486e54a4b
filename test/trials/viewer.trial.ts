// The live view in Chromium and in Firefox, worked by real X input. The person's desktop is an instance of another home.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { FIREFOX } from "../support/firefox.ts";
import { eventually, makeHome, run } from "../support/glovebox.ts";
import { ibusVariables, startIbus } from "../support/ibus.ts";
import { serveSite } from "../support/site.ts";
import { startView } from "../support/viewer.ts";

/** X keycodes, by what the key is on a US keyboard. */
const KEY = { equal: 21, q: 24, e: 26, y: 29, a: 38, semicolon: 47, grave: 49, shift: 50, space: 65, altGr: 108 };

/** A small window from which one file can be dragged, as from a file manager. */
const DRAG_SOURCE = `
import gi, sys
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk
window, button = Gtk.Window(title="Source"), Gtk.Button(label="The file")
button.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
button.drag_source_add_uri_targets()
button.connect("drag-data-get", lambda widget, context, data, *_: data.set_uris([GLib.filename_to_uri(sys.argv[1])]))
window.connect("destroy", Gtk.main_quit)
window.add(button)
window.show_all()
Gtk.main()
`;

describe.each([
  ["chromium", "chromium", false],
  ["firefox", FIREFOX, false],
  ["chromium with IBus", "chromium", true],
  ["firefox with IBus", FIREFOX, true],
])("in %s", (_, program, withIbus) => {
  let site, home, own, agent, person, view, desktop, ibus, user, staging, downloads;

  beforeAll(async () => {
    site = serveSite();
    const isolated = { GLOVEBOX_ISOLATION: "sandbox", GLOVEBOX_ALLOW: new URL(site.origin).host };
    home = makeHome({ GLOVEBOX_VISION: "none", GLOVEBOX_TOOLS: "desktop,view,workspace", ...isolated });
    own = makeHome({ GLOVEBOX_VISION: "none", LANG: "C.UTF-8" });
    const variables = withIbus ? await ibusVariables(own.folder) : {};
    agent = await home.serve();
    person = await own.serve({ ...variables, GLOVEBOX_PASS_ENV: Object.keys(variables).join() });
    const command = `chromium ${site.origin}/sign-in.html`;
    staging = (await agent.ok("launch_app", { command, size: "900x600" })).files_dir;
    user = (await agent.ok("click_element", { text: "User" })).center;
    view = await startView(home.env);
    downloads = (await person.ok("launch_app", { command: "xterm", size: "1440x960" })).files_dir;
    desktop = { ...(await own.reach(2)), ...variables };
    if (withIbus) ibus = await startIbus(desktop);
    await person.ok("launch_app", { command: `${program} ${view.url}`, instance: 2 });
    const js = "document.querySelector('#pixels canvas')?.width === 900";
    await eventually(async () => (await person.call("browser", { action: "eval", js })).result, "a picture", 90_000);
  }, 240_000);

  afterAll(async () => {
    ibus?.close();
    await Promise.all([view?.stop(), home.close(), own.close()]);
    site.close();
  }, 60_000);

  const inViewer = async (js) => (await person.ok("browser", { action: "eval", js })).result;
  const inPage = (js) => agent.ok("browser", { action: "eval", js });
  const stateIs = (text) =>
    eventually(async () => (await inViewer("state.textContent")) === text, `the state is ${text}`);
  const holds = (name, value) => eventually(() => site.all(name).at(-1) === value, `${name} holds ${value}`);
  async function x(...argv) {
    expect(await run(argv.map(String), desktop)).toMatchObject({ code: 0 });
  }
  const xdotool = (...words) => x("xdotool", ...words);
  const press = (text, more) => person.ok("click_element", { text, ...more });
  async function takeControl() {
    await press("Take control");
    await stateIs("You have control");
  }
  async function giveBack() {
    await press("Give back");
    await stateIs("Watching");
  }
  /** Where a point of the instance lies on the person's screen. */
  async function placeOf([left, top]) {
    const { elements } = await person.ok("parse_screen", { query: "The instance's screen", image: false });
    const [{ box }] = elements;
    return [box[0] + (left * box[2]) / 900, box[1] + (top * box[3]) / 600].map(Math.round);
  }

  beforeEach(async () => {
    if (await inViewer("document.body.dataset.holder === 'you'")) await giveBack();
    await inPage("busy = 0; document.forms[0].reset(); user.focus()");
    site.clear();
  });

  test("dead keys, AltGr and a German layout write their characters, in order", async () => {
    await x("setxkbmap", "de");
    await takeControl();
    const { equal, q, e, y, a, semicolon, grave, shift, space, altGr } = KEY;
    await xdotool("key", equal, e, y, semicolon, "keydown", shift, "key", equal, "keyup", shift, "key", a);
    await xdotool("keydown", altGr, "key", q, e, "keyup", altGr, "key", grave, space, "key", "Tab", grave, e, "Return");
    const sent = await site.take("sent").finally(() => x("setxkbmap", "us"));
    expect(sent).toEqual(["ézöà@€^", "ê"]);
  });

  if (withIbus) {
    test("an input method's syllables reach their own fields, when Tab, a click or Enter ends them", async () => {
      await takeControl();
      await ibus.use("hangul");
      // This engine hands Tab and Backspace back late, and in Firefox the letters that follow at once then overtake them.
      await xdotool("key", ..."gksrmf", "Tab");
      await eventually(() => site.all("focus").at(-1) === "secret");
      await xdotool("key", ..."dkaghh", "BackSpace", "BackSpace");
      await eventually(() => site.all("secret").join() === "암,암호,암");
      await xdotool("key", ..."gh", "Return");
      expect(await site.take("sent")).toEqual(["한글", "암호"]);
      await xdotool("key", ..."rk");
      await eventually(async () => (await inViewer("keys.value")) === "가");
      await xdotool("mousemove", ...(await placeOf([user[0] + 150, user[1]])), "click", 1);
      await xdotool("key", ..."sk", "Return");
      expect(await site.take("sent")).toEqual(["한글나", "암호가"]);
      await ibus.use("xkb:us::eng");
    });
    return;
  }

  test("the picture is exact, also after a real wheel has scrolled it by so many notches", async () => {
    const lines = Array.from({ length: 150 }, (_, at) => `<p align=right>${(at * 7919) ** 3}`).join("");
    await inPage(`document.body.insertAdjacentHTML("beforeend", "${lines}"); user.blur();
      onwheel = ({ wheelDeltaY }) => report("notches", -wheelDeltaY / 120); true`);
    await takeControl();
    await xdotool("mousemove", ...(await placeOf([600, 400])), "click", "--repeat", 6, 5, "click", 4, "click", 1);
    await xdotool("mousemove", ...(await placeOf([user[0], user[1] + 230])), "click", 1);
    await site.take("up");
    expect(site.all("notches").reduce((sum, one) => sum + one, 0)).toBe(5);
    await giveBack();
    const digest = `(async () => {
      const { data } = document.querySelector("#pixels canvas").getContext("2d").getImageData(0, 0, 900, 600);
      return new Uint8Array(await crypto.subtle.digest("SHA-256", data)).toHex();
    })()`;
    await eventually(async () => {
      const pixels = await sharp((await agent.ok("screenshot")).image)
        .ensureAlpha()
        .raw()
        .toBuffer();
      return hash("sha256", pixels) === (await inViewer(digest));
    });
  });

  test("a held Enter and a double click take control, and do nothing else", async () => {
    await takeControl();
    await xdotool("key", "F8", "keydown", "Return", "sleep", 1.5, "keyup", "Return");
    await stateIs("Watching");
    await xdotool("keydown", "Return", "sleep", 1.5, "keyup", "Return", "key", "a");
    await holds("user", "a");
    await giveBack();
    await press("Take control", { count: 2 });
    await xdotool("key", "space", "b");
    await holds("user", "a b");
    expect(site.all("sent")).toEqual([]);
  });

  test("two pastes reach a busy page, and a copy inside counts until another window has been used", async () => {
    const pasteOwn = async (text) => {
      // It serves the text until the next one takes the clipboard.
      spawn("xclip", ["-selection", "clipboard"], { env: desktop, stdio: ["pipe", "ignore", "ignore"] }).stdin.end(
        text,
      );
      await eventually(async () => (await person.ok("clipboard")).text === text);
      const pasted = await inViewer("window.pastes ??= (keys.addEventListener('paste', () => pastes++), 0)");
      await xdotool("key", "ctrl+v");
      await eventually(async () => (await inViewer("pastes")) > pasted);
    };
    await inPage("busy = 1500");
    await takeControl();
    await pasteOwn("ana");
    await xdotool("key", "Tab");
    await pasteOwn("pässword 🔑");
    await xdotool("key", "Return");
    expect(await site.take("sent")).toEqual(["ana", "pässword 🔑"]);
    await giveBack();
    await inPage("busy = 0; user.select()");
    await takeControl();
    await xdotool("key", "ctrl+c", "End", "ctrl+v");
    await holds("user", "anaana");
    for (const window of ["xterm", "glovebox"]) await person.ok("manage_window", { action: "focus", window });
    await xdotool("key", "ctrl+v");
    await holds("user", "anaanapässword 🔑");
  });

  test("a double click on Deny denies", async () => {
    await agent.ok("terminal_execute", { command: "curl -s a.test b.test" });
    await press("Deny a.test:80", { count: 2, timeout_ms: 20_000 });
    const decisions = async () => (await agent.ok("app_log")).lines.filter((line) => line.includes("the person"));
    await eventually(async () => (await decisions()).length);
    await takeControl();
    await giveBack();
    expect(await decisions()).toEqual(["glovebox: the person denied a.test:80"]);
  });

  test("a file is dragged in from another window for an agent that asks, and downloaded again", async () => {
    const [name, content] = ["résumé (final).bin", randomBytes(3_000_000)];
    writeFileSync(join(own.folder, name), content);
    writeFileSync(join(own.folder, "source.py"), DRAG_SOURCE);
    const asking = () => agent.ok("ask_person", { reason: "Your résumé, please", timeout_ms: 0 });
    await asking();
    await person.ok("wait_for_text", { text: "Your résumé, please" });
    const [x2, y2] = await placeOf([100, 100]);
    const command = `/usr/bin/python3 ${own.folder}/source.py '${own.folder}/${name}'`;
    await person.ok("launch_app", { command, instance: 2 });
    await person.ok("manage_window", { action: "move", x: 800, y: 700, width: 200, height: 100 });
    await person.ok("drag", { x1: 900, y1: 760, x2, y2 });
    await eventually(() => existsSync(join(staging, name)));
    await person.ok("manage_window", { action: "close", window: "Source" });
    await press("Done");
    expect(await eventually(async () => (await asking()).state === "done")).toBe(true);
    await press(`Download ${name}`);
    await eventually(() => existsSync(join(downloads, name)) && readFileSync(join(downloads, name)).equals(content));
    expect(await inViewer("state.textContent")).toBe("Watching");
  });
});
