import { expect, test } from "bun:test";
import { named, useBrowser } from "./setup.ts";

const it = useBrowser();
const REPORT_CLICKS = `<script>for (const type of ["click", "dblclick"]) addEventListener(type, (event) =>
  report(type, [event.target.textContent, event.detail, event.ctrlKey, event.shiftKey]))</script>`;

test("click_element takes a count and modifiers", async () => {
  await it.show(`<button>Open</button> <button>Pick</button>${REPORT_CLICKS}`);
  expect((await it.ok("click_element", { text: "Open", count: 2 })).warnings).toBeUndefined();
  expect(await it.site.take("dblclick")).toEqual(["Open", 2, false, false]);
  it.site.clear();
  await it.ok("click_element", { text: "Pick", modifiers: "ctrl+shift" });
  expect(await it.site.take("click")).toEqual(["Pick", 1, true, true]);
});

test("no press of a double click goes to what the pointer's arrival puts over the element", async () => {
  await it.show(`<button onmouseover="cover.hidden = false" style="margin: 90px">Open</button>
    <div id="cover" hidden style="position: fixed; inset: 0; background: #fff">Cover</div>${REPORT_CLICKS}`);
  await it.ok("move_mouse", { x: 900, y: 700 });
  expect((await it.fails("click_element", { text: "Open", count: 2, timeout_ms: 0 })).cause).toBe("covered");
  await it.ok("browser", { action: "eval", js: "report('end')" });
  await it.site.take("end");
  expect([...it.site.all("click"), ...it.site.all("dblclick")]).toEqual([]);
});

test("a sibling's argument that would change the action is refused, and one that would not is ignored", async () => {
  await it.show(`<input autofocus oninput="report('typed', this.value)"><button>Pick</button>${REPORT_CLICKS}`);
  for (const [tool, args, sibling] of [
    ["type_text", { text: "lost", label: "Email" }, "fill"],
    ["type_text", { text: "lost", submit: true }, "fill"],
    ["double_click", { x: 600, y: 600, button: 3 }, "click"],
    ["click", { x: 600, y: 600, id: 4 }, "click_element"],
    ["press_keys", { keys: "a", count: 3 }, "click"],
  ]) {
    const { code, fix } = await it.fails(tool, args);
    expect([code, fix]).toEqual(["usage", expect.stringContaining(sibling)]);
  }
  const steps = [
    { tool: "type_text", args: { text: "lost" } },
    { tool: "press_keys", args: { keys: "a", modifiers: "ctrl" } },
  ];
  expect(await it.fails("batch", { steps })).toMatchObject({ failed_step: 1, completed: 0 });
  const { warnings } = await it.ok("type_text", { text: "k", submit: false, button: 1, timeout_ms: 50 });
  expect(warnings).toHaveLength(3);
  expect(await it.site.take("typed")).toBe("k");
  await it.ok("double_click", { x: 600, y: 600, count: 2 });
  expect((await it.site.take("click"))[1]).toBe(1);
});

test("a diff gives the changes as lines, and for a new page is smaller than a compact parse", async () => {
  const rows = (name) => Array.from({ length: 30 }, (_, at) => `<div><a href="#">${name} ${at}</a></div>`).join("");
  it.site.routes["/saved"] = `<title>Same</title>${rows("Record")}`;
  await it.show(`<title>Same</title><label><input type="checkbox" id="box">Paid</label> <div id="old">Draft</div>
    <button onclick="box.checked = true; old.remove(); this.after('Sent')">Send</button> <a href="/saved">Next</a>${rows("Field")}`);
  await it.parse();
  const { diff, observed } = await it.ok("click_element", { text: "Send", observe: "diff" });
  expect(observed).toBe("diff");
  for (const line of [/^\+ \d+ text Sent @\d+,\d+$/, /^~ \d+ checkbox Paid \[checked\]/, /^- \d+ text Draft$/])
    expect(diff).toContainEqual(expect.stringMatching(line));
  expect(diff.join()).not.toContain("Field");

  const moved = await it.ok("click_element", { text: "Next", observe: "diff" });
  const { elements } = await it.ok("parse_screen", { compact: true, image: false });
  expect(moved.diff.filter((line) => / link Record \d+ /.test(line))).toHaveLength(30);
  expect(JSON.stringify(moved.diff).length).toBeLessThanOrEqual(JSON.stringify(elements).length);
});

test("move_mouse hovers over an element by label or id, and scrolls to it", async () => {
  await it.show(`<div style="height: 3000px"></div>
    <button onmouseenter="report('over', 'Help')">Help</button> <button onmouseenter="report('over', 'Tips')">Tips</button>${REPORT_CLICKS}`);
  expect(await it.ok("move_mouse", { text: "Help" })).toMatchObject({ label: "Help" });
  expect(await it.site.take("over")).toBe("Help");
  await it.ok("move_mouse", { id: named(await it.parse(), "Tips").id });
  expect(await it.site.take("over")).toBe("Tips");
  expect(it.site.all("click")).toEqual([]);
  for (const args of [{}, { x: 5 }, { x: 5, y: 5, text: "Help" }])
    expect((await it.fails("move_mouse", args)).code).toBe("usage");
});

const BOARD = `<style>div { width: 150px; padding: 30px; margin: 20px; background: #cde }</style>
  <div draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card'); report('lifted')">Card</div>
  <div ondragover="event.preventDefault()" ondrop="report('dropped', [event.dataTransfer.getData('text/plain'), event.ctrlKey])">Done</div>
  <div style="margin-top: 3000px">Archive</div>`;

test("drag takes its ends as labels or ids, with modifiers, and refuses two that are never in view together", async () => {
  await it.show(BOARD);
  await it.ok("drag", { from: "Card", to: "Done", modifiers: "ctrl" });
  // Firefox's drop event has no modifiers.
  expect(await it.site.take("dropped")).toEqual(["card", !it.isFirefox]);
  const elements = await it.parse();
  await it.ok("drag", { from: named(elements, "Card").id, to: `id:${named(elements, "Done").id}` });
  expect(await it.site.take("dropped")).toEqual(["card", false]);
  it.site.clear();
  expect((await it.fails("drag", { from: "Card", to: "Archive" })).error).toContain(
    "do not fit on the screen together",
  );
  expect((await it.fails("drag", { from: "Card", x2: 600, y2: 600 })).error).toContain("had to be scrolled");
  expect(it.site.all("lifted")).toEqual([]);
});

test("a drag's path passes each of its points with the button down", async () => {
  await it.show(`<script>const seen = [];
    for (const type of ["pointerdown", "pointermove"]) addEventListener(type, (event) => event.buttons && seen.push(event.screenX + "," + event.screenY));
    addEventListener("pointerup", () => report("stroke", seen))</script>`);
  const path = [
    [300, 300],
    [500, 300],
    [500, 500],
    [320, 480],
  ];
  await it.ok("drag", { path, steps: 3 });
  const corners = path.map(String);
  expect([...new Set(await it.site.take("stroke"))].filter((point) => corners.includes(point))).toEqual(corners);
  for (const args of [{ path: [[1, 1]] }, { path: [...path, [9000, 1]] }, { x1: 1, y1: 1, from: "a", to: "b" }])
    expect((await it.fails("drag", args)).code).toBe("usage");
});
