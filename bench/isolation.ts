// What a sandbox and a container add to a launch, a click and a screenshot: bun bench/isolation.ts
import sharp from "sharp";
import { buildImage } from "../test/support/containers.ts";
import { makeHome } from "../test/support/glovebox.ts";
import { serveSite } from "../test/support/site.ts";
import { median } from "./measure.ts";

const ISOLATIONS = ["display", "sandbox", "container"];
const LAUNCHES = 7;
const CLICKS = 40;

// Each click scrolls the text, and sets the swatch's red to the count.
const PAGE = `<body style="margin: 0; font: 16px/1.5 sans-serif; overflow: hidden">
  <div id="swatch" style="position: fixed; right: 0; bottom: 0; width: 60px; height: 30px"></div>
  ${Array.from({ length: 600 }, (_, at) => `<p>${`Paragraph ${at * 7919} of a long page. `.repeat(9)}</p>`).join("")}
  <script>
    let count = 0;
    onclick = () => {
      scrollBy(0, 333);
      swatch.style.background = "rgb(" + ++count + " 0 0)";
      requestAnimationFrame(() => setTimeout(report, 0, "clicked", count));
    };
  </script>`;

async function timed(times, work) {
  const begun = performance.now();
  const result = await work();
  times.push(performance.now() - begun);
  return result;
}

async function measureLaunches(contenders) {
  for (let round = 0; round < LAUNCHES; round++) {
    for (const { server, launch } of contenders) {
      const { instance, window } = await timed(launch, () => server.ok("launch_app", { command: "xterm" }));
      if (!window) throw new Error("The launch gave no window");
      await server.ok("close_instance", { instance });
    }
  }
}

async function measureActions(contenders, site) {
  for (const one of contenders)
    one.instance = (await one.server.ok("launch_app", { command: `chromium ${site.origin}` })).instance;
  for (let count = 1; count <= CLICKS; count++) {
    for (const { server, instance, click, screenshot } of contenders) {
      await timed(click, () => server.ok("click", { instance, x: 300 + count * 7, y: 400 }));
      if ((await site.take("clicked")) !== count) throw new Error("A click did not land once");
      // Lets the frame reach the screen without looking at it, which would do part of a screenshot's work.
      await Bun.sleep(120);
      const { image } = await timed(screenshot, () => server.ok("screenshot", { instance }));
      const [red] = await sharp(image).extract({ left: 1420, top: 890, width: 1, height: 1 }).raw().toBuffer();
      if (red !== count) throw new Error(`A screenshot shows click ${red}, not ${count}`);
    }
  }
}

export async function run() {
  const site = serveSite({ "/": PAGE });
  const home = makeHome({ ...(await buildImage()), GLOVEBOX_ALLOW: new URL(site.origin).host });
  try {
    const servers = await Promise.all(ISOLATIONS.map((name) => home.serve({ GLOVEBOX_ISOLATION: name })));
    const contenders = servers.map((server) => ({ server, launch: [], click: [], screenshot: [] }));
    await measureLaunches(contenders);
    await measureActions(contenders, site);
    const row = (work, against, target) => {
      const [base, ...others] = contenders.map((one) => median(one[work]));
      const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
      return `| ${work} | ${ms(base)} | ${others.map((value) => `${ms(value)} (${against(value, base)})`).join(" | ")} | ${target} |`;
    };
    const seconds = (value, base) => `${value < base ? "" : "+"}${((value - base) / 1000).toFixed(2)} s`;
    const share = (value, base) => `${value < base ? "" : "+"}${Math.round((value / base - 1) * 100)}%`;
    console.log(`| Work | ${ISOLATIONS.join(" | ")} | Target |\n|---|---|---|---|---|`);
    console.log(row("launch", seconds, "sandbox +0.3 s, container +2 s"));
    for (const work of ["click", "screenshot"]) console.log(row(work, share, "sandbox +20%"));
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
}

if (import.meta.main) await run();
