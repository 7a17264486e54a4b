// The live view with many instances: TRIAL_INSTANCES of them, 100 unless told. They take several GB of memory.
import { afterAll, expect, test } from "bun:test";
import { cpuOf, numberFrom, processesOf } from "../../bench/measure.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { startSlowLink } from "../support/slow-link.ts";
import { colourAt, giveBack, startBrowser, startView, takeControl } from "../support/viewer.ts";

const COUNT = numberFrom("TRIAL_INSTANCES", 100);
const home = makeHome({ GLOVEBOX_TOOLS: "desktop,view", GLOVEBOX_MAX_INSTANCES: String(COUNT) });
let view, browser, link;

afterAll(async () => {
  link?.close();
  await Promise.all([browser?.close(), view?.stop(), home.close()]);
}, 200_000);

test("each has a tile, only those in view get pictures, and one that asks is found and typed into, over a slow link", async () => {
  const agent = await home.serve();
  const queue = Array(COUNT).fill({ command: "xterm -T Shell -bg #0000ff -e sh", size: "800x600" });
  const launch = async () => {
    while (queue.length) await agent.ok("launch_app", queue.pop());
  };
  await Promise.all([launch(), launch(), launch(), launch()]);
  [view, browser] = await Promise.all([startView(home.env, ["2"]), startBrowser(home.folder)]);
  link = await startSlowLink(view.url, { bitsPerSecond: 5e6, roundTripMs: 100 });
  const begun = performance.now();
  const page = await browser.open(link.url);
  await eventually(
    async () => (await page.locator(".tile", { hasText: "Shell" }).count()) === COUNT,
    "all tiles",
    60_000,
  );
  const listedMs = performance.now() - begun;

  const tiles = () =>
    page.locator(".tile").evaluateAll((all) =>
      all.map((tile) => {
        const { top, bottom } = tile.getBoundingClientRect();
        const inView = bottom > tile.parentElement.getBoundingClientRect().top && top < innerHeight;
        return { inView, hasPicture: tile.querySelector("canvas").width > 1 };
      }),
    );
  const pictured = () => eventually(async () => (await tiles()).every((one) => one.hasPicture || !one.inView));
  await pictured();
  const [pids, bytes, since] = [[view.pid, ...processesOf(home.env.GLOVEBOX_HOME)], link.received(), performance.now()];
  const [all, own] = [cpuOf(...new Set(pids)), cpuOf(view.pid)];
  await eventually(async () => (await page.locator(".tile", { hasText: "idle" }).count()) === COUNT);
  await Bun.sleep(5000);
  const share = (used) => `${((100 * used) / (performance.now() - since)).toFixed(1)}%`;
  console.log(`${COUNT} tiles after ${listedMs.toFixed(0)} ms and ${(bytes / 1000).toFixed(0)} KB`);
  console.log(
    `At rest: ${share(cpuOf(view.pid) - own)} of a core for the view, ${share(cpuOf(...new Set(pids)) - all)} with the instances`,
  );
  // A tile may have been in view while the list was still filling.
  expect((await tiles()).filter((one) => one.hasPicture).length).toBeLessThan(16);

  const last = COUNT + 1;
  const asking = agent.ok("ask_person", { reason: "Turn it red", instance: last });
  await page.getByRole("button", { name: "1 waiting" }).click();
  await page.locator("#facts", { hasText: `instance ${last} ` }).waitFor();
  await pictured();
  expect((await tiles()).at(-1)).toEqual({ inView: true, hasPicture: true });
  await takeControl(page);
  await page.keyboard.type("printf '\\033]11;#ff0000\\007'\n");
  await eventually(async () => (await colourAt(page, [400, 300])) === "255,0,0");
  await giveBack(page);
  expect((await asking).state).toBe("done");
  expect(browser.errors).toEqual([]);
}, 900_000);
