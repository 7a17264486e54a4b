// Clicks, screenshots, typing and memory, through the compiled binary and MCP: bun bench/actions.ts
import { join } from "node:path";
import sharp from "sharp";
import { run as execute, makeHome } from "../test/support/glovebox.ts";
import { serveSite } from "../test/support/site.ts";
import { check, inTurn, keepsInstance, processesOf, prose, pssOf, timed } from "./measure.ts";

// A click on the article's left half scrolls it; on its right half it only counts. The swatch's red is the count.
const PAGE = `<body style="margin: 0; font: 16px/1.5 sans-serif; overflow: hidden">
  <div id="swatch" style="position: fixed; right: 0; bottom: 0; width: 60px; height: 30px"></div>
  <textarea id="field" spellcheck="false" style="position: fixed; bottom: 0; width: 900px; height: 200px"></textarea>
  <article id="article">${Array.from({ length: 150 }, (_, at) => `<p>${prose(700, at)}</p>`).join("")}</article>
  <script>
    let count = 0;
    article.onclick = ({ clientX }) => {
      if (clientX < 700) scrollBy(0, 333);
      swatch.style.background = "rgb(" + (++count % 256) + " 0 0)";
      requestAnimationFrame(() => setTimeout(report, 0, "clicked", count));
    };
    field.oninput = () => {
      if (field.value.length < 1000) return;
      report("typed", { text: field.value, at: Date.now() });
      field.value = "";
    };
  </script>`;

function instancePss(home) {
  const pids = processesOf(home.folder).filter(keepsInstance);
  check(pids.length === 2, "one supervisor and one guest run");
  return pssOf(...pids);
}

async function speed(home, { ok }, site, display) {
  const tool = async (...argv) => check((await execute(argv, display)).code === 0, argv[0]);
  let clicks = 0;
  const landed = async () => {
    check((await site.take("clicked")) === ++clicks, "each click lands once");
    // Lets the frame reach the screen without looking at it, which would do part of a screenshot's work.
    await Bun.sleep(80);
  };
  const clicking = (click) => async () => {
    const time = await timed(() => click(800 + ((clicks * 37) % 400), 300 + ((clicks * 53) % 200)));
    await landed();
    return time;
  };
  const [click, xdotool, undelayed] = await inTurn(25, [
    clicking((x, y) => ok("click", { x, y })),
    clicking((x, y) => tool("xdotool", "mousemove", `${x}`, `${y}`, "click", "1")),
    clicking((x, y) => tool("xdotool", "mousemove", `${x}`, `${y}`, "click", "--delay", "0", "1")),
  ]);

  const file = join(home.folder, "scrot.png");
  const shooting = (x, shoot) => async (round) => {
    await tool("xdotool", "mousemove", `${x + round * 9}`, "400", "click", "1");
    await landed();
    let image = file;
    const time = await timed(async () => (image = await shoot()));
    const [red] = await sharp(image).extract({ left: 1410, top: 885, width: 1, height: 1 }).raw().toBuffer();
    check(red === clicks % 256, "the picture shows the last change");
    return time;
  };
  const pictures = (x) =>
    inTurn(11, [
      shooting(x, async () => (await ok("screenshot", { format: "png" })).image),
      shooting(x, () => tool("scrot", "-o", file).then(() => file)),
    ]);
  const [whole, small] = [await pictures(100), await pictures(900)];

  await ok("click", { x: 400, y: 800 });
  const typing = (type) => async (round) => {
    const [text, begun] = [prose(1000, round), Date.now()];
    await type(text);
    const typed = await site.take("typed");
    check(typed.text === text, "the text is exact");
    return typed.at - begun;
  };
  const typed = await inTurn(3, [
    typing((text) => ok("type_text", { text })),
    typing((text) => tool("xdotool", "type", "--delay", "15", text)),
  ]);
  return [
    ["Click", "`xdotool mousemove X Y click 1`", click, xdotool, "5"],
    ["Click", "the same with `--delay 0`", click, undelayed, ""],
    ["PNG after the page has scrolled", "`scrot`", ...whole, "2"],
    ["PNG after a small change", "`scrot`", ...small, "2"],
    ["1,000 ASCII characters", "`xdotool type --delay 15`", ...typed, "5"],
  ];
}

export async function run() {
  const [home, site] = [makeHome(), serveSite({ "/": PAGE })];
  try {
    const server = await home.serve();
    await server.client.listTools();
    const { instance } = await server.ok("launch_app", { command: `chromium ${site.origin}/` });
    const atRest = (ms = 8000) => Bun.sleep(ms).then(() => [instancePss(home), pssOf(server.pid)]);
    await server.ok("screenshot");
    const memory = [await atRest()];
    const rows = await speed(home, server, site, await home.reach(instance));
    memory.push(await atRest());
    await server.ok("screenshot", { format: "jpeg", scale: 0.5 });
    await server.ok("parse_screen");
    memory.push(await atRest(), await atRest(22_000));

    console.log("| Work | Baseline | glovebox, ms | Baseline, ms | Times faster | Target |\n|---|---|---|---|---|---|");
    for (const [work, baseline, ours, theirs, target] of rows) {
      const figures = [ours, theirs, theirs / ours].map((figure) => figure.toFixed(figure < 200 ? 1 : 0));
      console.log(`| ${[work, baseline, ...figures, target].join(" | ")} |`);
    }
    const megabytes = (which) => memory.map((sizes) => sizes[which].toFixed(0)).join(" | ");
    console.log(
      "\n| PSS, MB | After a launch and a screenshot | After the work above | After a JPEG and a parse too | The same, after 30 s | Target |",
    );
    console.log(`|---|---|---|---|---|---|\n| Supervisor and guest | ${megabytes(0)} | 80 |`);
    console.log(`| Idle MCP server | ${megabytes(1)} | 60 |`);
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
}

if (import.meta.main) await run();
