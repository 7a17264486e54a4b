// The order and delivery of a person's input. The page in the instance is the witness.
import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { eventually, makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";
import { startSlowLink } from "../support/slow-link.ts";
import { giveBack, openSocket, placeOf, startBrowser, startView, stateIs, takeControl } from "../support/viewer.ts";

const home = makeHome({ GLOVEBOX_VISION: "none" });
const site = serveSite();
let agent, view, link, browser, page, user, pad;

beforeAll(async () => {
  agent = await home.serve();
  await agent.ok("launch_app", { command: `chromium ${site.origin}/sign-in.html`, size: "1000x640" });
  user = (await agent.ok("click_element", { text: "User" })).center;
  pad = [user[0], user[1] + 230];
  [view, browser] = await Promise.all([startView(home.env), startBrowser(home.folder)]);
  await browser.context.grantPermissions(["clipboard-read", "clipboard-write"]);
  link = await startSlowLink(view.url);
  page = await browser.open(link.url);
  await page.locator("#frame").waitFor();
}, 60_000);

afterAll(async () => {
  link?.close();
  await Promise.all([browser?.close(), view?.stop(), home.close()]);
  site.close();
}, 30_000);

const inPage = (js) => agent.ok("browser", { action: "eval", js, instance: 2 });
beforeEach(async () => {
  if (await page.getByRole("button", { name: "Give back" }).count()) await giveBack(page);
  await inPage("busy = 0; document.forms[0].reset(); user.focus()");
  site.clear();
});

const holds = (name, value) => eventually(() => site.all(name).at(-1) === value, `${name} holds ${value}`);
const copyOutside = (text) => page.evaluate((text) => navigator.clipboard.writeText(text), text);
async function paste(text) {
  await copyOutside(text);
  await page.keyboard.press("Control+v");
}

test("a text that has left the person's clipboard is not pasted again", async () => {
  await takeControl(page);
  await paste("hunter2");
  await holds("user", "hunter2");
  await paste("");
  await page.keyboard.type("!");
  await holds("user", "hunter2!");
});

test("each paste delivers its own text to a busy page, though all the input arrives at once", async () => {
  await agent.ok("clipboard", { action: "set", text: "the agent's" });
  await inPage("busy = 350");
  const release = link.hold();
  await page.locator("#control").click();
  await paste("ana");
  await page.keyboard.press("Tab");
  await paste("pässword");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Give back" }).click();
  await stateIs(page, "Giving back");
  release();
  expect(await site.take("sent")).toEqual(["ana", "pässword"]);
  await stateIs(page, "Watching");
  expect((await agent.ok("clipboard")).text).toBe("the agent's");
});

test("a paste is of the latest copy, inside or outside, and an earlier takeover's does not count", async () => {
  await copyOutside("outside");
  await takeControl(page);
  await page.keyboard.type("in");
  for (const key of ["Control+a", "Control+c", "End", "Control+v"]) await page.keyboard.press(key);
  await holds("user", "inin");
  await paste("-new");
  await holds("user", "inin-new");
  for (const key of ["Control+a", "Control+x", "Control+v"]) await page.keyboard.press(key);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await page.keyboard.press("Shift+Insert");
  await holds("user", "inin-new-new");
  for (const key of ["Control+a", "Control+c", "Tab"]) await page.keyboard.press(key);
  await giveBack(page);
  await takeControl(page);
  await paste("password");
  await holds("secret", "password");
  await giveBack(page);
});

test("what is copied from the instance's own menu is what Ctrl+V pastes", async () => {
  await agent.ok("fill", { label: "User", value: "from the menu" });
  await agent.ok("press_keys", { keys: "ctrl+a" });
  const word = [user[0] - 170, user[1]];
  await agent.ok("click", { x: word[0], y: word[1], button: "right" });
  const { element } = await agent.ok("wait_for_text", { text: "Copy" });
  await copyOutside("outside");
  await takeControl(page);
  await page.mouse.click(...(await placeOf(page, element.center)));
  await site.take("copied");
  for (const key of ["Tab", "Control+v"]) await page.keyboard.press(key);
  await holds("secret", "from the menu");
  await giveBack(page);
});

test("holding Enter on Take control, or a double click, takes control and does nothing else", async () => {
  await page.locator("#control").focus();
  await page.keyboard.down("Enter");
  await stateIs(page, "You have control");
  for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down("a");
  await page.keyboard.up("a");
  await holds("user", "aaa");
  await page.keyboard.press("F8");
  await page.keyboard.down("Enter");
  await stateIs(page, "Watching");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  expect(await page.locator("#state").textContent()).toBe("Watching");

  await page.locator("#control").dblclick({ delay: 80 });
  await page.keyboard.type(" ");
  await page.locator("#share").click();
  await page.keyboard.type("b");
  await holds("user", "aaa b");
  await stateIs(page, "You have control");
  await page.locator("#control").dblclick({ delay: 80 });
  await stateIs(page, "Watching");
  expect(site.all("sent")).toEqual([]);
});

test("text that is being composed goes to its own field, before a click or a key that the input method passes on", async () => {
  await takeControl(page);
  const devtools = await browser.context.newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  expect(await page.locator("#keys").evaluate((keys) => getComputedStyle(keys).opacity)).toBe("1");
  await page.mouse.click(...(await placeOf(page, [user[0], user[1] + 60])));
  await devtools.send("Input.imeSetComposition", { text: "ん", selectionStart: 1, selectionEnd: 1 });
  await page.keyboard.press("Enter");
  expect(await site.take("sent")).toEqual(["にほ", "ん"]);
  await giveBack(page);
});

test("after input that could not be sent, none follows until the person has read why", async () => {
  await takeControl(page);
  await paste("x".repeat(500_001));
  await page.keyboard.type("lost\n");
  expect(await page.locator("#curtain").innerText()).toContain("500,000 characters");
  await page.getByRole("button", { name: "Continue" }).click();
  await page.keyboard.type("ana\n");
  expect(await site.take("sent")).toEqual(["ana", ""]);
  await giveBack(page);
});

test("an instance that cannot keep up takes the start of the input, and nothing after a gap", async () => {
  const { messages, send, close } = await openSocket(view.url);
  const [{ run }] = (await eventually(() => messages[0])).instances;
  const gesture = (gesture) => send({ type: "gesture", run, gesture });
  await inPage("busy = 400");
  send({ type: "takeControl", run });
  gesture({ kind: "paste", text: "ana", chord: [0xffe3, 0x76] });
  for (let count = 0; count < 600; count++) gesture({ kind: "away" });
  const lost = () => messages.filter(({ lostInput }) => lostInput === run);
  await eventually(() => lost().length === 101);
  gesture({ kind: "keys", chords: [[0x78]] });
  await eventually(() => lost().length === 102);
  expect(lost().at(-1).error).toContain("not keeping up");
  send({ type: "takeControl", run });
  gesture({ kind: "keys", chords: [[0xff0d]] });
  expect(await site.take("sent")).toEqual(["ana", ""]);
  close();
  await eventually(async () => (await agent.call("get_screen_size")).ok);
});

test("a button that was down when input was lost is released", async () => {
  await takeControl(page);
  await page.mouse.move(...(await placeOf(page, pad)));
  await page.mouse.down();
  await site.take("down");
  await paste("x".repeat(500_001));
  await page.mouse.up();
  await page.getByRole("button", { name: "Continue" }).click();
  const [x, y] = await site.take("up");
  expect(Math.hypot(x - pad[0], y - pad[1])).toBeLessThan(3);
  await giveBack(page);

  const { messages, send, close } = await openSocket(view.url);
  const [{ run }] = (await eventually(() => messages[0])).instances;
  const gesture = (gesture) => send({ type: "gesture", run, gesture });
  await inPage("busy = 400");
  send({ type: "takeControl", run });
  gesture({ kind: "button", point: pad, button: 1, down: true, modifiers: [] });
  gesture({ kind: "paste", text: "ana", chord: [0xffe3, 0x76] });
  for (let count = 0; count < 600; count++) gesture({ kind: "away" });
  expect(await site.take("up")).toEqual(pad);
  close();
  await eventually(async () => (await agent.call("get_screen_size")).ok);
});

test("a finger taps, scrolls, drags and right-clicks", async () => {
  const devtools = await browser.context.newCDPSession(page);
  await devtools.send("Emulation.setTouchEmulationEnabled", { enabled: true });
  await takeControl(page);
  /** Each stop is a point and the time at which the finger is there. */
  async function touch(...stops) {
    const begun = Date.now();
    const send = (type, ms, touchPoints) =>
      devtools.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (begun + ms) / 1000 });
    for (const [index, [point, ms]] of stops.entries()) {
      const [x, y] = await placeOf(page, point);
      await send(index ? "touchMove" : "touchStart", ms, [{ x, y }]);
    }
    await send("touchEnd", stops.at(-1)[1], []);
  }
  const isAt = (point, wanted) => Math.hypot(point[0] - wanted[0], point[1] - wanted[1]) < 3;
  const far = [pad[0] + 150, pad[1] + 30];
  await touch([pad, 0]);
  await touch([pad, 0], [pad, 700]);
  await touch([pad, 0], [[pad[0] + 60, pad[1]], 700], [far, 800]);
  await touch([[700, 600], 0], [[700, 500], 50], [[700, 300], 100]);
  expect(await site.take("scrolled")).toBeGreaterThan(100);
  expect(site.all("down").map(({ at, button }) => isAt(at, pad) && button)).toEqual([0, 2, 0]);
  expect(site.all("up").map((at) => isAt(at, far))).toEqual([false, false, true]);

  // DevTools has no pen that gives touch events. Its tap becomes a click only if their end is left alone.
  const endsAlone = ([clientX, clientY]) => {
    const changedTouches = [new Touch({ identifier: 9, target: frame, clientX, clientY })];
    frame.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "pen", clientX, clientY }));
    return frame.dispatchEvent(new TouchEvent("touchend", { changedTouches, cancelable: true }));
  };
  expect(await page.evaluate(endsAlone, await placeOf(page, pad))).toBe(true);
  await giveBack(page);
  await devtools.send("Emulation.setTouchEmulationEnabled", { enabled: false });
});

test("on a slow link, no other tile can be chosen once control is asked for, and the held one is marked", async () => {
  await agent.ok("launch_app", { command: "xterm", size: "300x200" });
  const [held, other] = [/^2/, /^3/].map((name) => page.getByRole("button", { name }));
  await other.waitFor();
  const release = link.hold();
  await page.locator("#control").click();
  await other.click({ force: true });
  release();
  await stateIs(page, "You have control");
  expect(await page.locator("#facts").textContent()).toContain("instance 2");
  expect(await held.textContent()).toContain("yours");
  await giveBack(page);
  expect(browser.errors).toEqual([]);
});
