import { expect, test } from "bun:test";
import { named, useBrowser } from "./setup.ts";

const { ok, fails, show, parse, site } = useBrowser();
const evaluate = async (js) => (await ok("browser", { action: "eval", js })).result;

/** Learns where the pointer is a frame after it has moved, as canvas grids do. */
const GRID = `<canvas role=button aria-label=Grid width=400 height=200 id=grid></canvas><script>
  let over = false;
  grid.onpointermove = () => requestAnimationFrame(() => (over = true));
  grid.onpointerleave = () => (over = false);
  grid.onpointerdown = () => report("press", over);</script>`;

test("a page has seen the pointer arrive before it gets the press", async () => {
  site.routes["/grid"] = GRID;
  for (const page of [GRID, `<iframe src="${site.otherOrigin}/grid" width=500 height=300></iframe>`]) {
    await show(page);
    const { id, center } = named(await parse(), "Grid");
    for (const [tool, args] of [
      ["click", { x: center[0], y: center[1] }],
      ["click_element", { id }],
    ]) {
      await ok("move_mouse", { x: 900, y: 600 });
      await ok(tool, args);
      expect(await site.take("press")).toBe(true);
    }
  }
});

test("so has a page that was loaded under the resting pointer", async () => {
  for (let round = 0; round < 2; round++) {
    await show(GRID);
    await ok("click", { x: 100, y: 200 });
    expect(await site.take("press")).toBe(true);
  }
});

test("an element that is still sliding is clicked once it rests", async () => {
  await show(`<button id=b style="position:absolute;width:600px;height:80px" onclick="report('moving', moving)">Go</button>
    <script>let moving = false, left = 0;
    const step = () => { b.style.left = (left += 2) + "px"; moving = left < 24; if (moving) requestAnimationFrame(step) };
    onpointermove = () => left || step();</script>`);
  await ok("move_mouse", { x: 900, y: 20 });
  await ok("click_element", { text: "Go" });
  expect(await site.take("moving")).toBe(false);
});

test.each([
  [
    "bars at the top, middle and bottom",
    `${["0", "40vh", "80vh"].map((top) => `<div style="position:fixed;top:${top};height:21vh;width:100%;background:red"></div>`).join("")}
    <button style="margin:2000px 0" onclick="report('hit')">Go</button>`,
  ],
  [
    "a table's frozen columns",
    `<div style="width:600px;overflow:auto"><div style="display:flex;width:3000px">
    <div style="position:sticky;left:0;width:450px;background:red">Name</div>
    <button style="margin-left:1200px" onclick="report('hit')">Go</button></div></div>`,
  ],
])("a click scrolls clear of %s", async (_, page) => {
  await show(page);
  await ok("click_element", { text: "Go" });
  await site.take("hit");
});

test("a refusal after a scroll does not say that nothing was done", async () => {
  await show(`<button style="margin:2000px 0">Go</button><div style="position:fixed;inset:0"></div>`);
  const { error, cause } = await fails("click_element", { id: named(await parse({ query: "Go" }), "Go").id });
  expect(await evaluate("scrollY")).toBeGreaterThan(0);
  expect(cause).toBe("covered");
  expect(error).toEndWith("so it was only scrolled to");
});
