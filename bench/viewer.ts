// How soon a change shows in the live view, and what an idle one costs: bun bench/viewer.ts
import { eventually, makeHome } from "../test/support/glovebox.ts";
import { inspect } from "../test/support/processes.ts";
import { serveSite } from "../test/support/site.ts";
import { colourAt, startBrowser, startView } from "../test/support/viewer.ts";
import { check, cpuOf, median } from "./measure.ts";

const ROUNDS = 25;
const IDLE_MS = 10_000;
const SWATCH = [1400, 880];

// The swatch's red counts the clicks. One on the left half also scrolls a screen full of text.
const PAGE = `<body style="margin: 0; font: 16px/1.5 sans-serif; overflow: hidden">
  <div id="swatch" style="position: fixed; right: 0; bottom: 0; width: 80px; height: 40px; background: #000"></div>
  <input aria-label="Note" style="position: fixed; top: 0; right: 0">
  ${Array.from({ length: 30_000 }, (_, at) => ((at * 2_654_435_761) % 10 ** (3 + (at % 7))).toString(36)).join(" ")}
  <script>
    let count = 0;
    onclick = ({ clientX, target }) => target.localName === "input" || requestAnimationFrame(() => {
      if (clientX < 700) scrollBy(0, 100);
      swatch.style.background = "rgb(" + ++count + " 0 0)";
      report("changed", Date.now());
    });
  </script>`;

/** Notes when each red first stands on the page's canvas, at the start of the frame that shows it. */
function noteReds([x, y]) {
  window.reds = {};
  const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const context = document.querySelector("#pixels canvas").getContext("2d");
  const draw = context.drawImage.bind(context);
  context.drawImage = (image, left, top) => {
    draw(image, left, top);
    probe.drawImage(image, left - x, top - y);
    const [red] = probe.getImageData(0, 0, 1, 1).data;
    requestAnimationFrame(() => {
      window.reds[red] ??= Date.now();
    });
  };
}

async function idleShare(pids) {
  await Bun.sleep(2000);
  const [before, begun] = [cpuOf(...pids), performance.now()];
  await Bun.sleep(IDLE_MS);
  return `${((100 * (cpuOf(...pids) - before)) / (performance.now() - begun)).toFixed(1)}%`;
}

export async function run() {
  const [home, site] = [makeHome({ GLOVEBOX_VISION: "none" }), serveSite({ "/": PAGE })];
  const [view, browser] = await Promise.all([startView(home.env), startBrowser(home.folder)]);
  try {
    const { ok } = await home.serve();
    await ok("launch_app", { command: `chromium ${site.origin}` });
    const page = await browser.open(view.url);
    await eventually(async () => (await colourAt(page, SWATCH)) === "0,0,0");
    await ok("wait_for_stable");
    await page.evaluate(noteReds, SWATCH);
    const delays = [[], []];
    for (let count = 1; count <= 2 * ROUNDS; count++) {
      await ok("click", { x: count % 2 ? 300 : 900, y: 400 });
      const changed = await site.take("changed");
      await Bun.sleep(300);
      delays[count % 2].push((await eventually(() => page.evaluate((red) => window.reds[red], count))) - changed);
    }
    check((await colourAt(page, SWATCH)) === `${2 * ROUNDS},0,0`, "the view shows the last change");
    console.log("| Change, at 1440x900 | Median | 90th percentile | Target |\n| --- | --- | --- | --- |");
    for (const [index, name] of ["A small box", "A screen of text scrolls"].entries()) {
      const tail = delays[index].toSorted((a, b) => a - b)[Math.floor(ROUNDS * 0.9)];
      console.log(`| ${name} | ${median(delays[index])} ms | ${tail} ms | 100 ms |`);
    }

    const { pid } = inspect(home, 2);
    const pids = [view.pid, pid(/__supervisor/), pid(/__guest/), pid(/^\S*Xvfb/)];
    console.log("\n| Idle instance | Share of a core | Target |\n| --- | --- | --- |");
    console.log(`| Viewed | ${await idleShare(pids)} | 1% |`);
    await ok("click_element", { text: "Note" });
    console.log(`| Viewed, with a blinking caret | ${await idleShare(pids)} | 1% |`);
    await page.close();
    console.log(`| Not viewed, with a blinking caret | ${await idleShare(pids)} | |`);
  } finally {
    await Promise.all([browser.close(), view.stop(), home.close()]);
    site.close();
  }
}

if (import.meta.main) await run();
