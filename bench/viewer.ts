// How soon a change shows in the live view, and what an idle one costs: bun bench/viewer.ts
import { eventually, makeHome } from "../test/support/glovebox.ts";
import { inspect } from "../test/support/processes.ts";
import { serveSite } from "../test/support/site.ts";
import { startSlowLink } from "../test/support/slow-link.ts";
import { colourAt, startBrowser, startView } from "../test/support/viewer.ts";
import { check, cpuOf, median, numberFrom, printTable } from "./measure.ts";

const ROUNDS = numberFrom("VIEWER_ROUNDS", 11);
const GLIDE_MS = 5000;
const IDLE_MS = 10_000;
const SWATCH = [1400, 880];

const LINKS = { Loopback: undefined, "5 Mbit/s, 100 ms round trip": { bitsPerSecond: 5e6, roundTripMs: 100 } };
/** How far each change scrolls a screen full of text. */
const CHANGES = { "A small box": 0, "The text scrolls by 100 pixels": 100, "The text is all new": 2000 };

// The swatch's red counts the changes.
const PAGE = `<body style="margin: 0; font: 16px/1.5 sans-serif; overflow: hidden">
  <div id="swatch" style="position: fixed; right: 0; bottom: 0; width: 80px; height: 40px; background: #000"></div>
  <input aria-label="Note" style="position: fixed; top: 0; right: 0">
  ${Array.from({ length: 30_000 }, (_, at) => ((at * 2_654_435_761) % 10 ** (3 + (at % 7))).toString(36)).join(" ")}
  <script>
    let count = 0;
    const change = (by) => requestAnimationFrame(() => {
      scrollBy(0, scrollY > 3000 ? -by : by);
      swatch.style.background = "rgb(" + (++count % 250) + " 0 0)";
      report("changed", { at: Date.now(), red: count % 250 });
    });
    const glide = (end) => requestAnimationFrame(() => {
      scrollTo(0, (end - Date.now()) / 2);
      if (Date.now() < end) glide(end);
      else change(0);
    });
  </script>`;

/** Notes when each red first stands on the page's canvas, at the start of the frame that shows it, and counts those frames. */
function noteReds([x, y]) {
  Object.assign(window, { reds: {}, pictures: 0 });
  const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const context = document.querySelector("#pixels canvas").getContext("2d");
  const draw = context.drawImage.bind(context);
  let isDue = false;
  context.drawImage = (image, left, top) => {
    draw(image, left, top);
    if (image !== context.canvas) probe.drawImage(image, left - x, top - y);
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      window.pictures++;
      window.reds[probe.getImageData(0, 0, 1, 1).data[0]] ??= Date.now();
    });
  };
}

/** `cpu` gives the CPU time so far of `glovebox view`, the supervisor, the guest and the X server. */
async function measureLink({ ok, site, page, link, cpu }) {
  const delayOf = async (js) => {
    await page.evaluate(() => Object.assign(window, { reds: {}, pictures: 0 }));
    await ok("browser", { action: "eval", js });
    await Bun.sleep(js.startsWith("glide") ? GLIDE_MS : 400);
    const { at, red } = await site.take("changed");
    return (await eventually(() => page.evaluate((red) => window.reds[red], red))) - at;
  };
  const rows = [];
  for (const [name, by] of Object.entries(CHANGES)) {
    const [delays, bytes, used] = [[], link?.received(), cpu()];
    for (let round = 0; round < ROUNDS; round++) delays.push(await delayOf(`change(${by})`));
    const tail = delays.toSorted((a, b) => a - b)[Math.floor(ROUNDS * 0.9)];
    const size = link ? `${((link.received() - bytes) / ROUNDS / 1000).toFixed(0)} KB` : "";
    rows.push([name, `${median(delays)} ms`, `${tail} ms`, `${((cpu() - used) / ROUNDS).toFixed(0)} ms`, size]);
  }
  const behind = await delayOf(`glide(Date.now() + ${GLIDE_MS})`);
  const rate = (1000 * (await page.evaluate(() => window.pictures))) / GLIDE_MS;
  return [
    ...rows,
    [`It glides at 500 pixels a second: ${rate.toFixed(1)} pictures a second`, `${behind} ms at its end`, "", "", ""],
  ];
}

async function idleShare(pids) {
  await Bun.sleep(1000);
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
    const { pid } = inspect(home, 2);
    const pids = [view.pid, pid(/__supervisor/), pid(/__guest/), pid(/^\S*Xvfb/)];
    const cpu = () => cpuOf(...pids);
    for (const [name, limits] of Object.entries(LINKS)) {
      const link = limits && (await startSlowLink(view.url, limits));
      const page = await browser.open(link?.url ?? view.url);
      await ok("wait_for_stable");
      await eventually(
        async () => /^\d+,0,0$/.test(await colourAt(page, SWATCH)) && (await colourAt(page, [2, 2])) !== "0,0,0",
      );
      await page.evaluate(noteReds, SWATCH);
      printTable([
        [`${name}, at 1440x900`, "Median", "90th percentile", "CPU", "Sent"],
        ...(await measureLink({ ok, site, page, link, cpu })),
      ]);
      console.log();
      await page.close();
      link?.close();
    }
    check(browser.errors.length === 0, "the page has thrown nothing");

    const page = await browser.open(view.url);
    console.log("| Idle instance | Share of a core |\n| --- | --- |");
    console.log(`| Viewed | ${await idleShare(pids)} |`);
    await ok("click_element", { text: "Note" });
    console.log(`| Viewed, with a blinking caret | ${await idleShare(pids)} |`);
    await page.close();
    console.log(`| Not viewed, with a blinking caret | ${await idleShare(pids)} |`);
  } finally {
    await Promise.all([browser.close(), view.stop(), home.close()]);
    site.close();
  }
}

if (import.meta.main) await run();
