import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import sharp from "sharp";
import { worldOn, X_SERVERS } from "../support/displays.ts";
import { openEditor } from "../support/editors.ts";
import { eventually, run } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";

setDefaultTimeout(90_000);
const site = serveSite({
  "/noise": `<body style="margin: 0; overflow: hidden"><canvas id="c"></canvas><script>
    (onresize = () => {
      Object.assign(c, { width: innerWidth, height: innerHeight });
      const image = new ImageData(c.width, c.height);
      image.data.forEach((_, at, data) => (data[at] = at % 4 === 3 ? 255 : Math.random() * 256));
      c.getContext("2d").putImageData(image, 0, 0);
    })();</script>`,
  "/motion": `<input autofocus><div id="box" style="width: 200px; height: 200px"></div><script>
    let turning;
    onkeydown = ({ key }) => {
      clearInterval(turning);
      if (key === "F2") turning = setInterval(() => (box.style.background = "hsl(" + Date.now() + " 90% 50%)"), 30);
    };</script>`,
});
afterAll(() => site.close());

const pixels = (image) => sharp(image).removeAlpha().raw().toBuffer();
async function expectWithinLimits(shot) {
  const { width, height, format } = await sharp(shot.image).metadata();
  expect([[width, height], format, shot.image.length]).toEqual([shot.image_size, shot.format, shot.bytes]);
  expect(Math.max(width, height)).toBeLessThan(2000);
  expect(shot.image.toString("base64").length + shot.raw.length).toBeLessThan(1_000_000);
  const [left, top, right, bottom] = shot.region ?? [0, 0, shot.width, shot.height];
  expect([width, height]).toEqual([right - left, bottom - top].map((side) => Math.round(side * shot.scale)));
}

describe.each(X_SERVERS)("on %s", (xServer) => {
  let [world, editor, display] = [];
  beforeAll(async () => {
    world = await worldOn(xServer);
    editor = await openEditor(world, "xterm");
    display = await world.home.reach(editor.instance);
  });
  afterAll(() => world.close());

  async function expectSameAsScrot(region) {
    const file = join(world.home.folder, "scrot.png");
    await editor.ok("wait_for_stable", { interval_ms: 100, threshold: 0 });
    const shot = await editor.ok("screenshot", { region });
    await run(["scrot", "-o", ...(region ? ["-a", region] : []), file], display);
    expect((await pixels(shot.image)).equals(await pixels(file))).toBe(true);
    await expectWithinLimits(shot);
    return shot;
  }

  test("a screenshot has the pixels that scrot sees, after each change", async () => {
    const first = await expectSameAsScrot();
    expect(first).toMatchObject({ width: 1000, height: 700, region: null, scale: 1, format: "png" });
    await editor.ok("manage_window", { action: "move", x: 101, y: 77, width: 400, height: 300 });
    expect((await expectSameAsScrot()).image.equals(first.image)).toBe(false);
    expect((await expectSameAsScrot("91,50,333,101")).region).toEqual([91, 50, 424, 151]);
  });

  test("scale, format and quality are obeyed, or clamped with a warning", async () => {
    const shots = {};
    for (const [name, args] of Object.entries({
      half: { scale: 0.5 },
      coarse: { format: "JPG", quality: 10 },
      fine: { format: "jpeg", quality: 95 },
      zoom: { region: [100, 60, 200, 100], scale: 4 },
      over: { scale: 3 },
    })) {
      shots[name] = await editor.ok("screenshot", args);
      await expectWithinLimits(shots[name]);
    }
    expect([shots.half.image_size, shots.zoom.image_size]).toEqual([
      [500, 350],
      [800, 400],
    ]);
    expect(shots.coarse.bytes).toBeLessThan(shots.fine.bytes);
    expect([shots.over.scale, shots.over.warnings.length]).toEqual([1, 1]);
    for (const region of ["900,0,200,100", "1,2,3", "0,0,0,5"]) {
      expect((await world.server.fails("screenshot", { region })).code).toBe("usage");
    }
  });

  test("window_info agrees with xdotool", async () => {
    const xdotool = async (...args) => (await run(["xdotool", ...args], display)).stdout.trim();
    await xdotool("mousemove", "33", "44");
    const { active, windows, count, pointer } = await editor.ok("window_info");
    expect([windows, count, pointer]).toEqual([[active], 1, [33, 44]]);
    expect(active).toMatchObject({ id: Number(await xdotool("getactivewindow")), class: "XTerm", pid: editor.pid });
    expect(active).toMatchObject({ x: 101, y: 77, workspace: 0, states: [] });
    expect(await xdotool("getwindowgeometry", String(active.id))).toEndWith(`${active.width}x${active.height}`);
    await editor.ok("launch_app", { command: "xterm -T 'Kovačič 東京'" });
    expect((await editor.ok("window_info")).active).toMatchObject({ title: "Kovačič 東京", states: ["maximized"] });
  });

  if (xServer === "Xvfb") return;

  test("after the person resizes the window, size, screenshot and clicks follow", async () => {
    const window = await world.host.window(editor.instance);
    for (const [width, height] of [
      [1300, 900],
      [801, 503],
    ]) {
      await world.host.witness("xdotool", "windowsize", window, String(width), String(height));
      await eventually(async () => (await editor.ok("get_screen_size")).width === width);
      expect((await expectSameAsScrot()).image_size).toEqual([width, height]);
      await editor.ok("click", { x: width - 20, y: height - 20 });
      expect((await editor.ok("window_info")).pointer).toEqual([width - 20, height - 20]);
    }
    expect(await world.server.fails("click", { x: 900, y: 5 })).toMatchObject({ width: 801, height: 503 });
  });
});

describe("headless", () => {
  let [world, ok] = [];
  beforeAll(async () => {
    world = await worldOn("Xvfb");
    ok = world.server.ok;
  });
  afterAll(() => world.close());

  test("noise on a 3840x2160 display, and a tall zoom, fit the limits and say their scale", async () => {
    const { instance } = await ok("launch_app", { command: `chromium ${site.origin}/noise`, size: "3840x2160" });
    await eventually(async () => (await ok("screenshot", { region: "3000,1800,100,100" })).bytes > 20_000);
    for (const [args, format] of [
      [{}, "jpeg"],
      [{ format: "png" }, "png"],
      [{ region: "0,0,100,2160", scale: 4 }, "png"],
    ]) {
      const shot = await ok("screenshot", args);
      await expectWithinLimits(shot);
      expect([shot.format, shot.scale < 1]).toEqual([format, true]);
      expect(shot.warnings.join()).toContain(String(shot.scale));
    }
    await ok("close_instance", { instance });
  });

  test("a large display is shrunk to what scrot sees, after each change", async () => {
    const editor = await openEditor(world, "xterm", { size: "2560x1440" });
    const [file, display] = [join(world.home.folder, "large.png"), await world.home.reach(editor.instance)];
    for (const place of [
      { x: 1500, y: 900 },
      { x: 101, y: 77 },
    ]) {
      await editor.ok("manage_window", { action: "move", ...place, width: 900, height: 500 });
      await editor.ok("wait_for_stable", { interval_ms: 100, threshold: 0 });
      const shot = await editor.ok("screenshot");
      await expectWithinLimits(shot);
      expect(shot).toMatchObject({ width: 2560, height: 1440, format: "png", scale: 0.78 });
      expect(shot.warnings.join()).toContain("0.78");
      await run(["scrot", "-o", file], display);
      const coarse = (image) => sharp(image).resize(160, 90, { fit: "fill" }).removeAlpha().raw().toBuffer();
      const [ours, theirs] = await Promise.all([coarse(shot.image), coarse(file)]);
      expect(ours.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs[at])), 0)).toBeLessThan(16);
    }
    await editor.ok("close_instance");
  });

  test("a full-screen photo becomes a JPEG of full size", async () => {
    const { instance } = await ok("launch_app", { command: `chromium ${site.origin}/noise`, size: "800x600" });
    await eventually(async () => (await ok("screenshot")).format === "jpeg");
    const shot = await ok("screenshot");
    await expectWithinLimits(shot);
    expect(shot.scale).toBe(1);
    await ok("close_instance", { instance });
  });

  test("a caret is stable, an animation times out, and its end is seen", async () => {
    await ok("launch_app", { command: `chromium ${site.origin}/motion`, size: "800x600" });
    await ok("wait_for_stable");
    const caret = await ok("wait_for_stable", { interval_ms: 1300, threshold: 0, timeout_ms: 20_000 });
    expect(caret).toMatchObject({ stable: true, timed_out: false, change: 0 });
    await ok("press_keys", { keys: "F2" });
    const moving = await ok("wait_for_stable", { timeout_ms: 1000, interval_ms: 900 });
    expect(moving).toMatchObject({ stable: false, timed_out: true });
    expect(moving.change).toBeCloseTo((200 * 200) / (800 * 600), 2);
    expect((await ok("wait_for_stable", { threshold: 0.1 })).stable).toBe(true);
    await ok("press_keys", { keys: "F4" });
    const still = await ok("wait_for_stable", { observe: "screenshot" });
    expect([still.stable, still.observed, still.image.length > 0]).toEqual([true, "screenshot", true]);
  });

  test("wait_ms waits, and flags what it clamps", async () => {
    const begun = performance.now();
    expect(await ok("wait_ms", { ms: "150" })).toMatchObject({ requested_ms: 150, waited_ms: 150, clamped: false });
    expect(performance.now() - begun).toBeGreaterThan(149);
    expect(await ok("wait_ms", { ms: -5 })).toMatchObject({ waited_ms: 0, clamped: true });
  });
});
