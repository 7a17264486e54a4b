import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually, makeHome, ROOT } from "../support/glovebox.ts";
import { labels, named } from "./setup.ts";

describe.each(["gtk3", "gtk4", "qt"])("a %s window away from the corner", (toolkit) => {
  const home = makeHome();
  let glovebox;
  let app;
  const ok = (...args) => glovebox.ok(...args);
  const parse = async (args) => (await ok("parse_screen", { image: false, ...args })).elements;

  async function received() {
    const path = join(app.files_dir, "events.jsonl");
    const lines = await eventually(() => existsSync(path) && readFileSync(path, "utf8"), "the app reports an event");
    rmSync(path);
    return JSON.parse(lines);
  }

  beforeAll(async () => {
    glovebox = await home.serve();
    app = await ok("launch_app", { command: `/usr/bin/python3 "${ROOT}/test/apps/form.py" ${toolkit}` });
    await ok("manage_window", { action: "move", x: 420, y: 130, width: 500, height: 640, observe: "screenshot" });
    await ok("wait_for_text", { text: "Remember" });
  });
  afterAll(() => home.close());

  test("is listed from its tree, with labelled fields and only what is in view", async () => {
    const elements = await parse();
    expect(new Set(elements.map(({ source }) => source))).toEqual(new Set(["atspi"]));
    const controls = elements.filter(({ interactive }) => interactive);
    const types = {
      "Name:": "input",
      "Password:": "input",
      "Colour:": "select",
      "Level:": "slider",
      Remember: "checkbox",
      "Row 0": "button",
    };
    for (const [label, type] of Object.entries(types)) expect(named(controls, label).type).toBe(type);
    expect(named(controls, "Name:").value).toBe("old");
    expect(named(elements, "Locked").states).toContain("disabled");
    for (const hidden of ["Row 39", "Turned over", "Green"]) expect(labels(elements)).not.toContain(hidden);
  });

  test("has its fields filled, and the app gets those values", async () => {
    const values = { Name: "Žan 東京", Remember: "true", Colour: "Blue", Level: "64", Count: "7" };
    for (const [label, value] of Object.entries(values))
      expect(await ok("fill", { label, value })).toMatchObject({ verified: true, value });
    const secret = await ok("fill", { label: "Password", value: "hunter2", observe: "parse" });
    // GTK 4.8 hands out the text of a masked entry, and the others hand out dots.
    expect([true, null]).toContain(secret.verified);
    expect(secret.raw).not.toContain("hunter2");
    expect(secret.value).toBeUndefined();
    await ok("click_element", { text: "Save" });
    expect(await received()).toEqual(["saved", ["Žan 東京", "hunter2", true, "Blue", 64, 7]]);
    expect(await ok("fill", { label: "Name", value: "x".repeat(25) })).toMatchObject({
      verified: false,
      value: "x".repeat(20),
    });
    expect((await glovebox.fails("fill", { label: "Colour", value: "Mauve" })).code).toBe("not-found");
    expect((await glovebox.fails("click_element", { text: "Locked", timeout_ms: 0 })).cause).toBe("disabled");
  });

  test("is scrolled to a button that is out of view", async () => {
    expect(named(await parse({ query: "Row 33" }), "Row 33").states).toContain("offscreen");
    await ok("click_element", { text: "Row 33" });
    expect(await received()).toEqual(["row", 33]);
  });

  test("names the dialog that a click opens, which then blocks the window", async () => {
    const { id } = named(await parse(), "Save");
    const opened = await ok("click_element", { text: "Ask" });
    const waited = await ok("wait_for_text", { text: "Confirm" });
    expect((opened.new_windows ?? waited.new_windows)[0].title).toBe("Question");
    expect((await glovebox.fails("click_element", { id })).error).toContain("Question");
    await ok("click_element", { text: "Confirm" });
    expect(await received()).toEqual(["confirmed", true]);
  });

  test("stops listing a page that has been turned away", async () => {
    await ok("wait_for_text", { text: "Confirm", appear: false });
    await ok("click_element", { text: "Turn" });
    await ok("wait_for_text", { text: "Turned over" });
    expect(labels(await parse())).not.toContain("Turn");
  });

  test("is read from its pixels while it is frozen", async () => {
    const { id } = named(await parse(), "Save");
    process.kill(app.pid, "SIGSTOP");
    const reply = await ok("parse_screen", { image: false });
    expect(reply.warnings.join()).toContain("frozen");
    expect(reply.elements.find(({ label }) => label.includes("Remember")).source).toBe("ocr");
    expect((await glovebox.fails("click_element", { id })).error).toContain("frozen");
    expect((await ok("manage_window", { action: "kill" })).window).toBeNull();
  });
});
