import { describe, expect, test } from "bun:test";
import { eventually, ROOT } from "../support/glovebox.ts";
import { useApp } from "../support/one-app.ts";
import { labels, useBrowser } from "./setup.ts";

const command = (...args) => `/usr/bin/python3 "${ROOT}/test/apps/menus.py" ${args.join(" ")}`;

describe.each([
  ["GTK 3", command("gtk3")],
  ["Qt", command("qt")],
])("the menus of %s", (_, command) => {
  const it = useApp(command, "Format");

  test("are walked by a path, whatever was open before", async () => {
    expect((await it.click("Format > Rows > Height")).label).toStartWith("Height");
    await it.click("Format", { observe: "diff" });
    await it.click("Format > Columns > Hide");
    await it.click("Format", { observe: "diff" });
    await it.click("Rows > Hide");
    await it.click("Format > A > B");
    const events = ["Format/Rows/Height...", "Format/Columns/Hide", "Format/Rows/Hide", "Format/A > B"];
    expect(await it.events(4)).toEqual(events);
  });

  test("list their items at a wrong step, run nothing, and are closed again", async () => {
    const wrong = await it.fails("click_element", { text: "Format > Rows > Width" });
    expect(wrong).toMatchObject({ code: "not-found", items: ["Height...", "Hide"] });
    expect(wrong.error).toContain("was closed again");
    expect(labels((await it.ok("parse_screen", { image: false })).elements)).not.toContain("Rows");
    expect((await it.fails("click_element", { text: "File > Quit > Now" })).items).toEqual(["Open", "Quit"]);
    await it.click("File > Open");
    expect(await it.events()).toEqual(["File/Open"]);
  });
});

describe("a page's menus", () => {
  const it = useBrowser();
  const clicked = async () => (await it.ok("browser", { action: "eval", js: "clicks" })).result;
  const PAGE = `<style>li ul { display: none; position: absolute; margin: 0 0 0 60px } li:hover > ul { display: block }</style>
    <script>clicks = []; onclick = ({ target }) => target.id && clicks.push(target.id)</script>
    <a href="#" id="height">Height</a> <a href="#" id="home">Home</a> <a href="#" id="crumb">Home > Docs</a>
    <button onclick="menu.hidden = !menu.hidden">Edit</button>
    <div id="menu" hidden><button id="undo">Undo</button> <button id="redo" disabled>Redo</button></div>
    <ul style="width: 200px"><li><a href="#" id="format">Format</a><ul><li><a href="#" id="rows">Rows</a>
      <ul><li><a href="#" id="row-height">Height</a></ul></ul></ul>`;

  test("are walked by click or by hover, and a label with the separator is still a label", async () => {
    await it.show(PAGE);
    for (const text of ["Format > Rows > Height", "Home > Docs"]) await it.ok("click_element", { text });
    expect((await it.fails("click_element", { text: "Home > Shop" })).error).toContain("opened no menu");
    const wrong = await it.fails("click_element", { text: "Edit > Height" });
    expect(wrong).toMatchObject({ items: ["Undo", "Redo"], error: expect.stringContaining("was closed again") });
    expect((await it.fails("click_element", { text: "Edit > Redo" })).cause).toBe("disabled");
    await it.ok("click_element", { text: "Edit > Undo" });
    expect(await clicked()).toEqual(["row-height", "crumb", "undo"]);
  });
});

describe("a native app's windows", () => {
  const it = useApp(command("gtk3"), "Block");

  test.each(["Ask", "Block"])("give a tie to the dialog that %s opens", async (text) => {
    await it.click(text);
    await eventually(async () => (await it.ok("window_info")).active?.title === "Question");
    await it.click("Insert", { observe: "diff" });
    expect(await it.events()).toEqual(["dialog"]);
  });

  test("are not covered by a tooltip", async () => {
    await it.ok("move_mouse", { text: "Tip" });
    await it.ok("wait_for_text", { text: "tooltip that is wide" });
    await it.click("Under", { timeout_ms: 0 });
    expect(await it.events()).toEqual(["under"]);
  });

  test("are asked to close with their instance, which names those that will not", async () => {
    const closed = await it.ok("close_instance", { instance: it.app.instance });
    expect([closed.unclosed, closed.warnings]).toEqual([undefined, undefined]);
    expect(await it.events(2)).toEqual(["asked", "tidied"]);
    const { instance } = await it.ok("launch_app", { command: command("gtk3", "unsaved") });
    expect((await it.ok("close_instance", { instance })).unclosed).toEqual(["Menus"]);
  });
});
