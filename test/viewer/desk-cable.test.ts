import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { deskFixture } from "../support/desk.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { serveSite } from "../support/site.ts";
import { openSocket } from "../support/viewer.ts";

let visits = 0;
const site = serveSite({
  "/": () => new Response(`visit ${++visits}`),
  "/endless": () => new Response(new ReadableStream({ start: (stream) => stream.enqueue("begun") })),
});
const [allowed, denied] = [site.otherOrigin, site.origin].map((origin) => new URL(origin).host);
const home = makeHome({
  GLOVEBOX_TOOLS: "desktop,workspace,view",
  GLOVEBOX_VISION: "none",
  GLOVEBOX_ISOLATION: "sandbox",
  GLOVEBOX_ALLOW: allowed,
});
const PULLED = "has pulled the network cable of instance 2";
const fixture = deskFixture(home, site);
let agent, launched, browser, page;

beforeAll(async () => {
  agent = await home.serve();
  launched = await agent.ok("launch_app", { command: "xterm", size: "640x400" });
  ({ browser, page } = await fixture.open());
}, 120_000);
afterAll(fixture.close, 30_000);

const curl = (words) => agent.ok("terminal_execute", { command: `curl -s ${words}` });
const cableIs = (state) => page.locator(`.cable[data-state="${state}"]:visible`).waitFor();

/** The blue that lies furthest right below the screen's edge is the plug. */
async function plug() {
  // After a restart, a notice covers the desk until the next picture has come.
  await page.locator("#curtain").waitFor({ state: "hidden" });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const { data, info } = await sharp(await page.screenshot())
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const [screen, scene] = [await page.locator("#frame").boundingBox(), await page.locator(".desk").boundingBox()];
  for (let x = Math.round(screen.x); x > scene.x; x--)
    for (let y = Math.round(screen.y + screen.height); y < scene.y + scene.height - 60; y++) {
      const [red, , blue] = data.subarray(3 * (y * info.width + x));
      if (blue > red + 120) return [x - 6, y + 3];
    }
  throw new Error("no plug is in sight");
}

test("dragging the plug out cuts the network with its open connections, and the agent is told why", async () => {
  const stream = curl(`-N -o stream ${site.otherOrigin}/endless`);
  await eventually(() => existsSync(join(launched.files_dir, "stream")));
  await page.locator(".jobs").waitFor();
  const [x, y] = await plug();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x - 60, y + 10, { steps: 3 });
  await page.mouse.up();
  await cableIs("pulled");
  expect(await stream).toMatchObject({ timed_out: false, warnings: [expect.stringContaining(PULLED)] });
  expect((await plug())[1]).toBeGreaterThan(y + 10);
  expect((await curl(site.otherOrigin)).stdout).toContain(PULLED);
  expect(visits).toBe(0);
  await page.locator("#feed li", { hasText: "pull cable" }).waitFor();
});

test("neither a rule, a restart, a fork nor a watch-only link brings the network back", async () => {
  expect((await home.cli(["allow", "2", allowed])).stderr).toContain("cable is pulled");
  expect((await home.cli(["restart", "2"])).code).toBe(0);
  expect((await agent.fails("launch_app", { command: "xterm", from: 2 })).error).toContain(PULLED);
  const socket = await openSocket((await agent.ok("computer_ui")).url);
  const { run } = (await eventually(() => socket.messages.find(({ instances }) => instances?.length))).instances[0];
  socket.send({ type: "cable", run, pulled: false });
  expect((await eventually(() => socket.messages.find(({ error }) => error))).error).toContain("watching only");
  socket.close();
  expect(await curl(site.otherOrigin)).toMatchObject({ warnings: [expect.stringContaining(PULLED)] });
  expect(visits).toBe(0);
});

test("the keyboard plugs it back, even with a key that repeats, and the rules are as they were", async () => {
  await page.getByRole("button", { name: "Plug the cable in" }).focus();
  await page.keyboard.down("Enter");
  await cableIs("plugged");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  expect(await curl(site.otherOrigin)).toMatchObject({
    stdout: "visit 1",
    warnings: ["The network cable is plugged in again."],
  });
  expect((await curl(site.origin)).stdout).toContain(`${denied} was blocked`);
});

test("a click on the plug pulls it, and the flat view can plug it in", async () => {
  await page.mouse.click(...(await plug()));
  await cableIs("pulled");
  await page.getByRole("button", { name: "Desk" }).click();
  await page.getByRole("button", { name: "Plug the cable in" }).dblclick();
  await cableIs("plugged");
  expect((await curl(site.otherOrigin)).stdout).toBe("visit 2");
  expect(browser.errors).toEqual([]);
});
