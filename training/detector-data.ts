// Renders the detector's screens in Chromium, with their DOM as the truth.
import { join } from "node:path";
import { chromium } from "playwright-core";
import sharp from "sharp";
import { replaceFile } from "../src/base/files.ts";
import { findProgram } from "../src/base/system/programs.ts";
import { toGray } from "../src/vision/image/gray.ts";
import { type IconSource, panel } from "./panels.ts";
import { Random } from "./random.ts";
import { setsOf, WORK } from "./sets.ts";

const SCREENS = 120;
const SIZE = { width: 1280, height: 1024 };
const SETS = ["lucide", "codicon", "fa6-solid", "qlementine-icons", "ri", "flat-color-icons", "fugue", "colibre"];

const random = new Random(2);
const sources: IconSource[] = [];
for (const set of setsOf("training", SETS)) {
  const drawings: IconSource[] = [];
  for (const { svg, picture } of random.some(set, 500)) {
    const png = picture && (await (await picture()).png().toBuffer()).toString("base64");
    drawings.push((size) =>
      svg
        ? `<svg width="${size}" height="${size}" viewBox="${svg.viewBox}">${svg.body}</svg>`
        : `<img width="${size}" height="${size}" src="data:image/png;base64,${png}">`,
    );
  }
  sources.push((size) => random.pick(drawings)(size));
}

await using browser = await chromium.launch({
  executablePath: findProgram("chromium"),
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
});
const page = await browser.newPage({ viewport: SIZE });
const pixels = new Uint8Array(SCREENS * SIZE.width * SIZE.height);
const controls: [kind: string, ...box: number[]][][] = [];
for (let at = 0; at < SCREENS; at++) {
  const column = () => Array.from({ length: 11 }, () => panel(random, random.pick(sources))).join("");
  const columns = Array.from({ length: 4 }, () => `<div style="flex:1;min-width:0">${column()}</div>`);
  await page.setContent(`<body style="margin:0;display:flex;overflow:hidden">${columns.join("")}`);
  controls.push(
    await page.$$eval("[data-kind]", (all) =>
      all.map((control): [string, ...number[]] => {
        const { x, y, width, height } = control.getBoundingClientRect();
        return [control.getAttribute("data-kind") ?? "", x, y, width, height];
      }),
    ),
  );
  // Red and blue stay swapped, which only varies the shades further.
  const data = await sharp(await page.screenshot())
    .ensureAlpha()
    .raw()
    .toBuffer();
  pixels.set(toGray({ ...SIZE, data }).data, at * SIZE.width * SIZE.height);
}
replaceFile(join(WORK, "detector.pixels"), pixels);
replaceFile(join(WORK, "detector.json"), JSON.stringify({ ...SIZE, controls }));
