import { afterAll, beforeEach, expect, setDefaultTimeout, test } from "bun:test";
import sharp from "sharp";
import { heldDown } from "../support/editors.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(90_000);
const [home, site] = [makeHome({ GLOVEBOX_TOOLS: "computer" }), serveSite()];
const server = await home.serve();
// Screenshots of this display are 1280x800, so a coordinate is 1.25 screen pixels.
const { instance } = await server.ok("launch_app", {
  command: `chromium ${site.origin}/canvas.html`,
  size: "1600x1000",
});
const display = await home.reach(instance);
afterAll(() => Promise.all([home.close(), site.close()]), 60_000);
beforeEach(() => site.clear());
const act = (action, args = {}) => server.ok("computer", { action, ...args });

/** The box, as [x0, y0, x1, y1], around a picture's red pixels. */
async function redIn(image) {
  const { data, info } = await sharp(image).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const box = [info.width, info.height, 0, 0];
  for (let at = 0; at < data.length; at += 3) {
    if (data[at] < 240 || data[at + 1] > 60 || data[at + 2] > 60) continue;
    const [x, y] = [(at / 3) % info.width, Math.floor(at / 3 / info.width)];
    box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x + 1), Math.max(box[3], y + 1));
  }
  return box;
}

test("the toolset has three tools, and the computer 17 actions", async () => {
  const { tools } = await server.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["computer", "launch_app", "window_info"]);
  expect(tools[0].inputSchema.properties.action.enum).toHaveLength(17);
  expect(tools[0].inputSchema.properties.coordinate).toMatchObject({ type: "array", items: { type: "number" } });
});

test("screenshot, zoom, the pointer and its position share one space", async () => {
  const shot = await act("screenshot");
  expect(await sharp(shot.image).metadata()).toMatchObject({ width: 1280, height: 800 });
  const red = await redIn(shot.image);
  expect([red[0], red[2]]).toEqual([320, 352]);
  const zoom = await act("zoom", { region: [320, red[1], 384, red[1] + 32] });
  expect(zoom.image_size).toEqual([320, 160]);
  expect(Math.abs((await redIn(zoom.image))[2] - 160)).toBeLessThan(3);
  expect((await act("zoom", { region: "[0,0,1280,800]" })).image_size).toEqual([1280, 800]);
  await act("mouse_move", { coordinate: [1279, 799] });
  expect(await act("cursor_position")).toMatchObject({ x: 1279, y: 799 });
  expect(await server.ok("window_info")).toMatchObject({ pointer: [1599, 999], units: "screen pixels" });
});

test.each([
  ["left_click", 0, 1, 500],
  ["middle_click", 1, 1, 540],
  ["right_click", 2, 1, 580],
  ["double_click", 0, 2, 620],
  ["triple_click", 0, 3, 660],
])("%s, with a modifier", async (action, button, count, x) => {
  await act(action, { coordinate: [x, 600], text: "shift" });
  for (let press = 1; press <= count; press++) {
    expect(await site.take("mousedown")).toEqual({ at: [x * 1.25, 750], button, count: press, held: "shift" });
  }
  // A page cannot keep the browser's menu from a click with Shift.
  if (button === 2) await act("key", { text: "Escape" });
  else await eventually(() => site.all("mouseup").length === count);
});

test("a click's modifiers may come as `key`, alone or beside `text`", async () => {
  expect((await act("left_click", { coordinate: [500, 640], key: "ctrl" })).warnings).toBeUndefined();
  expect(await site.take("mouseup")).toMatchObject({ at: [625, 800], held: "ctrl" });
  await act("left_click", { coordinate: [540, 640], key: "ctrl", text: "shift" });
  expect((await site.take("mouseup")).held.split(/\W/).sort()).toEqual(["ctrl", "shift"]);
});

test("a click without a coordinate happens at the pointer, and a drag goes between two", async () => {
  await act("mouse_move", { coordinate: [700, 400] });
  await act("left_click");
  expect((await site.take("mouseup")).at).toEqual([875, 500]);
  await act("left_click_drag", { start_coordinate: [600, 200], coordinate: [800, 240], text: "ctrl" });
  expect(await site.take("mouseup")).toMatchObject({ at: [1000, 300], held: "ctrl" });
  expect(site.all("mousedown").at(-1).at).toEqual([750, 250]);
});

test("a button that is down stays down between calls and servers, and carries a card", async () => {
  const other = await home.serve();
  await other.ok("computer", { action: "left_mouse_down", coordinate: [80, 450], instance });
  await other.close();
  expect(await heldDown(display)).toEqual(["button 1"]);
  expect((await server.fails("computer", { action: "left_mouse_down" })).code).toBe("usage");
  await act("mouse_move", { coordinate: [1080, 450] });
  await act("screenshot");
  expect(await heldDown(display)).toEqual(["button 1"]);
  await act("left_mouse_up");
  expect(await site.take("dropped")).toBe(true);
  expect(await heldDown(display)).toEqual([]);
});

test("a click lets go of a button that was forgotten", async () => {
  await act("left_mouse_down", { coordinate: [600, 600] });
  expect((await act("left_click", { coordinate: [700, 600] })).warnings).toHaveLength(1);
  expect([(await site.take("mouseup")).at[0], (await site.take("mouseup")).at[0]]).toEqual([750, 875]);
  expect(await heldDown(display)).toEqual([]);
});

test("scroll, type, key and wait", async () => {
  await act("scroll", { coordinate: [700, 500], scroll_direction: "down", scroll_amount: 1, text: "alt" });
  expect(await site.take("wheel")).toEqual([1, "alt"]);
  await act("left_click", { coordinate: [100, 150] });
  expect((await act("type", { text: "Kovačič 東京xxx" })).window).toStartWith("Canvas page");
  await act("key", { text: "BackSpace", repeat: 3 });
  await eventually(() => site.all("text").length === 16);
  expect(site.all("text").at(-1)).toBe("Kovačič 東京");
  const begun = performance.now();
  expect((await act("wait", { duration: 0.2, text: "stray" })).warnings).toHaveLength(1);
  expect(performance.now() - begun).toBeGreaterThan(199);
});

test("a key is held for its duration, and let go when the call is cancelled", async () => {
  await act("hold_key", { text: "F2", duration: 0.4 });
  const last = (name) => eventually(() => site.all(name).find(([key]) => key === "F2"));
  expect((await last("keyup"))[1] - (await last("keydown"))[1]).toBeGreaterThan(300);
  const cancel = new AbortController();
  const holding = server.call("computer", { action: "hold_key", text: "shift+F4", duration: 60 }, cancel);
  await eventually(async () => (await heldDown(display)).length === 2);
  cancel.abort();
  await expect(holding).rejects.toThrow();
  await eventually(async () => (await heldDown(display)).length === 0);
});

test("bad arguments do nothing", async () => {
  const { coordinate } = await act("cursor_position");
  const outside = await server.fails("computer", { action: "left_click", coordinate: [1280, 10] });
  expect(outside).toMatchObject({ code: "usage", width: 1280, height: 800 });
  for (const args of [
    { action: "fly" },
    { action: "mouse_move" },
    { action: "mouse_move", coordinate: [1] },
    { action: "left_click", coordinate: [9, 500], text: "hello" },
    { action: "left_click", coordinate: [9, 500], key: "hello" },
    { action: "left_click_drag", start_coordinate: [9, 500], coordinate: [9, 800] },
    { action: "left_mouse_up" },
    { action: "zoom", region: [50, 50, 40, 90] },
    { action: "zoom", region: [0, 0, 1281, 90] },
    { action: "type", text: "a", coordinate: [9, 500] },
    { action: "key", text: "Foo" },
    { action: "hold_key", text: "a b", duration: 1 },
    { action: "scroll", scroll_direction: "up" },
  ]) {
    expect([args, (await server.fails("computer", args)).code]).toEqual([args, "usage"]);
  }
  expect((await act("cursor_position")).coordinate).toEqual(coordinate);
});
