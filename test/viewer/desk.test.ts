import { afterAll, beforeAll, expect, test } from "bun:test";
import sharp from "sharp";
import { deskFixture, openDesk } from "../support/desk.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { leaks, setSecret } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";
import { openSocket } from "../support/viewer.ts";

const SECRET = "Vq7-wombat-93Zx";
const TYPING = { kind: "typing" };
// Each mark is one pixel, of a colour that nothing else has. No caret blinks.
const PAGE = `<body style="margin: 0; background: #000; caret-color: transparent">
<style>i { position: fixed; width: 1px; height: 1px; background: #f0f } input { display: block; margin: 8px 90px }</style>
<input aria-label="User"><input aria-label="Key" type="password"><input aria-label="Your PIN"><input aria-label="Token">
<input aria-label="Terminal" style="width: 8px; padding: 0">
<p style="position: fixed; right: 90px; top: 20px; width: 80px; height: 80px; background: rgb(201 87 23)"></p>
<i style="left: 13px; top: 11px"></i><i style="left: 331px; top: 187px"></i><i style="right: 12px; bottom: 14px"></i>
<script>
  onpointerdown = (event) => report("down", [event.screenX, event.screenY]);
  oninput = ({ target }) => report(target.ariaLabel, target.value);
  oncontextmenu = () => false;
</script>`;
const home = makeHome({ GLOVEBOX_TOOLS: "desktop,workspace,view", GLOVEBOX_VISION: "none" });
const site = serveSite({ "/": PAGE });
const fixture = deskFixture(home, site);
let agent, view, browser, desk, page;

beforeAll(async () => {
  agent = await home.serve();
  await agent.ok("launch_app", { command: `chromium ${site.origin}/`, size: "640x400" });
  await agent.ok("wait_for_text", { text: "Token" });
  ({ view, browser, desk, page } = await fixture.open(["2"]));
}, 120_000);
afterAll(fixture.close, 30_000);

const press = (name, on = page) => on.getByRole("button", { name, exact: true }).click();
const state = (text) => page.locator("#state", { hasText: text }).waitFor();
const nextFrames = () =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
const litIn = (frames) => frames.flatMap(({ lit }) => lit);
const middleOf = (places) => (Math.min(...places) + Math.max(...places)) / 2;

/** What the page is told of an action's input. */
async function inputsOf(tool, args) {
  const before = desk.inputs().length;
  await agent.ok(tool, args);
  await eventually(() => desk.inputs().length > before, `the page hears of ${tool}`);
  return desk.inputs().slice(before);
}

/** The middle of each magenta spot in a picture, from left to right. A pixel's own middle is at .5. */
async function marksIn(png, within = { x: 0, y: 0, width: Infinity, height: Infinity }) {
  const { data, info } = await sharp(png).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const spots = [];
  for (let at = 0; at < data.length; at += 3) {
    const [x, y, weight] = [((at / 3) % info.width) + 0.5, Math.floor(at / 3 / info.width) + 0.5, data[at]];
    if (weight < 16 || data[at + 1] > 2 || Math.abs(weight - data[at + 2]) > 2) continue;
    if (x < within.x || y < within.y || x > within.x + within.width || y > within.y + within.height) continue;
    const spot = spots.find((one) => Math.abs(one[0][0] - x) < 9);
    spot ? spot.push([x, y, weight]) : spots.push([[x, y, weight]]);
  }
  const sum = (spot, of) => spot.reduce((total, one) => total + of(one) * one[2], 0);
  return spots
    .map((spot) => [0, 1].map((axis) => sum(spot, (one) => one[axis]) / sum(spot, () => 1)))
    .sort((a, b) => a[0] - b[0]);
}

test("a click through the scene lands on the exact pixel, from the front and from the side", async () => {
  const marks = (await marksIn((await agent.ok("screenshot")).image)).map((mark) => mark.map(Math.floor));
  expect(marks).toHaveLength(3);
  // Here each pixel of the instance is larger than one of the page, so the mouse can reach it.
  const small = page.viewportSize();
  await page.setViewportSize({ width: 1400, height: 800 });
  await press("Take control");
  await state("You have control");
  for (const slanted of [false, true]) {
    await nextFrames();
    if (slanted) {
      const { x, y } = await page.locator(".desk > canvas").boundingBox();
      await page.mouse.move(x + 200, y + 6);
      await page.mouse.down();
      await page.mouse.move(x + 120, y + 26);
      await page.mouse.up();
      await nextFrames();
    }
    const isFlat = await page
      .locator("#frame")
      .evaluate((frame) => new DOMMatrix(getComputedStyle(frame).transform).is2D);
    expect(isFlat).toBe(!slanted);
    const shot = await page.screenshot({ style: "#marks, #pointer { display: none }" });
    const seen = await marksIn(shot, await page.locator("#frame").boundingBox());
    expect(seen).toHaveLength(3);
    for (const [at, [x, y]] of seen.entries()) {
      await page.mouse.click(Math.round(x), Math.round(y));
      expect(await site.take("down")).toEqual(marks[at]);
    }
  }
  await page.keyboard.press("F8");
  await press("Give back");
  await state("Watching");
  await page.setViewportSize(small);
  await page.locator(".desk > canvas").dblclick({ position: { x: 9, y: 9 } });
  expect(site.all("down")).toEqual([]);
});

test("the picture keeps its colours", async () => {
  await nextFrames();
  const { x, y, width, height } = await page.locator("#frame").boundingBox();
  const clip = { x: x + width * 0.8, y: y + height * 0.42, width: 1, height: 1 };
  const pixel = await sharp(await page.screenshot({ clip }))
    .removeAlpha()
    .raw()
    .toBuffer();
  expect([...pixel]).toEqual([201, 87, 23]);
});

// Places are in hundredths of the screen's width, from its middle.
test("the keys and the mouse follow the agent", async () => {
  const filled = (value) => desk.framesOf(() => agent.ok("fill", { label: "User", value }));
  expect(middleOf(litIn(await filled("w")))).toBeWithin(-36, -25);
  expect(middleOf(litIn(await filled("p")))).toBeWithin(22, 33);
  expect(middleOf(litIn(await desk.framesOf(() => agent.ok("press_keys", { keys: "Escape" }))))).toBeLessThan(-40);
  const clicked = async (args) => middleOf(litIn(await desk.framesOf(() => agent.ok("click", { y: 300, ...args }))));
  const [left, right, other] = [
    await clicked({ x: 30 }),
    await clicked({ x: 600 }),
    await clicked({ x: 600, button: "right" }),
  ];
  expect(left).toBeGreaterThan(60);
  expect(right).toBeGreaterThan(left + 8);
  expect(other).toBeGreaterThan(right + 3);
});

test("it draws only on change, and with reduced motion nothing moves", async () => {
  const fill = (value) => desk.framesOf(() => agent.ok("fill", { label: "User", value }));
  await fill("start");
  const still = await fill("qp");
  expect(still.length).toBeLessThanOrEqual(3);
  expect(Math.max(...still.map(({ lit }) => (lit.at(-1) ?? 0) - (lit[0] ?? 0)))).toBeGreaterThan(50);

  // New pictures and steps, which the scene has no part in.
  const before = (await desk.frames()).length;
  const pictures = () => desk.received.filter(({ patches }) => patches?.length).length;
  for (const text of ["one", "two"]) {
    const had = pictures();
    await agent.ok("browser", { action: "eval", js: `document.querySelector("input").value = "${text}"` });
    await eventually(() => pictures() > had);
  }
  await nextFrames();
  expect((await desk.frames()).length).toBe(before);

  await page.emulateMedia({ reducedMotion: "no-preference" });
  const moving = (await fill(`${"q".repeat(50)}p`)).filter(({ lit }) => lit.length);
  expect(Math.max(...moving[0].lit)).toBeLessThan(0);
  await page.emulateMedia({ reducedMotion: "reduce" });
});

test("a password reaches the page neither as keys nor as their count or timing", async () => {
  expect(await inputsOf("fill", { label: "User", value: "ana" })).toEqual([{ kind: "text", text: "ana" }]);
  expect(await inputsOf("type_text", { text: "lia" })).toEqual([{ kind: "text", text: "lia" }]);
  const from = desk.received.length;
  for (const label of ["Key", "Your PIN", "Terminal"]) {
    expect(await inputsOf("fill", { label, value: "hunter2" })).toEqual([TYPING]);
    expect(await inputsOf("type_text", { text: "correcthorse" })).toEqual([TYPING]);
    await eventually(() => site.all(label).at(-1) === "hunter2correcthorse");
  }
  // These two steps light keys, which must be dark again before the frames below are looked at.
  await desk.framesOf(async () =>
    expect(await inputsOf("press_keys", { keys: "h u shift+n 7 Tab" })).toEqual([
      TYPING,
      { kind: "keys", chords: [[0xff09]] },
    ]),
  );

  // The page's field keeps its focus and has this very text, but the keys go to another window.
  await desk.framesOf(() => inputsOf("fill", { label: "User", value: "x" }));
  await agent.ok("browser", { action: "eval", js: `document.activeElement.value = "swordfish"` });
  await agent.ok("launch_app", { instance: 2, command: "xterm -T Shell -geometry 20x3+480+330 -e cat" });
  const frames = await desk.framesOf(async () =>
    expect(await inputsOf("type_text", { text: "swordfish" })).toEqual([TYPING]),
  );
  expect([frames.some(({ glows }) => glows), litIn(frames)]).toEqual([true, []]);
  await agent.ok("manage_window", { window: "Shell", action: "close" });

  const steps = desk.received.slice(from).flatMap((message) => message.steps ?? []);
  const typed = steps.filter(({ action }) => /fill|type_text|press_keys/.test(action));
  expect(new Set(typed.map(({ detail, ms }) => `${detail.replace(/ ?label=".*"/, "")} ${ms}`))).toEqual(
    new Set(["value=(text) 0", "text=(text) 0", 'keys="• Tab" 0']),
  );
  expect(JSON.stringify(desk.received.slice(from))).not.toMatch(/hunter|horse|swordfish/);
});

test("what a person types under control is told to no page", async () => {
  await inputsOf("fill", { label: "User", value: "by" });
  const other = await openSocket(view.url);
  const { run } = (await eventually(() => other.messages.find(({ instances }) => instances?.length))).instances[0];
  other.send({ type: "nextActivity", run });
  const { cursor } = await eventually(() => other.messages.find(({ type }) => type === "activity"));
  other.send({ type: "nextActivity", run, since: cursor });
  await press("Take control");
  await state("You have control");
  await page.keyboard.type(" hand");
  await page.keyboard.press("Backspace");
  await eventually(() => site.all("User").slice(-2).join() === "by hand,by han");
  await press("Give back");
  await state("Watching");
  await agent.ok("move_mouse", { x: 5, y: 300 });
  const news = await eventually(() => other.messages.find((message) => message.cursor > cursor));
  expect(news).toMatchObject({ cursor: cursor + 1, inputs: [{ kind: "pointer", path: [[5, 300]] }] });
  other.close();
});

test("computer_ui's desk shows commands as they run, without their output or any controls", async () => {
  const { url } = await agent.ok("computer_ui", { scene: true });
  const watcher = await openDesk(browser, url);
  await watcher.ready();
  const running = agent.ok("terminal_execute", { command: "until [ -e go ]; do sleep 0.05; done; echo $((111*111))" });
  await watcher.page.locator(".jobs li", { hasText: /until.*running/ }).waitFor();
  await agent.ok("write_file", { path: "go", content: "private words" });
  await running;
  await watcher.page.locator(".jobs li", { hasText: /until.*exit 0/ }).waitFor();
  expect(JSON.stringify(watcher.received.map(({ jobs }) => jobs))).not.toMatch(/12321|private words/);
  expect(await watcher.page.getByRole("button", { name: "Pull the cable" }).count()).toBe(0);
  await watcher.page.close();
  await page.locator(".jobs .job-output", { hasText: "12321" }).waitFor();
});

test("a secret is never shown, and commands and edits are masked and stay text", async () => {
  await setSecret(home, "shop", SECRET, "--for", site.origin);
  const from = desk.received.length;
  expect(await inputsOf("fill", { label: "Token", secret: "shop" })).toEqual([TYPING]);
  expect(await inputsOf("fill", { label: "User", value: SECRET })).toEqual([TYPING]);
  const markup = "<img src=x onerror=alert(1)>";
  await agent.ok("write_file", { path: "a.txt", content: `${markup}\n${"x".repeat(190)}${SECRET}\nold ${SECRET}` });
  await agent.ok("edit_file", { path: "a.txt", old_text: `old ${SECRET}`, new_text: `new ${SECRET}` });
  const split = `printf '${SECRET.slice(0, 5)}\\033[1m'; sed -n 's/^new .....//p' a.txt`;
  await agent.ok("terminal_execute", { command: `echo ${SECRET}; ${split}; exit 3`, stdin: "from stdin" });
  await page.locator(".jobs .job-failed", { hasText: "exit 3" }).waitFor();
  const texts = (kind) => page.locator(`.jobs .job-${kind}`).allTextContents();
  expect(await texts("removed")).toEqual(["old [secret:shop]"]);
  expect(await texts("added")).toEqual(expect.arrayContaining([markup, "new [secret:shop]"]));
  expect((await texts("output")).slice(-2)).toEqual(["[secret:shop]", "[secret:shop]"]);
  expect(await page.locator(".jobs img").count()).toBe(0);
  const activity = JSON.stringify(desk.received.slice(from).filter(({ type }) => type === "activity"));
  expect([leaks(activity, SECRET), activity.includes("from stdin")]).toEqual([[], false]);
});

test("under display isolation the cable says that it cannot be cut, and is not", async () => {
  await page.locator(".desk .cable", { hasText: "Cannot be cut" }).waitFor();
  expect(await page.getByRole("button", { name: "Pull the cable" }).isDisabled()).toBe(true);
  const socket = await openSocket(view.url);
  const { run } = (await eventually(() => socket.messages.find(({ instances }) => instances?.length))).instances[0];
  socket.send({ type: "cable", run, pulled: true });
  expect((await eventually(() => socket.messages.find(({ error }) => error))).error).toContain("not filtered");
  socket.close();
});

test("the switch fetches the desk only when it is pressed, and without WebGL the flat view stays", async () => {
  const flat = await openDesk(browser, view.url.replace("?scene", ""));
  const fetchedDesk = () => flat.fetched.filter((path) => path.endsWith("/desk"));
  await flat.page.locator("#pixels canvas").waitFor();
  await flat.page.evaluate(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    window.hasWebGL = false;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
      return kind === "2d" || window.hasWebGL ? getContext.call(this, kind, options) : null;
    };
  });
  await press("Desk", flat.page);
  await flat.page.locator("#notice", { hasText: "no WebGL 2" }).waitFor();
  expect([fetchedDesk(), flat.received.filter(({ type }) => type === "activity")]).toEqual([[], []]);

  const box = await flat.page.locator("#frame").boundingBox();
  await flat.page.evaluate("hasWebGL = true");
  await press("Desk", flat.page);
  await flat.ready();
  expect([fetchedDesk().length, flat.page.url()]).toEqual([1, view.url]);
  expect((await fetch(new URL("../0/desk", view.url))).status).toBe(403);

  await flat.page.evaluate(() =>
    document.querySelector(".desk > canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext(),
  );
  await flat.page.locator("#notice", { hasText: "stopped its WebGL" }).waitFor();
  expect(await flat.page.locator("#frame").boundingBox()).toEqual(box);
  expect(browser.errors).toEqual([]);
});
