import { afterAll, beforeAll, expect, test } from "bun:test";
import sharp from "sharp";
import { eventually, makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";
import { colourAt, openSocket, startBrowser, startView } from "../support/viewer.ts";

const NAME = "<img src=x onerror=alert(1)>";
const home = makeHome({
  GLOVEBOX_TOOLS: "desktop,computer,workspace,view,devtools,save_flow",
  GLOVEBOX_VISION: "none",
});
const site = serveSite();
let agent, view, browser, page, pad;

beforeAll(async () => {
  agent = await home.serve();
  await agent.ok("launch_app", { command: `chromium ${site.origin}/login.html`, name: NAME, size: "1000x640" });
  await agent.ok("wait_for_text", { text: "Paint" });
  const [field] = (await agent.ok("parse_screen", { query: "User", image: false })).elements;
  pad = [field.box[0] + 100, field.box[1] + 250];
  [view, browser] = await Promise.all([startView(home.env), startBrowser(home.folder)]);
  page = await browser.open(view.url);
}, 60_000);

afterAll(async () => {
  await Promise.all([browser?.close(), view?.stop(), home.close()]);
  site.close();
}, 30_000);

const state = (text, on = page) => on.locator("#state", { hasText: text }).waitFor();
const last = (name, value) => eventually(() => site.all(name).at(-1) === value, `${name} holds ${value}`);

async function takeControl(on = page) {
  await on.getByRole("button", { name: "Take control" }).click();
  await state("You have control", on);
}

async function giveBack() {
  await page.getByRole("button", { name: "Give back" }).click();
  await state("Watching");
}

async function moveTo([x, y], on = page, options = {}) {
  const box = await on.locator("#pixels canvas").boundingBox();
  await on.mouse.move(box.x + ((x + 0.5) * box.width) / 1000, box.y + ((y + 0.5) * box.height) / 640, options);
}

const expectNear = (point, wanted) => expect(Math.hypot(point[0] - wanted[0], point[1] - wanted[1])).toBeLessThan(3);

test("shows the screen, the agent's pointer and its actions, and names stay text", async () => {
  await eventually(async () => (await colourAt(page, [900, 600])) === "240,244,250");
  const { center } = await agent.ok("click_element", { text: "Paint" });
  await eventually(async () => (await colourAt(page, [900, 600])) === "0,128,0");
  await page.locator("#feed li", { hasText: 'text="Paint"' }).waitFor();
  await page.locator(".caption", { hasText: "click_element" }).waitFor({ state: "attached" });
  const at = await page.locator("#pointer").evaluate(({ style }) => [style.left, style.top].map(Number.parseFloat));
  expectNear([at[0] * 10, at[1] * 6.4], center);
  expect(await page.locator("#title").textContent()).toBe(NAME);
  expect(await page.locator("img").count()).toBe(0);
});

async function isExact() {
  const pixels = (png) => sharp(png).removeAlpha().raw().toBuffer();
  const shown = await page.locator("#pixels canvas").evaluate((canvas) => canvas.toDataURL().split(",")[1]);
  return (await pixels(Buffer.from(shown, "base64"))).equals(await pixels((await agent.ok("screenshot")).image));
}

test("the patches add up to the screen, pixel for pixel", async () => {
  await agent.ok("fill", { label: "User", value: "patches" });
  await agent.ok("click", { x: pad[0], y: pad[1] });
  await eventually(isExact);
});

test("a scroll travels as a copy and its new rows, and is exact too", async () => {
  const lines = Array.from({ length: 99 }, (_, at) => `<p style="position: static">${(at * 7919) ** 3}`).join("");
  const js = `document.body.insertAdjacentHTML("beforeend", ${JSON.stringify(lines)})`;
  await agent.ok("browser", { action: "eval", js, observe: "diff" });
  await eventually(isExact);
  await page.evaluate(() => {
    const context = document.querySelector("#pixels canvas").getContext("2d");
    const draw = context.drawImage.bind(context);
    window.shifts = [];
    context.drawImage = (image, x, y) => {
      if (image === context.canvas) window.shifts.push(y);
      draw(image, x, y);
    };
  });
  for (const top of [70, 0]) {
    await agent.ok("browser", { action: "eval", js: `scrollTo(0, ${top})`, observe: "diff" });
    await eventually(isExact);
  }
  expect(await page.evaluate(() => window.shifts)).toEqual([-70, 70]);
});

test("the screen comes first in a small window, and every button stays", async () => {
  for (const [width, height, least] of [
    [844, 390, 480],
    [640, 480, 600],
    [390, 844, 370],
    [1024, 768, 980],
    [1200, 700, 880],
  ]) {
    await page.setViewportSize({ width, height });
    const boxes = await Promise.all(["#frame", "#share", "#control"].map((one) => page.locator(one).boundingBox()));
    expect(boxes[0].width).toBeGreaterThan(least);
    for (const box of boxes) expect([box.x + box.width <= width, box.y + box.height <= height]).toEqual([true, true]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
  await page.setViewportSize({ width: 390, height: 844 });
  const places = () => Promise.all(["#frame", "#control"].map((one) => page.locator(one).boundingBox()));
  const before = await places();
  const offCentre = await page.locator("#control").evaluate((button) => {
    const words = new Range();
    words.selectNodeContents(button);
    const [inner, outer] = [words, button].map((one) => one.getBoundingClientRect());
    return Math.abs(inner.left - outer.left - (outer.right - inner.right));
  });
  expect(offCentre).toBeLessThan(1);
  await takeControl();
  expect(await places()).toEqual(before);
  await giveBack();
  await page.setViewportSize({ width: 1400, height: 800 });
});

test("the pointer goes in only after taking control: clicks, drags and the wheel", async () => {
  await site.take("up");
  site.clear();
  await moveTo(pad);
  await page.mouse.down();
  await page.mouse.up();
  await takeControl();
  await moveTo(pad);
  await page.keyboard.down("Shift");
  await page.mouse.down({ button: "right" });
  await page.mouse.up({ button: "right" });
  await page.keyboard.up("Shift");
  expect(await site.take("down")).toMatchObject({ button: 2, shift: true });
  await site.take("up");
  await page.mouse.down();
  await moveTo([pad[0] + 200, pad[1] + 40], page, { steps: 5 });
  await page.mouse.up();
  expectNear((await site.take("down")).at, pad);
  expectNear(await site.take("up"), [pad[0] + 200, pad[1] + 40]);
  await page.mouse.wheel(0, 300);
  expect(await site.take("scrolled")).toBeGreaterThan(0);
  await giveBack();
});

test("keys of any layout, composed text and paste go in, and the pasted text does not stay behind", async () => {
  await agent.ok("clipboard", { action: "set", text: "the agent's" });
  await agent.ok("fill", { label: "User", value: "old" });
  await takeControl();
  const devtools = await browser.context.newCDPSession(page);
  const key = async (fields) => {
    for (const type of ["keyDown", "keyUp"]) await devtools.send("Input.dispatchKeyEvent", { type, ...fields });
  };
  await key({ key: "ф", code: "KeyA", modifiers: 2 });
  await page.keyboard.type("Ana_1 x");
  await page.keyboard.press("Backspace");
  await key({ key: "z", code: "KeyY", text: "z" });
  await key({ key: "ж", code: "Semicolon", text: "ж" });
  await devtools.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  await devtools.send("Input.insertText", { text: "日本" });
  await last("user", "Ana_1 zж日本");
  await page.keyboard.press("Tab");
  await browser.context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("pässword 🔑"));
  await page.keyboard.press("Control+v");
  await last("secret", "pässword 🔑");
  await page.keyboard.press("F8");
  await page.keyboard.press("Enter");
  await state("Watching");
  expect((await agent.ok("clipboard")).text).toBe("the agent's");
  expect((await home.cli(["log", "2"])).stdout).toMatch(/person +take_control\n.*person +give_back\n/);
});

test("every tool that reads or changes the instance is refused, and a watch-only page goes blank", async () => {
  const { url } = await agent.ok("computer_ui");
  const watcher = await openSocket(url);
  const [{ run }] = (await eventually(() => watcher.messages[0])).instances;
  await takeControl();
  const at = { x: 5, y: 5 };
  const calls = {
    ...{ screenshot: {}, parse_screen: {}, get_screen_size: {}, window_info: {}, list_files: {}, app_log: {} },
    ...{ click: at, double_click: at, move_mouse: at, drag: { x1: 1, y1: 1, x2: 9, y2: 9 }, scroll: { amount: 1 } },
    ...{ type_text: { text: "a" }, press_keys: { keys: "a" }, clipboard: {}, manage_window: { action: "close" } },
    ...{ click_element: { id: 1 }, fill: { label: "User", value: "a" }, browser: { action: "text" } },
    ...{ wait_for_text: { text: "a" }, wait_for_stable: {}, batch: { steps: [{ tool: "screenshot" }] } },
    ...{ upload_file: { filepath: "a" }, open_file: { filepath: "a" }, launch_app: { command: "xterm" } },
    ...{ terminal_execute: { command: "true" }, read_file: { path: "a" }, write_file: { path: "a", content: "" } },
    ...{ edit_file: { path: "a", old_text: "a", new_text: "b" }, computer: { action: "screenshot" } },
    ...{ computer_ui: {}, close_instance: {}, read_element: {}, select_text: { text: "a" }, save_flow: { name: "a" } },
    ...{ browser_console: {}, browser_network: {}, browser_emulate: { width: 400 }, browser_inspect: {} },
    ...{ browser_storage: {}, browser_audit: {} },
  };
  const free = ["status", "list_instances", "wait_ms", "ask_person"];
  const { tools } = await agent.client.listTools();
  expect([...Object.keys(calls), ...free].sort()).toEqual(tools.map(({ name }) => name).sort());
  for (const [name, args] of Object.entries(calls)) {
    const refusal = { action: name, code: "refused", fix: expect.stringMatching(/^Wait/) };
    expect(await agent.call(name, { ...args, instance: 2 })).toMatchObject(refusal);
  }
  await expect(agent.client.readResource({ uri: "computer://screen/current.png" })).rejects.toThrow("has control");
  expect((await agent.ok("list_instances")).count).toBe(1);

  watcher.send({ type: "next", run });
  expect(await eventually(() => watcher.messages[1])).toMatchObject({ holder: "person", patches: [] });
  await giveBack();
  watcher.send({ type: "next", run });
  expect((await eventually(() => watcher.messages[2])).patches[0].box).toEqual([0, 0, 1000, 640]);
  watcher.close();
  await agent.ok("screenshot");
});

test("taking control cancels running and queued input for good", async () => {
  site.clear();
  const steps = [
    { tool: "fill", args: { label: "User", value: "begun" } },
    { tool: "wait_for_text", args: { text: "never there", timeout_ms: 40_000 } },
    { tool: "type_text", args: { text: "late" } },
  ];
  const running = agent.call("batch", { steps });
  await last("user", "begun");
  const queued = agent.call("type_text", { text: "queued" });
  await takeControl();
  expect(await running).toMatchObject({ code: "refused", completed: expect.any(Number) });
  expect(await queued).toMatchObject({ code: "refused" });
  await giveBack();
  await agent.ok("type_text", { text: "!" });
  await last("user", "begun!");
});

test("only one page has control, and closing it in mid-drag gives control back with nothing down", async () => {
  const second = await browser.open(view.url);
  await takeControl(second);
  await state("A person has control");
  expect(await page.locator("#control").isDisabled()).toBe(true);
  site.clear();
  await moveTo(pad, second);
  await second.mouse.down();
  await site.take("down");
  await second.close();
  await site.take("up");
  await state("Watching");
  await agent.ok("screenshot");
});

test("tiles come and go, the keyboard picks one, and a restart is survived", async () => {
  await agent.ok("launch_app", { command: "xterm -bg #0000ff", size: "400x300" });
  await page.getByRole("button", { name: /^3/ }).press("Enter");
  await eventually(async () => (await colourAt(page, [200, 200])) === "0,0,255");
  expect((await home.cli(["restart", "3"])).code).toBe(0);
  await agent.ok("type_text", { instance: 3, text: "printf '\\033]11;#ff0000\\007'\n" });
  await eventually(async () => (await colourAt(page, [200, 200])) === "255,0,0");
});

test("an instance that ends under control says so, and no other takes its place or its keys", async () => {
  await takeControl();
  site.clear();
  expect((await home.cli(["stop", "3"])).code).toBe(0);
  await state("Ended");
  await page.keyboard.type("lost\n");
  await agent.ok("launch_app", { command: "xterm -bg #0000ff", size: "400x300" });
  await page.getByRole("button", { name: /^3/ }).waitFor();
  expect(await page.locator("#curtain").innerText()).toContain("Instance 3 has ended");
  expect(await page.locator("#control").isDisabled()).toBe(true);
  await agent.ok("close_instance", { instance: 3 });
  await eventually(async () => (await page.locator(".tile").count()) === 1);
  await page.reload();
  await page.locator("#curtain", { hasText: "Instance 3 is not running" }).waitFor();
  await page.locator(".tile").click();
  await page.locator("#facts", { hasText: "instance 2" }).waitFor();
  expect(site.all("user")).toEqual([]);
});

test("a killed viewer gives control back, and the page says that it is cut off", async () => {
  await takeControl();
  await view.stop("SIGKILL");
  await state("Disconnected");
  expect(await page.locator("#curtain").textContent()).toContain("connection is lost");
  await eventually(async () => (await agent.call("screenshot")).ok);
  expect(browser.errors).toEqual([]);
});
