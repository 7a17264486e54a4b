import { afterAll, beforeAll, beforeEach, describe, expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import { worldOn, X_SERVERS } from "../support/displays.ts";
import { heldDown } from "../support/editors.ts";
import { eventually, ROOT, run } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(60_000);
const library = (path) => () => new Response(Bun.file(join(ROOT, "node_modules", path)));
const site = serveSite({
  "/jquery.js": library("jquery/dist/jquery.min.js"),
  "/jquery-ui.js": library("jquery-ui/dist/jquery-ui.min.js"),
  "/jquery-ui.css": library("jquery-ui/dist/themes/base/jquery-ui.min.css"),
});
afterAll(() => site.close());

describe.each(X_SERVERS)("on %s", (xServer) => {
  let [world, ok, fails, display, layout] = [];
  const onScreen = ([x, y]) => ({ x: Math.round(x + layout.origin[0]), y: Math.round(y + layout.origin[1]) });
  const at = (id, dx = 0, dy = 0) => onScreen([layout[id][0] + dx, layout[id][1] + dy]);
  const path = (from, to) => ({ x1: from.x, y1: from.y, x2: to.x, y2: to.y });

  beforeAll(async () => {
    world = await worldOn(xServer);
    ({ ok, fails } = world.server);
    const { instance } = await ok("launch_app", { command: `chromium ${site.origin}/pointer.html`, size: "1000x700" });
    display = await world.home.reach(instance);
    await ok("move_mouse", { x: 900, y: 650, observe: "screenshot" });
    layout = await site.take("layout");
  });
  afterAll(() => world.close());
  beforeEach(() => site.clear());

  test("the same point is clicked twice, with arguments as models send them", async () => {
    for (const _ of [1, 2]) {
      expect(await ok("click", { x: "320", y: 240.0, observe: null })).not.toHaveProperty("warnings");
      expect((await site.take("click")).at).toEqual([320, 240]);
    }
    expect((await ok("window_info")).pointer).toEqual([320, 240]);
  });

  test("buttons, counts and modifiers reach the page", async () => {
    await ok("click", { ...at("pad", -90), button: "middle" });
    expect(await site.take("auxclick")).toMatchObject({ button: 1 });
    await ok("click", { ...at("pad", -60), button: 3 });
    expect(await site.take("contextmenu")).toMatchObject({ button: 2 });
    await ok("click", { ...at("pad", -30), modifiers: "CTRL+shift" });
    expect(await site.take("click")).toMatchObject({ held: "ctrl+shift", count: 1 });
    await ok("click", { ...at("pad"), modifiers: "alt" });
    expect(await site.take("click")).toMatchObject({ held: "alt", count: 1 });
    site.clear();
    await ok("double_click", at("pad", 30));
    expect(await site.take("dblclick")).toMatchObject({ held: "", count: 2 });
    site.clear();
    await ok("click", { ...at("pad", 30), count: 3 });
    await eventually(() => site.all("click").length === 3);
    expect(site.all("click").map(({ count }) => count)).toEqual([1, 2, 3]);
    expect(await heldDown(display)).toEqual([]);
  });

  test("bad arguments do nothing", async () => {
    const { pointer } = await ok("window_info");
    expect(await fails("click", { x: 1000, y: 300 })).toMatchObject({ code: "usage", width: 1000, height: 700 });
    for (const [name, args] of [
      ["move_mouse", { x: -1, y: 5 }],
      ["drag", { x1: 50, y1: 300, x2: 50, y2: 700 }],
      ["click", { x: 50, y: 300, modifiers: "a" }],
      ["click", { x: 50, y: 300, button: 4 }],
      ["scroll", { amount: 0, x: 50, y: 300 }],
      ["scroll", { amount: 1, x: 50 }],
    ]) {
      expect((await fails(name, args)).code).toBe("usage");
    }
    expect((await ok("window_info")).pointer).toEqual(pointer);
  });

  test("moving hovers", async () => {
    await ok("move_mouse", at("zone"));
    expect(await site.take("hover")).toBe(true);
  });

  test("with the pointer resting on an autocomplete's first item, a click picks the second", async () => {
    await ok("click", at("fruit"));
    await ok("move_mouse", at("fruit", 0, 28));
    await ok("type_text", { text: "a", observe: "screenshot" });
    const items = await site.take("open");
    expect(Math.abs(items[0][1] - layout.fruit[1] - 28)).toBeLessThan(10);
    await ok("click", onScreen(items[1]));
    expect(await site.take("chosen")).toBe("apricot");
  });

  test("a sortable row, an HTML5 card and both kinds of slider are dragged", async () => {
    await ok("drag", path(at("rows", 0, -60), at("rows", 0, 32)));
    expect(await site.take("order")).toBe("bcad");
    for (const steps of [10, 1]) {
      await ok("drag", { ...path(at("card"), at("zone")), steps });
      expect(await site.take("dropped")).toBe("card");
    }
    await ok("drag", path(at("range", -100), at("range", 50)));
    expect(await site.take("range")).toBe(75);
    await ok("drag", path(at("slider", -100), at("slider", 20)));
    expect(Math.abs((await site.take("slider")) - 60)).toBeLessThanOrEqual(1);
  });

  test("a cancelled drag stops, and lets go of its button", async () => {
    const cancel = new AbortController();
    const far = { ...path(at("pad", -150), at("pad", 150)), steps: 100 };
    const dragging = world.server.call("drag", far, { signal: cancel.signal });
    await site.take("down");
    cancel.abort();
    await expect(dragging).rejects.toThrow();
    expect((await site.take("up"))[0]).toBeLessThan(far.x2);
    expect(await heldDown(display)).toEqual([]);
  });

  test("the wheel turns up for a positive amount, unless a direction is given", async () => {
    await ok("scroll", { amount: -3, ...at("pane") });
    const [, notches] = await site.take("scrolled");
    expect(notches).toBeGreaterThan(0);
    await ok("scroll", { amount: 1 });
    expect(await site.take("scrolled")).toEqual([0, (notches / 3) * 2]);
    await ok("scroll", { amount: 2, direction: "RIGHT" });
    expect((await site.take("scrolled"))[0]).toBe((notches / 3) * 2);
    expect(await ok("scroll", { amount: 500 })).toMatchObject({ clamped: true, amount: 100 });
  });

  test("a click returns once the page has handled it, and warns if the page hangs", async () => {
    expect(await ok("click", at("slow"))).not.toHaveProperty("warnings");
    const returned = Date.now();
    expect(await site.take("spun")).toBeLessThanOrEqual(returned);
    if (xServer === "Xephyr") return;
    expect((await ok("click", at("hang"))).warnings.join()).toContain("frozen");
    await site.take("thawed");
  });

  test("a click that opens a dialog names it, and screenshots still work", async () => {
    expect((await ok("click", at("ask"))).dialog).toEqual({ type: "confirm", message: "Delete it?" });
    expect((await ok("screenshot")).image_size).toEqual([1000, 700]);
    await run(["xdotool", "key", "Escape"], display);
    expect(await site.take("answer")).toBe(false);
  });
});
