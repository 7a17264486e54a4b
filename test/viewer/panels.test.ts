// Tiles, an agent's request for its person, and files. The instances are sandboxes.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { PersonRequests } from "../../src/supervisor/person/requests.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { startNotifications } from "../support/notifications.ts";
import { startSlowLink } from "../support/slow-link.ts";
import { giveBack, openSocket, startBrowser, startView, takeControl } from "../support/viewer.ts";

const MARKUP = `<img src=x onerror=alert(1)> & "ü'`;
const home = makeHome({ GLOVEBOX_TOOLS: "desktop,workspace,view", GLOVEBOX_ISOLATION: "sandbox" });
let agent, notifications, view, browser, page, staging, socket, run;

beforeAll(async () => {
  notifications = await startNotifications(home.folder);
  agent = await home.serve({ DBUS_SESSION_BUS_ADDRESS: notifications.address });
  staging = (await agent.ok("launch_app", { command: "xterm -T First", size: "400x300" })).files_dir;
  await agent.ok("launch_app", { command: "xterm -T Second -bg #0000ff -e sh", size: "800x600" });
  [view, browser] = await Promise.all([startView(home.env), startBrowser(home.folder)]);
  page = await browser.open(view.url);
}, 60_000);

afterAll(async () => {
  socket?.close();
  await Promise.all([browser?.close(), view?.stop(), home.close()]);
  notifications?.close();
}, 30_000);

const tile = (number) => page.locator(".tile").nth(number - 2);
const ask = (reason, timeout_ms, instance = 2) => agent.ok("ask_person", { reason, timeout_ms, instance });
const notice = (text, on = page) => on.locator("#notice", { hasText: text }).waitFor();

test("a tile has a picture, its window's title as text, its isolation and what the agent is doing", async () => {
  await tile(2)
    .filter({ hasText: /2 First (idle|busy) sandbox/ })
    .waitFor();
  const middle = (canvas) => [canvas.width, ...canvas.getContext("2d").getImageData(99, 99, 1, 1).data].join();
  await eventually(async () => (await tile(3).locator("canvas").evaluate(middle)) === "266,0,0,255,255");
  await agent.ok("type_text", { instance: 3, text: "printf '\\033]2;<img src=x>\\007'\n" });
  await tile(3).filter({ hasText: "3 <img src=x> busy sandbox" }).waitFor();
  expect(await page.locator("img").count()).toBe(0);
});

test("a mark that turns text round cannot make an action read as another", async () => {
  await agent.ok("terminal_execute", { instance: 2, command: "echo \u202etxt.exe" });
  for (const place of ["#feed li", ".caption"])
    await page.locator(place, { hasText: "echo \ufffdtxt.exe" }).waitFor({ state: "attached" });
});

test("ask_person shows its reason as text, notifies once, and is continued until control is given back", async () => {
  const first = await ask(MARKUP, 0);
  expect(first).toMatchObject({ state: "waiting", timed_out: true, notified: true });
  expect(first.raw).not.toMatch(/http|127\.0|warnings/);
  await page.locator("#reason", { hasText: MARKUP }).waitFor();
  await tile(2).filter({ hasText: "waiting" }).waitFor();
  expect([await page.title(), await page.locator("img").count()]).toEqual([expect.stringContaining("asks for you"), 0]);

  await takeControl(page);
  expect(await ask(MARKUP, 50)).toMatchObject({ state: "in-control", timed_out: true });
  await giveBack(page);
  // The answer came between two calls.
  expect(await ask(MARKUP, 0)).toMatchObject({ state: "done", timed_out: false });
  await page.locator("#request").waitFor({ state: "hidden" });
  expect(notifications.received).toEqual([
    { summary: expect.stringContaining("glovebox view 2"), body: `&lt;img src=x onerror=alert(1)&gt; &amp; "ü'` },
  ]);
});

test("a waiting call outlasts the takeover, and says when the page was only closed", async () => {
  const waiting = ask("Log in", 40_000);
  const second = await browser.open(view.url);
  await second.locator("#reason", { hasText: "Log in" }).waitFor();
  await takeControl(second);
  await second.close();
  expect(await waiting).toMatchObject({ state: "done", warnings: [expect.stringContaining("may not have finished")] });
});

test("an answer counts only for the reason that the person was shown", async () => {
  await takeControl(page);
  expect(await ask("Sign", 0)).toMatchObject({ state: "in-control" });
  await giveBack(page);
  expect(await ask("Sign", 0)).toMatchObject({ state: "waiting" });
  await page.locator("#reason", { hasText: "Sign" }).waitFor();
  await page.locator("#done").click();
  expect(await ask("Sign", 40_000)).toMatchObject({ state: "done" });

  const requests = new PersonRequests();
  const [first, second] = ["Pay", "Log in"].map((reason) => {
    requests.ask(reason);
    return requests.wait(1, new AbortController().signal);
  });
  requests.answer(requests.standing.id, "done");
  expect([(await first).answer, (await second).answer]).toEqual([undefined, "done"]);
});

test("a click that arrives late, or falls on a request that has just come, answers no newer one", async () => {
  const link = await startSlowLink(view.url);
  const slow = await browser.open(link.url);
  const shows = (reason) => slow.locator("#reason", { hasText: reason }).waitFor();
  try {
    await ask("Read this", 0);
    await shows("Read this");
    let release = link.hold();
    await slow.locator("#done").click();
    await ask("Pay 5", 0);
    release();
    await notice("no longer stands", slow);
    expect(await ask("Pay 5", 0)).toMatchObject({ state: "waiting" });

    await slow.locator("#done").click({ trial: true });
    release = link.hold();
    await slow.locator("#control").click();
    await ask("Pay 50", 0);
    release();
    await giveBack(slow);
    expect(await ask("Pay 50", 0)).toMatchObject({ state: "waiting" });

    await shows("Pay 50");
    await slow.evaluate(() => new MutationObserver(() => done.click()).observe(reason, { childList: true }));
    const waiting = ask("Pay 500", 40_000);
    await shows("Pay 500");
    await slow.locator("#decline").click();
    expect(await waiting).toMatchObject({ state: "declined" });
  } finally {
    await slow.close();
    link.close();
  }
});

test("a request on another instance is found and declined, and one that the agent acts past is withdrawn", async () => {
  const waiting = ask("Pay", 40_000, 3);
  await page.getByRole("button", { name: "1 waiting" }).click();
  await page.getByRole("button", { name: "Decline" }).click();
  expect(await waiting).toMatchObject({ state: "declined", timed_out: false });
  expect(await ask("Pay", 0, 3)).toMatchObject({ state: "waiting" });
  await page.locator("#request").waitFor();
  await agent.ok("press_keys", { instance: 3, keys: "shift" });
  await page.locator("#request").waitFor({ state: "hidden" });
  await tile(2).click();
  for (const reason of [" ", "x".repeat(501)])
    expect(await agent.fails("ask_person", { reason, instance: 2 })).toMatchObject({ code: "usage" });
});

/** Drops files of this machine on the middle of a page, as from a file manager. */
async function drop(on, ...files) {
  const devtools = await browser.context.newCDPSession(on);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await devtools.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
}

test("dropped files are staged whole and replace none, the asking agent hears of them, and they download again", async () => {
  const [name, content] = [`${MARKUP};%41.bin`, randomBytes(1_500_000)];
  const [large, empty] = [name, "empty.txt"].map((one) => join(home.folder, one));
  writeFileSync(large, content);
  writeFileSync(empty, "");
  writeFileSync(join(staging, "empty.txt"), "kept");
  const waiting = ask("Give me the files", 40_000);
  await page.locator("#request").waitFor();
  await drop(page, large, empty);
  await notice(`${name}, empty-2.txt`);
  await page.getByRole("button", { name: "Done" }).click();
  expect(await waiting).toMatchObject({ state: "done", dropped_files: [name, "empty-2.txt"] });
  expect(readFileSync(join(staging, name)).equals(content)).toBe(true);
  expect(["empty.txt", "empty-2.txt"].map((one) => readFileSync(join(staging, one), "utf8"))).toEqual(["kept", ""]);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: `Download ${name}` }).click(),
  ]);
  expect(readFileSync(await download.path()).equals(content)).toBe(true);
  expect(download.suggestedFilename()).toEndWith("ü';%41.bin");
  expect(download.url()).not.toContain(new URL(view.url).pathname.slice(1, -1));
  expect((await fetch(download.url())).status).toBe(403);
  expect(await page.locator("img").count()).toBe(0);
});

test("a folder, and a drop on a watch-only page, stage nothing", async () => {
  const before = readdirSync(staging);
  mkdirSync(join(home.folder, "folder"));
  await drop(page, join(home.folder, "folder"));
  await notice("a folder cannot be dropped");
  const watching = await browser.open((await agent.ok("computer_ui", { instance: 2 })).url);
  await watching.locator("#frame").waitFor();
  await drop(watching, join(home.folder, "empty.txt"));
  await notice("watching only", watching);
  await watching.close();
  expect(readdirSync(staging)).toEqual(before);
});

let lastId = 0;
async function request(message) {
  socket ??= await openSocket(view.url);
  run ??= (await eventually(() => socket.messages[0])).instances[0].run;
  const id = ++lastId;
  socket.send({ ...message, run, id });
  return eventually(() => socket.messages.find((one) => one.id === id));
}

test("links, paths, pipes and files past the limit are refused", async () => {
  writeFileSync(join(home.folder, "outside.txt"), "outside");
  symlinkSync(join(home.folder, "outside.txt"), join(staging, "link.txt"));
  await agent.ok("terminal_execute", { instance: 2, command: "mkfifo pipe; mkdir folder; touch huge" });
  truncateSync(join(staging, "huge"), 1e9 + 1);
  const errors = { "link.txt": "link or a folder", pipe: "link or a folder", folder: "link or a folder" };
  Object.assign(errors, { "../x": "not a file's name", "..": "not a file's name", gone: "not in", huge: "1 GB" });
  for (const [name, error] of Object.entries(errors))
    expect((await request({ type: "download", name })).error).toContain(error);
  for (const name of ["../x", "", "a\nb", "é".repeat(123)])
    expect((await request({ type: "upload", name, size: 1 })).error).toContain("Rename the file");
  expect((await request({ type: "upload", name: "a", size: 1e9 + 1 })).error).toContain("1 GB");

  const { path } = (await request({ type: "upload", name: "link.txt", size: 3 })).value;
  expect(await (await fetch(new URL(path, view.url), { method: "PUT", body: "new" })).text()).toBe("link-2.txt");
  expect(readFileSync(join(home.folder, "outside.txt"), "utf8")).toBe("outside");
});

test("an upload that breaks off leaves nothing, and a file that changes does not download", async () => {
  const before = readdirSync(staging).length;
  const { path } = (await request({ type: "upload", name: "half", size: 100 })).value;
  const { port, host } = new URL(view.url);
  const upload = connect(Number(port), "127.0.0.1");
  upload.write(`PUT ${path} HTTP/1.1\r\nHost: ${host}\r\nContent-Length: 100\r\n\r\nhalf`);
  await eventually(() => readdirSync(staging).length > before);
  upload.destroy();
  await eventually(() => readdirSync(staging).length === before);

  writeFileSync(join(staging, "changing"), randomBytes(600_000));
  const { value } = await request({ type: "download", name: "changing" });
  writeFileSync(join(staging, "changing"), randomBytes(600_001));
  await expect(fetch(new URL(value.path, view.url)).then((response) => response.bytes())).rejects.toThrow();
  await eventually(() => socket.messages.some(({ error }) => error?.includes("changed during its download")));
  expect(browser.errors).toEqual([]);
});
