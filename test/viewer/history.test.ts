import { afterAll, beforeAll, expect, test } from "bun:test";
import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { eventually, makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";
import { openSocket, startBrowser, startView } from "../support/viewer.ts";

const SECRET = "hunter2🔑";
const home = makeHome({ GLOVEBOX_TOOLS: "desktop,computer,workspace", GLOVEBOX_VISION: "none" });
const site = serveSite();
const folderOf = (instance, run) => join(home.env.GLOVEBOX_HOME, `logs/${instance}.runs/${run}`);
const screensIn = (folder) => readdirSync(folder).filter((name) => name.endsWith(".png"));
const stepsOf = async (...args) =>
  (await home.cli(["log", ...args, "--json"])).stdout.trim().split("\n").map(JSON.parse);
let agent, tracer, browser;

beforeAll(async () => {
  [agent, tracer, browser] = await Promise.all([
    home.serve(),
    home.serve({ GLOVEBOX_TRACE: "1" }),
    startBrowser(home.folder),
  ]);
  await agent.ok("launch_app", { command: `chromium ${site.origin}/login.html`, size: "1000x640" });
  await agent.ok("wait_for_text", { text: "Paint" });
}, 60_000);

afterAll(async () => {
  await Promise.all([browser?.close(), home.close()]);
  site.close();
}, 30_000);

test("the log lists each call and each step of a batch, and no typed text", async () => {
  const steps = [
    { tool: "fill", args: { label: "Password", value: SECRET } },
    { tool: "type_text", args: { text: SECRET } },
    { tool: "clipboard", args: { action: "set", text: SECRET } },
    { tool: "press_keys", args: { keys: "h u n t e r shift+2 ctrl+a Delete" } },
    { tool: "computer", args: { action: "type", text: SECRET } },
    { tool: "write_file", args: { path: "a.txt", content: SECRET } },
    { tool: "fill", args: { label: "Plan", value: SECRET } },
  ];
  expect((await agent.fails("batch", { steps })).error).toContain(SECRET);
  expect((await agent.ok("clipboard")).text).toBe(SECRET);
  await agent.ok("browser", { action: "navigate", url: `${site.origin}/login.html?password=${SECRET}` });
  await home.cli(["click", "900", "500"]);
  await agent.fails("click", { x: 5000, y: 1 });
  const logged = (await stepsOf("2")).slice(2);
  expect(logged.map(({ action, detail, error }) => [action, detail, error].filter(Boolean).join(" "))).toEqual([
    'fill value=(8 characters) label="Password"',
    "type_text text=(8 characters)",
    'clipboard action="set" text=(8 characters)',
    'press_keys keys="• • • • • • • ctrl+a Delete"',
    'computer action="type" text=(8 characters)',
    'write_file path="a.txt" content=(8 characters)',
    expect.stringMatching(/^fill value=\(8 characters\) label="Plan" [a-z-]+$/),
    expect.stringMatching(/^batch steps=7 [a-z-]+$/),
    "clipboard",
    `browser action="navigate" url="${site.origin}/login.html?…"`,
    "click x=900 y=500",
    expect.stringMatching(/^click x=5000 y=1 usage: /),
  ]);
  expect(logged.at(-2)).toMatchObject({ version: 1, by: "agent", ok: true, points: [[900, 500]] });
  expect(readdirSync(folderOf(2, 1))).toEqual(["steps.jsonl"]);
  expect(readFileSync(join(folderOf(2, 1), "steps.jsonl"), "utf8")).not.toContain("hunter");
  expect((await home.cli(["log"])).stdout).toMatch(/\d\d:\d\d:\d\d {2}agent +click x=5000 y=1 \[\d+ ms\] FAILED usage/);
});

test("tracing pauses while a person has control", async () => {
  const view = await startView(home.env);
  try {
    const { messages, send } = await openSocket(view.url);
    send({ type: "takeControl", run: (await eventually(() => messages[0])).instances[0].run });
    await eventually(async () => (await stepsOf("2")).at(-1).action === "take_control");
    await tracer.fails("screenshot", { instance: 2 });
    expect((await stepsOf("2")).at(-1)).toMatchObject({ action: "screenshot", ok: false });
    expect(screensIn(folderOf(2, 1))).toEqual([]);
  } finally {
    await view.stop();
  }
  await eventually(async () => (await agent.call("get_screen_size")).ok);
});

test("a trace replays each step's screen from one file, after the instance has gone, with labels as text", async () => {
  const [{ id, label }] = (await tracer.ok("parse_screen", { instance: 2, query: "Paint", image: false })).elements;
  await tracer.ok("click_element", { instance: 2, id });
  await agent.ok("close_instance", { instance: 2 });
  const out = join(home.folder, "trace.html");
  expect(await home.cli(["trace", "2", "--out", out])).toMatchObject({ code: 0, stdout: `${out}\n` });
  expect(readFileSync(out, "utf8")).not.toContain("hunter");

  const page = await browser.open(`file://${out}`);
  const corner = async () => {
    const png = Buffer.from((await page.locator("#picture").getAttribute("src")).split(",")[1], "base64");
    return (await sharp(png).extract({ left: 900, top: 600, width: 1, height: 1 }).raw().toBuffer()).join();
  };
  expect(await corner()).toBe("240,244,250");
  await page.keyboard.press("ArrowRight");
  expect(await corner()).toBe("0,128,0");
  await page.locator(".caption", { hasText: label }).waitFor();
  expect(label).toContain("<img src=x onerror=alert(1)></script>");
  expect(await page.locator("img").count()).toBe(1);
  await page.locator("#play").click();
  await page.locator("#curtain", { hasText: "No screen was kept" }).waitFor();
  expect(browser.errors).toEqual([]);
});

test("screens stay within the disk limit, and the oldest go first", async () => {
  const small = await home.serve({ GLOVEBOX_TRACE: "1", GLOVEBOX_TRACE_MB: "0.1" });
  await small.ok("launch_app", { command: "xterm", size: "500x400" });
  const [start] = await stepsOf("2");
  const first = sharp(join(folderOf(2, 2), `${start.screen}.png`));
  expect([start.action, (await first.metadata()).width]).toEqual(["start", 500]);
  for (let round = 0; round < 8; round++) await small.ok("type_text", { text: "head -c 900 /dev/urandom | base64\n" });
  const folder = folderOf(2, 2);
  const screens = (await stepsOf("2")).slice(1).map(({ screen }) => `${screen}.png`);
  const kept = screensIn(folder);
  expect(kept.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)).toBeLessThanOrEqual(100_000);
  expect(kept).toContain(screens.at(-1));
  expect(kept).not.toContain(screens[0]);
  await small.ok("close_instance", { instance: 2 });
});

test("an earlier run's log is kept, a cut line is passed over, and a newer format is refused", async () => {
  expect((await stepsOf("2", "--back", "1"))[0].detail).toContain("chromium");
  expect(await home.cli(["log", "2", "--back", "2"])).toMatchObject({ code: 3 });
  expect(await home.cli(["log", "7"])).toMatchObject({ code: 3, stderr: expect.stringContaining("never run") });
  expect(await home.cli(["trace", "2", "--out", home.folder])).toMatchObject({ code: 2 });
  const path = join(folderOf(2, 2), "steps.jsonl");
  appendFileSync(path, '{"version":1,"st\n');
  expect((await stepsOf("2")).at(-1).action).toBe("end");
  appendFileSync(path, '{"version":2}\n');
  expect(await home.cli(["log", "2"])).toMatchObject({ code: 4, stderr: expect.stringContaining("newer") });
});
