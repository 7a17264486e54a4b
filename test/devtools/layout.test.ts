import { afterEach, expect, test } from "bun:test";
import sharp from "sharp";
import { named, useBrowser } from "../grounding/setup.ts";

const context = useBrowser({ GLOVEBOX_TOOLS: "desktop,devtools", GLOVEBOX_VISION: "none" });
const { ok, fails, show, site, parse } = context;
afterEach(() => ok("browser_emulate", { reset: true }));

const run = async (js) => (await ok("browser", { action: "eval", js })).result;
const [RED, BLUE, GREEN] = ["255,0,0", "0,0,255", "0,128,0"];

/** The colours of a result's image at some points. A negative number counts from the far edge. */
async function coloursOf({ image }, ...points) {
  const { data, info } = await sharp(image).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const startOf = ([x, y]) => 3 * (((y + info.height) % info.height) * info.width + ((x + info.width) % info.width));
  return points.map((point) => data.subarray(startOf(point), startOf(point) + 3).join());
}
const corners = (result) => coloursOf(result, [2, 2], [-3, -3]);

const FITTED = '<meta name="viewport" content="width=device-width, initial-scale=1">';
const controls = (width) => `<body style="margin: 0; width: ${width}">
  <style>button { border: 0; width: 120px; height: 60px; background: red; color: red }</style>
  <button onclick="report('click', 'near')">Near</button>
  <p><input aria-label="Name" oninput="report('name', value)"> <select aria-label="Size" onchange="report('size', value)"><option>S<option>L</select></p>
  <iframe src="${site.otherOrigin}/framed"></iframe>
  <div style="height: 2000px"></div>
  <button style="float: right; background: blue; color: blue" onclick="report('click', 'far')">Far</button>`;

test.each([
  ["a phone", { mobile: true, pixel_ratio: 3 }, FITTED, "auto"],
  ["a phone that pans over a wide page", { mobile: true, pixel_ratio: 2 }, FITTED, "700px"],
  ["a phone that shrinks a desktop's page", { mobile: true }, "", "auto"],
  ["a size larger than the window", { width: 2560, height: 1440, pixel_ratio: 2 }, "", "auto"],
])("elements, clicks, fill and screenshots are right on %s", async (_, device, head, width) => {
  site.routes["/framed"] = `<button style="margin: 40px" onclick="report('click', 'framed')">Framed</button>`;
  await show("<p>Before");
  await ok("browser_emulate", device);
  await show(head + controls(width));
  expect(await run("[screen.width, devicePixelRatio]")).toEqual([device.width ?? 375, device.pixel_ratio ?? 1]);
  const { box, center } = named(await parse(), "Near");
  expect(await corners(await ok("screenshot", { region: box }))).toEqual([RED, RED]);
  await ok("click", { x: center[0], y: center[1] });
  expect(await site.take("click")).toBe("near");
  const { element } = await ok("click_element", { text: "Far" });
  expect(await site.take("click")).toBe("far");
  await ok("click_element", { text: "Framed" });
  expect(await site.take("click")).toBe("framed");
  await ok("fill", { label: "Name", value: "A" });
  await ok("fill", { label: "Size", value: "L" });
  expect([await site.take("name"), await site.take("size")]).toEqual(["A", "L"]);
  expect(await corners(await ok("screenshot", { id: element }))).toEqual([BLUE, BLUE]);
  expect(await corners(await ok("screenshot", { full_page: true }))).toEqual([RED, BLUE]);
  await ok("click_element", { text: "Near" });
  expect(await site.take("click")).toBe("near");
});

test("media, locale, time zone and network are emulated, in frames too, add up, and end", async () => {
  const state = `[matchMedia("(prefers-color-scheme: dark)").matches, matchMedia("(prefers-reduced-motion)").matches,
    navigator.language, (1234.5).toLocaleString(), new Date(0).getHours(), /Mobile/.test(navigator.userAgent), navigator.maxTouchPoints]`;
  site.routes["/state"] = `<script>report("frame", ${state})</script>`;
  site.routes["/language"] = (request) => new Response(request.headers.get("accept-language"));
  await show("<p>Plain");
  const [plain, width] = [await run(state), await run("innerWidth")];
  await ok("browser_emulate", { color_scheme: "dark", reduced_motion: true, mobile: true });
  const { emulating } = await ok("browser_emulate", { locale: "de_de", timezone: "asia/tokyo" });
  expect(emulating).toMatchObject({ color_scheme: "dark", locale: "de-DE", timezone: "Asia/Tokyo" });
  await show(`<iframe src="${site.otherOrigin}/state"></iframe>`);
  const wanted = [true, true, "de-DE", "1.234,5", 9, true, 5];
  expect([await run(state), await site.take("frame")]).toEqual([wanted, wanted]);
  expect((await ok("browser_inspect")).warnings).toEqual([expect.stringContaining("980 px")]);

  const get =
    "const at = Date.now(); fetch('/language').then(async (r) => [await r.text(), Date.now() - at], (e) => [e.name, navigator.onLine])";
  await ok("browser_emulate", { network: "offline" });
  expect(await run(get)).toEqual(["TypeError", false]);
  await ok("browser_emulate", { network: "slow_4g" });
  const [language, ms] = await run(get);
  expect(language).toStartWith("de-DE");
  expect(ms).toBeGreaterThan(500);
  expect((await ok("browser_emulate", { reset: true })).emulating).toEqual({});
  expect([await run(state), await run("innerWidth")]).toEqual([plain, width]);
  for (const wrong of [{ timezone: "Mars/Olympus" }, { locale: "no such" }, { width: 5 }])
    expect((await fails("browser_emulate", wrong)).code).toBe("usage");
});

test("an emulated page is fitted to its window again when that is resized", async () => {
  await show(controls("auto"));
  await ok("browser_emulate", { width: 1200, height: 700 });
  const { id } = context.launched.window;
  await ok("manage_window", { action: "move", window: id, x: 100, y: 50, width: 700, height: 600 });
  await ok("click_element", { text: "Far" });
  expect(await site.take("click")).toBe("far");
  await ok("browser_emulate", { reset: true });
  await ok("manage_window", { action: "maximize", window: id });
});

test("screenshot takes a whole page, a part of it, and an element that is tall, in a pane or in the toolbar", async () => {
  await show(`<body style="margin: 0"><div id="tall" style="height: 1500px; width: 300px; background: linear-gradient(red 50%, green 50%)"></div>
    <div style="height: 100px; overflow: auto"><div style="height: 500px"></div><div id="paned" style="height: 50px; width: 80px; background: blue"></div></div>
    <div style="height: 3400px"></div><div style="height: 1000px; background: green"></div>`);
  const whole = await ok("screenshot", { full_page: true });
  expect(whole).toMatchObject({
    page_size: [expect.any(Number), 6000],
    scale: 0.333,
    warnings: [expect.stringContaining("region")],
  });
  expect(await corners(whole)).toEqual([RED, GREEN]);
  const part = await ok("screenshot", { full_page: true, region: "0,4900,200,200", scale: 2 });
  expect([part.image_size, await corners(part)]).toEqual([
    [400, 400],
    ["255,255,255", GREEN],
  ]);
  expect(await run("scrollY")).toBe(0);

  const [tall, paned] = (await ok("browser_inspect", { selector: "#tall, #paned" })).elements;
  const [high, small] = [await ok("screenshot", { id: tall.id }), await ok("screenshot", { id: paned.id })];
  expect([high.image_size, await corners(high)]).toEqual([
    [300, 1500],
    [RED, GREEN],
  ]);
  expect([small.image_size, await corners(small)]).toEqual([
    [80, 50],
    [BLUE, BLUE],
  ]);
  const reload = named((await ok("parse_screen", { image: false })).elements, "Reload");
  expect((await ok("screenshot", { id: reload.id })).image_size).toEqual(reload.box.slice(2));
  expect((await fails("browser_inspect", { id: reload.id })).error).toContain("not part of a web page");
  expect((await fails("screenshot", { id: tall.id, full_page: true })).code).toBe("usage");
  await run("tall.remove()");
  expect((await fails("screenshot", { id: tall.id })).code).toBe("not-found");
});

test("browser_inspect gives HTML without passwords, boxes and styles, and names only real overflow", async () => {
  site.routes["/card"] = '<b class="card">Framed</b>';
  await show(`<body style="margin: 0"><form style="width: 200px; height: 50px; --gap: 4px"><input type="password" value="hunter2"></form>
    <div style="overflow: auto"><div style="width: 3000px">Scrolls in its pane</div></div>
    <a style="position: absolute; left: -9999px">Skip</a><nav style="position: fixed; left: 100%; width: 200px">Drawer</nav>
    <p id="word">${"w".repeat(300)}</p><iframe src="${site.otherOrigin}/card"></iframe>`);
  const { elements, warnings } = await ok("browser_inspect", {
    selector: "form",
    styles: ["maxWidth", "--gap", "colour"],
  });
  expect(elements).toMatchObject([
    { box: [0, 0, 200, 50], styles: { "max-width": "none", "--gap": "4px", colour: null } },
  ]);
  expect(elements[0].html).toContain('<input type="password" value="***">');
  expect(warnings).toEqual([expect.stringContaining("colour")]);
  const framed = named(await parse(), "Framed");
  expect((await ok("browser_inspect", { id: framed.id })).elements).toMatchObject([
    { html: '<b class="card">Framed</b>' },
  ]);
  expect((await ok("browser_inspect", { selector: ".card" })).elements).toMatchObject([{ label: "Framed" }]);
  expect((await ok("browser_inspect")).overflowing).toMatchObject([{ selector: "p#word" }]);
  expect((await fails("browser_inspect", { selector: "p[" })).code).toBe("usage");
  expect((await fails("browser_inspect", { selector: "table" })).code).toBe("not-found");
});

test("browser_audit measures shifts and long tasks, and finds faults in frames", async () => {
  site.routes["/nameless"] = "<button id=nameless></button>";
  await show(`<div id="ad"></div><h1>Headline</h1><p style="color: #ccc">Faint</p><iframe title="Form" src="${site.otherOrigin}/nameless"></iframe>
    <script>new PerformanceObserver(() => setTimeout(() => {
      for (const end = Date.now() + 120; Date.now() < end; );
      ad.style.height = "300px";
      requestAnimationFrame(() => requestAnimationFrame(() => report("shifted")));
    })).observe({ type: "largest-contentful-paint" })</script>`);
  await site.take("shifted");
  const { timings, accessibility } = await ok("browser_audit");
  expect(timings).toMatchObject({ lcp_element: { label: "Headline" } });
  expect(timings.cls).toBeGreaterThan(0);
  expect(timings.longest_task_ms).toBeGreaterThanOrEqual(119);
  const elementsOf = (name) => accessibility.find(({ rule }) => rule === name).elements;
  expect(elementsOf("button-name")).toMatchObject([{ selector: "button#nameless" }]);
  expect(elementsOf("html-has-lang")).toHaveLength(1);
  expect(elementsOf("color-contrast")).toMatchObject([{ label: "Faint", detail: expect.stringContaining("#cccccc") }]);
});
