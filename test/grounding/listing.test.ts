import { expect, test } from "bun:test";
import { eventually } from "../support/glovebox.ts";
import { labels, named, useBrowser } from "./setup.ts";

const browser = useBrowser();
const { ok, fails, show, parse, site } = browser;
const reporting = (name) => `onclick="report('${name}')"`;

test("controls and text are listed once, in reading order, with their values and states", async () => {
  await show(`<h1>Order</h1><p>Read the <a href="#t">terms</a> and <b>sign</b> below.</p>
    <p><label>Name <input value="Ana"></label><p><label for=p>Password</label><input id=p type=password value=hunter2>
    <p><label><input type=checkbox checked> Gift</label><p><select aria-label=Size><option>S<option selected>M</select>
    <p><button disabled>Pay</button><div hidden>ghost</div><div style="opacity:0">faded</div>`);
  const { raw } = await ok("parse_screen", { image: false });
  expect(raw).not.toContain("hunter2");
  expect((await parse()).map(({ type, label, value, states }) => [type, label, value, states])).toEqual([
    ["text", "Order", undefined, undefined],
    ["text", "Read the", undefined, undefined],
    ["link", "terms", undefined, undefined],
    ["text", "and sign below.", undefined, undefined],
    ["input", "Name", "Ana", undefined],
    ["input", "Password", undefined, undefined],
    ["checkbox", "Gift", undefined, ["checked"]],
    ["select", "Size", "M", undefined],
    ["button", "Pay", undefined, ["disabled"]],
  ]);
  expect(named(await parse(), "Size").options).toEqual(["S", "M"]);
});

test("the browser's own interface is in the same list, and no pixel is read", async () => {
  await show(`<title>Plain</title><button>Only</button>`);
  const reply = await ok("parse_screen");
  expect(named(reply.elements, "Reload")).toMatchObject({ type: "button", source: "atspi" });
  expect(named(reply.elements, "Only").source).toBe("dom");
  expect(reply.parse_ms).toBeUndefined();
  expect(await Bun.file(reply.annotated).bytes()).toEqual(new Uint8Array(reply.image));
});

test("the browser's bars, menus and lists are listed while they are open", async () => {
  await show(
    `<select aria-label=Fruit onchange="report('fruit', this.value)"><option>Apple<option>Banana<option>Cherry</select><p><button style="width:300px">Under the list</button>`,
  );
  await ok("click_element", { text: "Fruit" });
  await ok("click_element", { id: (await ok("wait_for_text", { text: "Cherry" })).element.id });
  expect(await site.take("fruit")).toBe("Cherry");
  await ok("press_keys", { keys: "ctrl+f" });
  expect((await ok("wait_for_text", { text: "Close find bar" })).found).toBe(true);
  await ok("press_keys", { keys: "Escape" });
  expect((await ok("wait_for_text", { text: "Close find bar", appear: false })).timed_out).toBe(false);
  await ok("click", { x: 600, y: 400, button: "right" });
  expect((await ok("wait_for_text", { text: "View page source" })).element).toMatchObject({
    type: "item",
    source: "atspi",
  });
  expect((await fails("click_element", { text: "Under the list" })).error).toContain("took the click");
});

test("a password stays hidden after the page reveals it", async () => {
  await show(`<input id=p type=password aria-label=Secret value=hunter2><button onclick="p.type='text'">Show</button>`);
  const { raw } = await ok("click_element", { text: "Show", observe: "parse" });
  expect(raw).not.toContain("hunter2");
});

test("things that act on a click without a role are interactive, with a usable label", async () => {
  await show(`<style>span{display:inline-block;width:20px;height:20px;background:#888}</style>
    <span class="trash" id=a></span> <span class="fa fa-pencil-alt" style="cursor:pointer"></span> <span class="deco"></span>
    <ul id=rows><li>First row<li>Second row</ul><div draggable=true>Card</div>
    <script>a.addEventListener("click", () => report("trash")); rows.addEventListener("pointerdown", () => {})</script>`);
  const elements = await parse();
  expect(elements.map(({ label, interactive }) => [label, interactive])).toEqual(
    ["trash", "pencil alt", "First row", "Second row", "Card"].map((label) => [label, true]),
  );
  await ok("click_element", { text: "trash" });
  expect(await site.take("trash")).toBe(true);
});

test("shapes are named by their looks, and a field by the text of its row, wherever that is", async () => {
  await show(`<svg width=200 height=60 style="cursor:default"><circle onclick="" cx=20 cy=20 r=15 fill="red"/><rect onclick="" x=50 y=5 width=30 height=30 fill="#06f"/></svg>
    <div><div><input><br>Genre</div><div><input><br>Year</div></div>`);
  expect(labels((await parse()).filter(({ interactive }) => interactive))).toEqual([
    "red circle",
    "blue rect",
    "Genre",
    "Year",
  ]);
});

test("an unlabelled field takes the text beside it", async () => {
  await show(`<table><tr><td>City:<td><input name=f1><tr><td>Zip:<td><input name=f2></table>
    <div>Comment</div><textarea></textarea><br><input type=checkbox> Agree<h3>Sign in</h3><input placeholder=Email>`);
  expect(labels((await parse()).filter(({ interactive }) => interactive))).toEqual([
    "City:",
    "Zip:",
    "Comment",
    "Agree",
    "Email",
  ]);
});

test("what a preloader or a modal dialog covers is not offered", async () => {
  await show(`<button>Under</button>Hidden words<div style="position:fixed;inset:0;background:#fff">Loading</div>`);
  expect(labels(await parse())).toEqual(["Loading"]);
  await show(`<button>Under</button><dialog id=d><button>Over</button></dialog><script>d.showModal()</script>`);
  expect(labels((await parse()).filter(({ interactive }) => interactive))).toEqual(["Over"]);
});

test("open and closed shadow roots, and frames of both origins, are listed and hit at 150% zoom", async () => {
  site.routes["/inner"] =
    `<body style="margin:30px"><label>Card <input id=c></label><button onclick="report('framed', c.value)">Pay</button>`;
  site.routes["/middle"] = `<iframe src="${site.origin}/deep" style="margin:20px;border:6px solid" height=60></iframe>`;
  site.routes["/deep"] = `<button ${reporting("deep")}>Deep</button>`;
  await show(`<x-a></x-a><x-b></x-b><br><iframe src="${site.otherOrigin}/inner" width=420 style="padding:9px"></iframe>
    <iframe src="${site.otherOrigin}/middle" width=400 style="transform:scale(.8)"></iframe>
    <script>for (const [tag, mode] of [["x-a", "open"], ["x-b", "closed"]])
      document.querySelector(tag).attachShadow({ mode }).innerHTML = \`<button onclick="report('\${mode}')">\${mode} root</button>\`</script>`);
  // Firefox zooms by 10% at a time.
  await ok("press_keys", { keys: "ctrl++ ".repeat(browser.isFirefox ? 5 : 3).trim() });
  try {
    await eventually(async () => (await ok("browser", { action: "eval", js: "devicePixelRatio" })).result === 1.5);
    await ok("wait_for_text", { text: "Deep" });
    expect(labels(await parse()).sort()).toEqual(["Card", "Deep", "Pay", "closed root", "open root"]);
    expect(await ok("fill", { label: "Card", value: "4242" })).toMatchObject({ verified: true });
    for (const text of ["Pay", "Deep", "open root", "closed root"]) await ok("click_element", { text });
    expect([
      await site.take("framed"),
      await site.take("deep"),
      await site.take("open"),
      await site.take("closed"),
    ]).toEqual(["4242", true, true, true]);
  } finally {
    await ok("press_keys", { keys: "ctrl+0" });
  }
});

test("a page beside docked developer tools is still placed exactly", async () => {
  await show(`<button style="width:14px;height:14px;padding:0" aria-label=Tiny ${reporting("tiny")}></button>`);
  // Firefox docks them below the page, and Chromium beside it.
  const js = browser.isFirefox ? "innerHeight" : "innerWidth";
  const width = async () => (await ok("browser", { action: "eval", js })).result;
  const whole = await width();
  await ok("press_keys", { keys: "F12" });
  await eventually(async () => (await width()) < whole);
  await ok("wait_for_stable");
  await ok("click_element", { id: named(await parse({ source: "a11y" }), "Tiny").id });
  expect(await site.take("tiny")).toBe(true);
  await ok("press_keys", { keys: "F12" });
  await eventually(async () => (await width()) === whole);
});

test("a canvas is read from pixels, and its text can be clicked by id", async () => {
  await show(`<p>Plain words</p><canvas id=c width=500 height=200 onclick="report('at', [event.offsetX, event.offsetY])"></canvas>
    <script>Object.assign(c.getContext("2d"), { font: "28px sans-serif" }).fillText("Start game", 200, 110)</script>`);
  const elements = await parse();
  expect(named(elements, "Plain words").source).toBe("dom");
  const drawn = named(elements, "Start game");
  expect(drawn.source).toBe("ocr");
  expect(labels(await parse({ source: "a11y" }))).not.toContain("Start game");
  await ok("click_element", { id: drawn.id });
  const [x, y] = await site.take("at");
  expect(Math.abs(x - 275) < 25 && Math.abs(y - 100) < 15).toBe(true);
  await ok("browser", { action: "eval", js: "c.width = 500", observe: "screenshot" });
  expect(await fails("click_element", { id: drawn.id })).toMatchObject({ code: "not-found" });
});

test("a table of 5,000 rows gives what is in view, and a query finds the rest", async () => {
  const rows = Array.from(
    { length: 5000 },
    (_, n) => `<tr><td>Item ${n}<td>${n * 7} kg<td><a href="#" onclick="report('row', ${n})">Open ${n}</a>`,
  );
  await show(`<table>${rows.join("")}</table>`);
  const visible = await parse();
  expect(visible.length).toBeWithin(60, 200);
  const [far] = await parse({ query: "open 4321" });
  expect(far).toMatchObject({ label: "Open 4321", states: ["offscreen"] });
  const first = await ok("parse_screen", { query: "item", image: false });
  expect(first).toMatchObject({ truncated: true, next_offset: first.count });
  expect(first.warnings.join()).toContain("Narrow `query`");
  const second = await ok("parse_screen", { query: "item", image: false, offset: first.count });
  expect(second.elements[0].label).toBe(`Item ${first.count}`);
  await ok("click_element", { id: far.id });
  expect(await site.take("row")).toBe(4321);
});

test("region, query and compact narrow the list", async () => {
  await show(`<button>Left</button><button style="float:right">Right</button>`);
  const right = named(await parse(), "Right");
  expect(labels(await parse({ region: `720,${right.box[1]},720,100` }))).toEqual(["Right"]);
  const { elements } = await ok("parse_screen", { query: "RIGHT", compact: true, image: false });
  expect(elements).toEqual([`${right.id} button Right @${right.center}`]);
});

test("ids last from parse to parse and across processes, and are never given to another element", async () => {
  await show(`<div id=top></div><button ${reporting("kept")}>Kept</button>`);
  const { id } = named(await parse(), "Kept");
  await ok("browser", {
    action: "eval",
    js: `document.getElementById("top").innerHTML = "<p style='height:200px'><button>New</button>"`,
  });
  expect(named(await parse(), "Kept").id).toBe(id);
  const other = await browser.home.serve();
  expect(await other.ok("click_element", { id, instance: browser.launched.instance })).toMatchObject({
    element: id,
    label: "Kept",
  });
  expect(await site.take("kept")).toBe(true);
  await ok("browser", { action: "reload" });
  expect(named(await parse(), "Kept").id).toBeGreaterThan(id);
  expect(await fails("click_element", { id })).toMatchObject({ code: "not-found", cause: "gone" });
  expect((await fails("click_element", { id: 987_654 })).error).toBe("there is no element 987654");
});

test("vision mode none lists the trees, with a note", async () => {
  await show(`<button>Tree</button><canvas></canvas>`);
  const blind = await browser.home.serve({ GLOVEBOX_VISION: "none" });
  const reply = await blind.ok("parse_screen", { instance: browser.launched.instance });
  expect(reply.vision).toBe("none");
  expect(reply.note).toContain("accessibility");
  expect(labels(reply.elements)).toContain("Tree");
});

test("a query finds a button of which only a sliver lies within its pane", async () => {
  await show(
    `<div style="height:100px;overflow:auto;border:6px solid"><div style="height:101px"></div><button>Last offer</button></div>`,
  );
  expect(named(await parse({ query: "offer" }), "Last offer").states).toEqual(["offscreen"]);
});

test("a menu that opens and shuts by CSS alone covers and uncovers what is under it", async () => {
  await show(`<style>ul { position: absolute; margin: 0; width: 300px; height: 200px; background: #fff; opacity: 0; pointer-events: none }
    nav:hover ul { opacity: 1; pointer-events: auto }</style>
    <nav><a href=#>Menu</a><ul></ul></nav><p><button>Beneath</button>`);
  const listedWithPointerAt = async ([x, y]) => {
    await ok("move_mouse", { x, y });
    return labels(await parse());
  };
  expect(await listedWithPointerAt([900, 700])).toContain("Beneath");
  expect(await listedWithPointerAt(named(await parse(), "Menu").center)).not.toContain("Beneath");
  expect(await listedWithPointerAt([900, 700])).toContain("Beneath");
});

test("a query finds the text that a parse lists, where its control takes no click", async () => {
  await show(`<button>Start here</button><div style="position: fixed; inset: 0"></div>`);
  expect(labels(await parse())).toContain("Start here");
  expect(labels(await parse({ query: "Start here" }))).toEqual(["Start here"]);
  expect((await ok("wait_for_text", { text: "Start here", timeout_ms: 0 })).found).toBe(true);
  expect((await fails("click_element", { text: "Start here", timeout_ms: 0 })).cause).toBe("covered");
});

test("a control's name follows each kind of change from one list to the next", async () => {
  await show(`<style>button { width: 300px } :checked ~ #sibling::after { content: " on" } .done #outer::after { content: " done" }
    #styled::after { content: " one" }</style><span id=title>Old title</span><input id=box type=checkbox>
    <button id=text><b id=bold>Old text</b></button><button id=sibling>Light</button><button id=outer>Task</button>
    <button id=styled>Step</button><button aria-labelledby=title></button><button id=inner><i>Shown</i> part</button>
    <p><button style="height: 20px; border: 0; background: var(--paint, #f00)"></button></p>`);
  const changes = {
    "New text": `bold.firstChild.data = "New text"`,
    "New title": `document.getElementById("title").firstChild.data = "New title"`,
    "Light on": `box.checked = true`,
    "Step two": `document.styleSheets[0].cssRules[3].style.content = '" two"'`,
    part: `document.styleSheets[0].insertRule("i { visibility: hidden }")`,
    blue: `document.styleSheets[0].insertRule(":root { --paint: #00f }")`,
    "Task done": `document.body.className = "done"`,
  };
  for (const [label, js] of Object.entries(changes)) {
    expect(labels(await parse())).not.toContain(label);
    await ok("browser", { action: "eval", js });
    expect(labels(await parse())).toContain(label);
  }
});

test("a listener that comes or goes, with no other change, makes or unmakes a control", async () => {
  await show(`<div id=late>Later</div><div id=early>Earlier</div><script>
    const listener = () => {};
    early.addEventListener("click", listener);</script>`);
  const types = async () => {
    const elements = await parse();
    return ["Later", "Earlier"].map((label) => named(elements, label).type);
  };
  for (const _ of [1, 2]) expect(await types()).toEqual(["text", "button"]);
  await ok("browser", { action: "eval", js: `late.addEventListener("click", listener)` });
  for (const _ of [1, 2]) expect(await types()).toEqual(["button", "button"]);
  await ok("browser", { action: "eval", js: `early.removeEventListener("click", listener)` });
  expect(await types()).toEqual(["button", "text"]);
});

test("a list follows each change that leaves the markup as it was", async () => {
  await show(`<style>#inner, ::details-content { height: 60px; overflow: auto } #inner p, details p { margin: 0; height: 70px }</style>
    <input id=field aria-label=Name value="${"a".repeat(80)}"><textarea id=area aria-label=Notes></textarea>
    <input id=box type=checkbox aria-label=Gift><select id=size aria-label=Size><option>S<option>M</select>
    <input id=range type=range aria-label=Volume><input id=day type=date aria-label=Day>
    <button id=fading>Fading</button><button id=ruled>Ruled</button><button id=adopted>Adopted</button>
    <div id=inner><p>First</p><p>Second</p></div><div id=tip popover>Tip</div>
    <details open><summary>More</summary><p>Third<p id=fourth>Fourth</details>
    <input id=files type=file multiple hidden><label for=files>Pick</label>
    <script>function pick(...names) {
      const { items, files } = new DataTransfer();
      for (const name of names) items.add(new File([], name));
      document.getElementById("files").files = files;
    }</script>
    <div id=host></div><div style="height: 3000px"></div><p>Foot`);
  const changes = [
    `field.value += "b"`,
    `area.value = "Fragile"`,
    `box.checked = true`,
    `box.indeterminate = true`,
    `size.selectedIndex = 1`,
    `range.value = 7`,
    `day.value = "2026-03-31"`,
    `field.setCustomValidity("No")`,
    `area.focus()`,
    `inner.scrollTop = 80`,
    `fourth.scrollIntoView({ block: "nearest" })`,
    `pick("a.txt")`,
    `pick("a.txt", "b.txt")`,
    `tip.showPopover()`,
    `fading.animate({ opacity: 0 }, { duration: 1, fill: "forwards" }).finish()`,
    `document.styleSheets[0].insertRule("#ruled { visibility: hidden }")`,
    `{ const sheet = new CSSStyleSheet(); sheet.insertRule("#adopted { opacity: 0 }"); document.adoptedStyleSheets = [sheet] }`,
    `document.adoptedStyleSheets[0].disabled = true`,
    `scrollTo(0, 4000)`,
    `scrollTo(0, 0)`,
    `void (host.attachShadow({ mode: "open" }).innerHTML = "<button aria-label=Old>x</button>")`,
    `host.shadowRoot.firstChild.ariaLabel = "New"`,
  ];
  for (const js of changes) {
    await parse();
    const before = await parse();
    await ok("browser", { action: "eval", js });
    const after = await parse();
    expect({ js, list: after }).not.toEqual({ js, list: before });
    // A search takes the place of any list that is kept.
    await parse({ query: "nothing" });
    expect({ js, list: after }).toEqual({ js, list: await parse() });
  }
});

test("a closed shadow root is listed where the page has no other", async () => {
  await show(
    `<div id=host></div><script>host.attachShadow({ mode: "closed" }).innerHTML = "<button>Inside</button>"</script>`,
  );
  expect(labels(await parse())).toEqual(["Inside"]);
});
