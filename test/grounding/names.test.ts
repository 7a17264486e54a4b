import { expect, test } from "bun:test";
import { bundle } from "../../src/base/bundle.ts";
import { compareWithBrowser } from "../support/browser-tree.ts";
import { startBrowser } from "../support/viewer.ts";
import { labels, named, useBrowser } from "./setup.ts";

const browser = useBrowser();
const { ok, fails, show, parse, site } = browser;
const reporting = (name) => `onclick="report('${name}')"`;
const brief = (elements) => elements.map(({ type, label, states = [] }) => [type, label, ...states].join(" "));
const HIDDEN = "position:absolute;width:1px;height:1px;margin:-1px;overflow:hidden;clip-path:inset(50%)";
const BOX = "display:inline-block;width:16px;height:16px;border:1px solid";

test("a hidden input is listed once, with its state, where it is drawn, and a click there works it", async () => {
  const drawn = `<span style="${BOX};cursor:pointer"></span>`;
  await show(`<body onchange="report(event.target.id, event.target.checked)">
    <p><label><span style="${HIDDEN}"><input id=a type=checkbox checked></span>${drawn} Clipped</label>
    <p><input id=b type=radio style="position:absolute;left:-9999px"><label for=b>${drawn} Far</label>
    <p><label><input id=c type=checkbox role=switch style="opacity:0;width:0;height:0">${drawn} Faded</label>
    <p><input id=d type=checkbox hidden aria-label=Beside><span style="${BOX}" onclick="d.click()"></span>
    <p><label><input type=checkbox disabled style="${HIDDEN}">${drawn} Locked</label>
    <p><input type=checkbox hidden name=trap>
    <div style="width:300px"><div id=thumb style="${BOX};position:relative;left:90px" ${reporting("thumb")}
      ><div style="${HIDDEN}"><input type=range aria-label=Level value=10></div></div></div>`);
  const elements = await parse();
  expect(brief(elements)).toEqual([
    "checkbox Clipped checked",
    "radio Far",
    "checkbox Faded",
    "checkbox Beside",
    "checkbox Locked disabled",
    "slider Level",
  ]);
  expect(named(elements, "Level")).toMatchObject({ value: "10", box: [98, expect.any(Number), 18, 18] });
  expect(brief(await parse({ query: "Clipped" }))).toEqual(["checkbox Clipped checked"]);
  for (const text of ["Clipped", "Far", "Faded", "Beside", "Level"]) await ok("click_element", { text });
  for (const [id, got] of Object.entries({ a: false, b: true, c: true, d: true, thumb: true }))
    expect(await site.take(id)).toBe(got);
});

test("controls within each other are one element, and a container does not take its child's name", async () => {
  await show(`<div role=tab aria-selected=true style="width:400px"><button ${reporting("tab")}>Orders</button></div>
    <x-button role=button aria-label=Refresh style="display:inline-block"></x-button>
    <div role=menuitem><button disabled>Export</button></div>
    <button aria-label=Close>×</button>
    <div onclick="" style="height:200px"><span ${reporting("header")}>Name</span><p>notes.txt</div>
    <div onclick="report('panel', event.target.localName)" style="height:200px"><b>Size</b><p>4 kB</div>
    <script>document.querySelector("x-button").attachShadow({ mode: "open" }).innerHTML =
      \`<button ${reporting("refresh")} style="width:30px;height:30px"></button>\`</script>`);
  expect(brief((await parse()).filter(({ label }) => !/notes|kB/.test(label)))).toEqual([
    "tab Orders selected",
    "button Refresh",
    "item Export disabled",
    "button Close",
    "button Name",
    "button Size",
  ]);
  for (const text of ["Orders", "Refresh", "Name", "Size"]) await ok("click_element", { text });
  for (const [id, got] of Object.entries({ tab: true, refresh: true, header: true, panel: "b" }))
    expect(await site.take(id)).toBe(got);
  expect(await fails("click_element", { text: "Export", timeout_ms: 0 })).toMatchObject({ cause: "disabled" });
});

test("names, types and states agree with Chromium's accessibility tree", async () => {
  const url = await show(`<style>.new::before { content: "New " } .star::after { content: "★" / "starred" }</style>
    <button aria-label="Save the draft">Save</button> <button class=new>file</button> <a href=# class=star>Inbox</a>
    <span id=t>Temperature</span><div role=slider aria-labelledby=t aria-valuenow=25 tabindex=0>25.0°C <b>25.0°C</b></div>
    <button id=me aria-labelledby="me what">Delete</button><span id=what hidden>report <i hidden>7</i></span>
    <a href=#><span aria-hidden=true>home</span> Start <svg width=9 height=9><title>page</title></svg></a>
    <button><span aria-label=Bold>B</span></button> <button title=Unread>3</button>
    <div role=tree><div role=treeitem aria-expanded=true>Fruit<div role=group><div role=treeitem aria-expanded=false>Pears</div></div></div></div>
    <p><label>Email <span aria-hidden=true>*</span><input required></label> Town: <input placeholder=Paris> Code <input title=Zip>
    <p><input aria-label=Age type=number max=9 value=12><input aria-label=Id readonly value=4><input aria-label=Vat aria-invalid=true>
    <p><input aria-label=All type=checkbox id=all><div role=checkbox aria-checked=mixed>Some</div>
    <details><summary>More</summary></details><script>all.indeterminate = true</script>`);
  const chromium = await startBrowser(browser.home.env.HOME);
  try {
    const rows = await compareWithBrowser(await chromium.open(url), await bundle("injected/main.ts"));
    expect(rows).toHaveLength(19);
    expect(rows.filter(({ agrees }) => Object.values(agrees).includes(false))).toEqual([]);
  } finally {
    await chromium.close();
  }
});

test("a control answers to what is written on it or beside it, and no value gets into a name", async () => {
  await show(`<style>.close::before { content: "×" }</style>
    <button aria-label="Keep the draft" ${reporting("save")}>Store</button> <button class=close ${reporting("close")}></button>
    <p>Town: <input placeholder=Paris><p><label>Email <span aria-hidden=true>†</span><input></label>
    <p><label id=l>Key <input id=k type=password value=hunter2><span contenteditable>hunter3</span></label>
    <button aria-labelledby="l k">Go</button>`);
  const elements = await parse();
  expect(labels(elements)).toEqual(expect.arrayContaining(["Keep the draft", "Paris", "Email"]));
  expect(labels(elements.filter(({ interactive }) => interactive)).join()).not.toContain("hunter");
  for (const text of ["Store", "close"]) await ok("click_element", { text });
  expect([await site.take("save"), await site.take("close")]).toEqual([true, true]);
  expect(await ok("fill", { label: "Town", value: "Rome" })).toMatchObject({ verified: true, label: "Paris" });
  expect(await ok("fill", { label: "Email †", value: "a" })).toMatchObject({ verified: true, label: "Email" });
});

test("an empty required field is invalid only once its form has been tried", async () => {
  await show(`<form><input aria-label=Name required><button>Send</button></form>`);
  expect(named(await parse(), "Name").states).toEqual(["required"]);
  await ok("click_element", { text: "Send" });
  expect(named(await parse(), "Name").states).toContain("invalid");
});

test("a column's header names the fields in it that have no name", async () => {
  await show(`<table><thead><tr><th colspan=2>Customer<th>Status<th>Price<th>Note</thead>
    <tr><td>7<td>Omar<td><select name=s0><option>New</select><td><input name=p0><td><input aria-label=Remark></table>
    <div role=grid><div role=row><div role=columnheader>Qty</div></div><div role=row><div role=gridcell><input></div></div></div>
    <table><tr><th>City:<td><input><tr><th>Zip:<td><input></table>`);
  const fields = (await parse()).filter(({ interactive }) => interactive);
  expect(labels(fields)).toEqual(["Status", "Price", "Remark", "Qty", "City:", "Zip:"]);
});

test("an empty editor is named by its own group, not by the text of the one before", async () => {
  const cell = (output) =>
    `<div aria-label="Code cell"><div><div contenteditable=true style="height:20px"></div></div></div>${output}`;
  await show(`${cell("<div>Result 42</div>")}${cell("")}<section aria-label=News>Email: <input></section>`);
  expect(labels((await parse()).filter(({ interactive }) => interactive))).toEqual([
    "Code cell",
    "Code cell",
    "Email:",
  ]);
});

test("words on a control that its name lacks are its value, unless they are masked", async () => {
  await show(`<button aria-label="Switch kernel">Python 3</button>
    <button aria-label=Reveal><span style="-webkit-text-security:disc">hunter2</span></button>`);
  expect((await parse()).map(({ label, value }) => [label, value])).toEqual([
    ["Switch kernel", "Python 3"],
    ["Reveal", undefined],
  ]);
});

test("a bar that handles the clicks on its parts is clicked on the words that were asked for", async () => {
  await show(`<div onclick="report('sort', event.target.textContent)" style="display:flex;justify-content:space-between"
    ><span>Name</span><span>Size</span></div>`);
  await ok("click_element", { text: "Size" });
  expect(await site.take("sort")).toBe("Size");
});

test("a pane that only listens for the clicks in it is no control", async () => {
  await show(`<div id=pane style="height:300px"><div>Name</div><p>notes.txt</div>
    <div role=toolbar aria-label=Editing onclick=""><button>Cut</button> or not</div>
    <script>pane.addEventListener("click", (event) => report("pane", event.target.textContent))</script>`);
  expect(brief(await parse())).toEqual(["text Name", "text notes.txt", "button Cut", "text or not"]);
  await ok("click_element", { text: "Name" });
  expect(await site.take("pane")).toBe("Name");
});

test("a diagram's shape is named by the words on it, and words that take no clicks are not covered by it", async () => {
  await show(`<style>rect { cursor: move } text { pointer-events: none }</style><svg width=400 height=100>
    <text x=10 y=20>Add later</text><g><rect id=step width=120 height=30 fill=tan /><g><text x=10 y=20>Add up</text></g>
    <g class=port-output><rect class=port x=115 y=10 width=10 height=10 /></g></g>
    <g><path id=area d="M200 0h150v60h-150z" fill=tan /><text x=220 y=30>Lowlands</text></g></svg>
    <script>onclick = ({ target }) => report("hit", target.id || target.classList[0])</script>`);
  expect(labels(await parse()).filter((label) => /add|port/i.test(label))).toEqual(["Add up", "port output"]);
  for (const [text, id] of Object.entries({ "Add up": "step", Lowlands: "area" })) {
    await ok("click_element", { text });
    expect(await site.take("hit")).toBe(id);
  }
  await ok("click_element", { text: "port output", within: "Add up" });
  expect(await site.take("hit")).toBe("port");
});
