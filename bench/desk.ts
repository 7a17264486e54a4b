// What the live view's desk costs the viewing browser, in CPU time, with WebGL in software: bun run bench desk
import { openDesk } from "../test/support/desk.ts";
import { makeHome } from "../test/support/glovebox.ts";
import { startBrowser, startView } from "../test/support/viewer.ts";

const FRAMES = 20;
const IDLE_MS = 10_000;

export async function run() {
  const home = makeHome({ GLOVEBOX_VISION: "none" });
  const [view, browser] = await Promise.all([startView(home.env), startBrowser(home.folder)]);
  try {
    const { ok } = await home.serve();
    await ok("launch_app", { command: "xterm" });
    const { page, ready, frames } = await openDesk(browser, view.url);
    const devtools = await browser.context.browser().newBrowserCDPSession();
    const used = async () =>
      (await devtools.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, one) => sum + one.cpuTime * 1000, 0);
    const drawn = () =>
      page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    async function cost(work) {
      const [before, count] = [await used(), (await frames()).length];
      await work();
      await drawn();
      return { ms: Math.round((await used()) - before), frames: (await frames()).length - count };
    }
    await page.locator("#pixels canvas").waitFor();
    await Bun.sleep(3000);
    const opening = await cost(() => page.evaluate("scene.click()").then(ready));
    const turning = await cost(async () => {
      await page.mouse.move(300, 100);
      await page.mouse.down();
      for (let step = 1; step <= FRAMES; step++) await page.mouse.move(300 + 3 * step, 100).then(drawn);
      await page.mouse.up();
    });
    const pressing = await cost(async () => {
      for (let step = 0; step < FRAMES; step++) await ok("press_keys", { keys: `F${5 + (step % 8)}` }).then(drawn);
      await Bun.sleep(3000);
    });
    const idle = await cost(() => Bun.sleep(IDLE_MS));
    const script = await (await fetch(`${view.url}desk`)).bytes();
    console.log(`Its script: ${Math.round(script.length / 1000)} kB`);
    console.log(`Opening it: ${opening.ms} ms`);
    for (const [name, { ms, frames }] of Object.entries({ turning, pressing }))
      console.log(`A frame while ${name}: ${Math.round(ms / frames)} ms, over ${frames}`);
    console.log(`Idle for ${IDLE_MS / 1000} s: ${idle.ms} ms, ${idle.frames} frames`);
  } finally {
    await Promise.all([browser.close(), view.stop(), home.close()]);
  }
}
