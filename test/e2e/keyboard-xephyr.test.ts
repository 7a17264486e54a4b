import { afterAll, beforeAll, describe, setDefaultTimeout, test } from "bun:test";
import { worldOn } from "../support/displays.ts";
import { heldDown, openEditor } from "../support/editors.ts";
import { eventually } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(90_000);
const world = { ...(await worldOn("Xephyr")), site: serveSite() };
const { host } = world;
await host.witness("setxkbmap", "de");
afterAll(() => Promise.all([world.close(), world.site.close()]), 60_000);

/** Keycodes, so that xdotool changes no keymap. In the German layout: z, ö, ß, Y and, with AltGr, @. */
const GERMAN_KEYS = ["29", "47", "20", "50+52", "108+24"];
const AGENT_TEXT = "yz a:b;c @ Kovačič 東京 größe";

describe.each(["chromium", "xterm", "gtk3", "qt"])("%s in a window on a German desktop", (kind) => {
  let [editor, display] = [];
  const person = (...args) => host.witness("xdotool", ...args);
  beforeAll(async () => {
    editor = await openEditor(world, kind);
    display = await world.home.reach(editor.instance);
    // Chromium drops keys until its page is drawn, which a move waits for.
    await editor.ok("move_mouse", { x: 500, y: 400 });
    await person("windowactivate", "--sync", await host.window(editor.instance));
  });
  afterAll(() => world.server.ok("close_instance", { instance: editor.instance }));

  test("the person and the agent take turns, and each gets their own characters", async () => {
    let wanted = "";
    for (const turn of ["", "ж", "ñ"]) {
      await person("key", ...GERMAN_KEYS);
      wanted += "zößY@";
      await eventually(() => editor.text().length >= wanted.length);
      await editor.ok("type_text", { text: AGENT_TEXT + turn });
      wanted += AGENT_TEXT + turn;
    }
    await editor.holds(wanted);
  });

  test("an Alt that the person left down by switching windows, or their Caps Lock, changes nothing", async () => {
    await person("key", "66", "keydown", "64");
    await eventually(async () => (await heldDown(display)).includes("key 64"));
    await editor.ok("type_text", { text: "a:b YES č" });
    await person("keyup", "64", "key", "66");
    await editor.holds("a:b YES č");
    await person("key", "29");
    await editor.holds("z");
  });
});
