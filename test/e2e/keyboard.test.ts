import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { heldDown, openEditor, selectSecondLayout } from "../support/editors.ts";
import { eventually, makeHome, run } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(120_000);
const home = makeHome();
const site = serveSite();
const world = { home, site, server: await home.serve() };
const { server } = world;
afterAll(() => Promise.all([home.close(), site.close()]), 60_000);

const range = (first, count) => String.fromCodePoint(...Array.from({ length: count }, (_, at) => first + at));
const PHRASES = ["Nadja Kovačič", "ÉCOLE Ñu Ü", "東京 mañana", "if a<b: <p>"];
const ASCII = range(0x20, 95);

describe.each(["chromium", "xterm", "gtk3", "gtk4", "qt"])("in %s", (kind) => {
  let [editor, display] = [];
  beforeAll(async () => {
    editor = await openEditor(world, kind);
    display = await home.reach(editor.instance);
  });
  afterAll(() => server.ok("close_instance", { instance: editor.instance }));

  test("phrases arrive exactly, 50 times out of 50", async () => {
    let wanted = "";
    for (let round = 0; round < 50; round++) {
      // A letter that is new each time makes each round change the keymap.
      const text = `${PHRASES.join(" ")} ${range(0x410 + round, 1)}\n`;
      expect(await editor.ok("type_text", { text })).not.toHaveProperty("warnings");
      wanted += text;
    }
    await editor.holds(wanted);
  });

  test("more distinct characters than there are spare keys, of many kinds", async () => {
    const text = `${ASCII}\n${range(0xa1, 12)}${range(0xae, 82)}\n${range(0x4e00, 120)}\nαΩ ßẞ İı €— 😀👍🏽 e\u0301 שלום`;
    await editor.ok("type_text", { text });
    await editor.holds(text);
  });

  test("each kind of line end is one Return, and the result names the window", async () => {
    const { window, method } = await editor.ok("type_text", { text: "red\ngreen\r\nblue" });
    expect([window, method]).toEqual([(await editor.ok("window_info")).active.title, "keys"]);
    await editor.holds("red\ngreen\nblue");
  });

  test("the clipboard keeps its content", async () => {
    await editor.ok("clipboard", { action: "set", text: "OLD" });
    await editor.ok("type_text", { text: "größe" });
    await editor.holds("größe");
    expect((await run(["xclip", "-o", "-selection", "clipboard"], display)).stdout).toBe("OLD");
  });

  test("Caps Lock changes nothing, and stays on", async () => {
    await editor.ok("press_keys", { keys: "Caps_Lock" });
    await editor.ok("type_text", { text: "a:b;c YES čÉ" });
    await editor.holds("a:b;c YES čÉ");
    expect(await heldDown(display)).toEqual(["Caps Lock"]);
    await editor.ok("press_keys", { keys: "Caps_Lock" });
    expect(await heldDown(display)).toEqual([]);
  });

  test.each(["de", "fr", "ru", "us,ru"])("layout %s changes nothing", async (layout) => {
    expect((await run(["setxkbmap", layout], display)).code).toBe(0);
    if (layout === "us,ru") await selectSecondLayout(display);
    const text = `a:b;c YES ${ASCII} éßж`;
    await editor.ok("type_text", { text });
    await editor.holds(text);
    expect(await heldDown(display)).toEqual(layout === "us,ru" ? ["second layout"] : []);
  });
});

describe("in a page", () => {
  let [editor, display] = [];
  beforeAll(async () => {
    editor = await openEditor(world, "chromium");
    display = await home.reach(editor.instance);
  });
  const prose = (length) => "The quick brown fox jumps over 13 lazy dogs.\n".repeat(length / 40).slice(0, length);

  test("8,000 characters are all there for a click on Submit straight after", async () => {
    await editor.ok("type_text", { text: prose(8000) });
    await editor.ok("click", { x: 500, y: 670 });
    expect(await site.take("submitted")).toBe(prose(8000));
    await editor.ok("click", { x: 500, y: 400 });
    await editor.clear();
  });

  test("cancelled typing stops, and leaves no key down", async () => {
    const cancel = new AbortController();
    const text = prose(20_000).toUpperCase();
    const typing = server.call("type_text", { text, instance: editor.instance }, { signal: cancel.signal });
    await eventually(() => site.all("first").length);
    cancel.abort();
    await expect(typing).rejects.toThrow();
    await editor.ok("type_text", { text: "end" });
    await eventually(() => editor.text().endsWith("end"));
    expect(editor.text().length).toBeLessThan(10_000);
    expect(text).toStartWith(editor.text().slice(0, -3));
    expect(await heldDown(display)).toEqual([]);
    await editor.clear();
  });

  test("two servers that type at once get one text after the other", async () => {
    const texts = ["aä".repeat(200), "B東".repeat(200)];
    const servers = [server, await home.serve()];
    await Promise.all(servers.map((one, at) => one.ok("type_text", { text: texts[at], instance: editor.instance })));
    await eventually(() => editor.text().length === 800);
    expect([texts.join(""), texts.toReversed().join("")]).toContain(editor.text());
    await editor.clear();
  });

  test("text that no keys can make, and too much text, are refused whole", async () => {
    for (const text of ["ab\u001b[A", "ab\ud800", "a".repeat(20_001)]) {
      expect((await server.fails("type_text", { text, instance: editor.instance })).code).toBe("usage");
    }
    await editor.ok("type_text", { text: "" });
    await editor.ok("type_text", { text: "only this" });
    await editor.holds("only this");
  });

  test("the names that models send press their keys, and a capital adds no Shift", async () => {
    await editor.ok("press_keys", { keys: "CTRL+L" });
    await editor.ok("type_text", { text: `${site.origin}/editor.html?keys` });
    await editor.ok("press_keys", { keys: "ENTER", observe: "screenshot" });
    const pressed = {
      ENTER: "Enter",
      ARROWDOWN: "ArrowDown",
      esc: "Escape",
      pagedown: "PageDown",
      "CTRL+A": "ctrl+a",
      "cmd+a": "ctrl+a",
      "ctrl+/": "ctrl+/",
      "ctrl+shift+Left": "ctrl+shift+ArrowLeft",
      "super+x": "meta+x",
      A: "shift+A",
      KP_7: "7",
      F2: "F2",
      é: "é",
    };
    const { keys } = await editor.ok("press_keys", { keys: Object.keys(pressed).join(" ") });
    expect(keys).toEqual(Object.keys(pressed));
    for (const key of Object.values(pressed)) expect(await site.take("key")).toBe(key);
  });

  test("one bad name, and nothing is pressed", async () => {
    for (const keys of ["ctrl+a Foo", "-h", "", "ctrl + a"]) {
      expect((await server.fails("press_keys", { keys, instance: editor.instance })).code).toBe("usage");
    }
    for (const keys of ["a ctrl+alt+BackSpace", "ctrl+alt+F2", "Terminate_Server"]) {
      expect((await server.fails("press_keys", { keys, instance: editor.instance })).code).toBe("refused");
    }
    await editor.ok("press_keys", { keys: "F4" });
    expect(await site.take("key")).toBe("F4");
  });

  test("ctrl++ zooms, and cmd+t opens a tab", async () => {
    await editor.ok("press_keys", { keys: "ctrl++" });
    await eventually(() => site.all("zoom").some((ratio) => ratio > 1.05));
    await editor.ok("press_keys", { keys: "cmd+t" });
    await eventually(async () => !(await editor.ok("window_info")).active.title.startsWith("Editor page"));
  });
});

test("typing into a stopped app says that it is frozen", async () => {
  const editor = await openEditor(world, "gtk3");
  process.kill(editor.pid, "SIGSTOP");
  expect((await editor.ok("press_keys", { keys: "a" })).warnings.join()).toContain("frozen");
  process.kill(editor.pid, "SIGCONT");
  await editor.holds("a");
});
