import { expect, test } from "bun:test";
import { eventually } from "../support/glovebox.ts";
import { labels, named, useBrowser } from "./setup.ts";

const { ok, fails, show, parse, site } = useBrowser();
const WATCH = `<script>addEventListener("click", (event) => report("click", [event.target.id, event.isTrusted]))</script>`;

/** Reports are sent in order, so all that came before this one have arrived. */
async function clicksSoFar() {
  await ok("browser", { action: "eval", js: `report("flushed")` });
  await site.take("flushed");
  return site.all("click");
}

test("an exact label beats a partial one, a control beats text, and a tie lists its candidates", async () => {
  await show(
    `${WATCH}<p>Save</p><button id=all>Save all</button><button id=one>Save</button><button>Edit</button><button>Edit</button>`,
  );
  expect(await ok("click_element", { text: "save" })).toMatchObject({ label: "Save" });
  const tie = await fails("click_element", { text: "Edit" });
  expect(tie.code).toBe("usage");
  expect(labels(tie.candidates)).toEqual(["Edit", "Edit"]);
  expect((await fails("click_element", { text: "Nowhere", timeout_ms: 0 })).code).toBe("not-found");
  expect((await fails("click_element", {})).code).toBe("usage");
  expect(await clicksSoFar()).toEqual([["one", true]]);
});

test("a covered or disabled button is an error that names the cause, and nothing is clicked", async () => {
  await show(`${WATCH}<button>Buy</button><button disabled style="float:right">Pay</button>
    <div id=cookies hidden style="position:fixed;inset:0 50% 50% 0;background:#eee"><p>We use cookies</p></div>`);
  const { id } = named(await parse(), "Buy");
  await ok("browser", { action: "eval", js: "cookies.hidden = false" });
  for (const args of [{ id }, { text: "Buy" }]) {
    const failure = await fails("click_element", args);
    expect(failure).toMatchObject({ code: "refused", cause: "covered" });
    expect(failure.error).toContain('<div#cookies> "We use cookies"');
  }
  expect(await fails("click_element", { text: "Pay", timeout_ms: 0 })).toMatchObject({
    code: "refused",
    cause: "disabled",
  });
  expect(await clicksSoFar()).toEqual([]);
});

test("what the pointer's own arrival puts over a button gets no click", async () => {
  await show(`${WATCH}<button id=shy onmouseover="menu.hidden = false">Shy</button>
    <div id=menu hidden style="position:fixed;inset:0;background:#fff">Menu</div>`);
  expect(await fails("click_element", { text: "Shy", timeout_ms: 0 })).toMatchObject({ cause: "covered" });
  expect(await clicksSoFar()).toEqual([]);
  await show(`${WATCH}<button id=jumpy onmouseover="this.style.margin = '200px'">Jumpy</button>`);
  await ok("click_element", { text: "Jumpy" });
  expect(await clicksSoFar()).toEqual([["jumpy", true]]);
});

test("a cover that comes and goes with the hover gets no click", async () => {
  await show(`${WATCH}<button id=calm onmouseover="cover.hidden = window.shown; window.shown = true">Calm</button>
    <div id=cover hidden onmouseover="this.hidden = true" style="position:fixed;inset:0"></div>`);
  await ok("click_element", { text: "Calm" });
  expect(await clicksSoFar()).toEqual([["calm", true]]);
});

test("a menu that the pointer opens over a frame gets no click, and a button that slides away is flagged", async () => {
  await show(`${WATCH}<iframe srcdoc="<button>Inner</button>" onmouseover="menu.hidden = false"></iframe>
    <div id=menu hidden style="position:fixed;inset:0;background:#fff">Menu</div>`);
  expect(await fails("click_element", { text: "Inner", timeout_ms: 0 })).toMatchObject({ cause: "covered" });
  expect(await clicksSoFar()).toEqual([]);
  await show(`<button onmousedown="this.style.margin = '200px'">Slippery</button>`);
  expect((await ok("click_element", { text: "Slippery" })).warnings.join()).toContain("moved");
});

test("a click or a Return returns while the page that it asked for is still on its way", async () => {
  for (const act of [
    () => ok("click_element", { text: "Onward" }),
    () => ok("fill", { label: "Words", value: "x", submit: true }),
  ]) {
    const answer = Promise.withResolvers();
    site.routes["/held"] = () => answer.promise;
    await show(`<a href="/held">Onward</a><form action="/held"><input aria-label=Words></form>`);
    expect((await act()).warnings).toBeUndefined();
    answer.resolve(new Response("Let through"));
    expect((await ok("wait_for_text", { text: "Let through" })).found).toBe(true);
  }
});

test("a button that has just changed its meaning gets a single click, and not the second half of a double one", async () => {
  await show(
    `<button style="width: 200px" onclick="report('count', event.detail); this.textContent = 'Give back'">Take</button>`,
  );
  await ok("batch", { steps: ["Take", "Give back"].map((text) => ({ tool: "click_element", args: { text } })) });
  expect([await site.take("count"), await site.take("count")]).toEqual([1, 1]);
});

test("a half-covered button is clicked where it is free", async () => {
  await show(
    `${WATCH}<button id=wide style="width:400px;height:60px">Wide</button><div style="position:fixed;inset:0 auto 0 0;width:300px;background:red"></div>`,
  );
  await ok("click_element", { text: "Wide" });
  expect(await clicksSoFar()).toEqual([["wide", true]]);
});

test("an icon that is scrolled out of an inner pane, or lies under a fixed bar, is scrolled to and hit", async () => {
  await show(`${WATCH}<div style="height:100px;overflow:auto"><div style="height:900px"></div>
    <span id=star class=star onclick="" style="display:block;width:16px;height:16px;background:gold"></span></div>
    <button id=low style="position:absolute;top:calc(100vh - 50px)">Low</button><div style="height:3000px"></div>
    <div style="position:fixed;inset:auto 0 0;height:120px;background:#ccc"></div>`);
  await ok("click_element", { text: "star" });
  await ok("browser", { action: "eval", js: "scrollTo(0, 0)" });
  await ok("click_element", { text: "Low" });
  expect(await clicksSoFar()).toEqual([
    ["star", true],
    ["low", true],
  ]);
});

test("a button far down in a frame of another origin is scrolled to and hit", async () => {
  site.routes["/long"] = `<div style="height:2000px"></div><button onclick="report('far')">Far</button>`;
  await show(
    `<div style="height:2000px"></div><iframe src="${site.otherOrigin}/long"></iframe><div style="height:900px"></div>`,
  );
  await ok("click_element", { text: "Far" });
  expect(await site.take("far")).toBe(true);
});

test("a row is clicked beside the controls inside it", async () => {
  await show(
    `${WATCH}<div id=row onclick="" style="width:600px;text-align:center">Mail <button id=inner style="width:300px">Delete</button> from Ana</div>`,
  );
  await ok("click_element", { text: "Mail" });
  expect(await clicksSoFar()).toEqual([["row", true]]);
});

test("an element under another window, or in a tab behind, is not clicked", async () => {
  await show(`${WATCH}<button>Behind</button>`);
  const { id } = named(await parse(), "Behind");
  const { instance } = await ok("get_screen_size");
  await ok("launch_app", { command: "xterm -T Cover", instance });
  expect(labels(await parse())).not.toContain("Behind");
  expect((await fails("click_element", { id })).error).toContain('covered by the window "Cover"');
  await ok("manage_window", { action: "close" });
  const { new_tabs } = await ok("press_keys", { keys: "ctrl+t", observe: "screenshot" });
  expect((await fails("click_element", { id })).fix).toContain("switch_tab");
  await ok("browser", { action: "close_tab", tab: new_tabs[0].tab });
  expect(await clicksSoFar()).toEqual([]);
  // A closed tab slides out of the strip, and would be among the next test's changes.
  const isClosing = ({ type, label }) => label === "New Tab" && type !== "button";
  await eventually(async () => !(await ok("parse_screen", { image: false })).elements.some(isClosing));
});

test("changes lists what appeared, went and changed, once the action's own request has ended", async () => {
  site.routes["/slow"] = async () => Bun.sleep(700).then(() => new Response("Saved at last"));
  await show(`<p id=count>Count 0</p><p id=old>Old note</p><div id=out></div>
    <button onclick="count.textContent='Count 1'; old.remove(); fetch('/slow').then((r) => r.text()).then((t) => out.textContent = t)">Go</button>`);
  await parse();
  const { changes, settled, observed, image } = await ok("click_element", { text: "Go", observe: "changes" });
  expect({ settled, observed, image }).toEqual({ settled: true, observed: "changes", image: undefined });
  expect(labels(changes.appeared)).toEqual(["Saved at last"]);
  expect(labels(changes.disappeared)).toEqual(["Old note"]);
  expect(labels(changes.changed)).toContain("Count 1");
});

test.each([
  ["a timer", `setTimeout(done, 30)`],
  ["frames", `requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(done)))`],
  ["an animation", `out.animate({ opacity: [1, 0.2] }, 200).finished.then(done)`],
  ["sliced work", `slice(15)`],
  ["a request", `ask().then(done)`],
  ["a second request", `ask().then(() => { out.textContent = 'Half'; return ask() }).then(done)`],
  ["the slower of two requests", `ask(20).then(() => out.textContent = 'Half'); ask(200).then(done)`],
  ["a timer after a request", `ask().then(() => { out.textContent = 'Half'; setTimeout(done, 40) })`],
  ["a worker after a request", `ask().then(() => worker.postMessage(40))`],
])("changes waits for what a click leaves to %s", async (_, rest) => {
  site.routes["/answer"] = (request) => Bun.sleep(Number(request.url.split("?")[1])).then(() => new Response("yes"));
  await show(`<p id=out>Idle</p><button onclick="out.textContent = 'Working'; ${rest}">Go</button><script>
    const done = () => out.textContent = "Done";
    const ask = (ms = 60) => fetch("/answer?" + ms).then((response) => response.text());
    const worker = new Worker("data:text/javascript,onmessage = ({ data }) => setTimeout(postMessage, data, 0)");
    worker.onmessage = done;
    function slice(left) {
      for (const end = performance.now() + 3; performance.now() < end; );
      left ? scheduler.postTask(() => slice(left - 1)) : done();
    }</script>`);
  await parse();
  expect(labels((await ok("click_element", { text: "Go", observe: "changes" })).changes.changed)).toContain("Done");
});

test("changes has what a timer does unseen, late in the quiet", async () => {
  await show(`<button id=icon aria-label=Play onclick="setTimeout(() => icon.ariaLabel = 'Pause', 80)">▶</button>`);
  await parse();
  expect(labels((await ok("click_element", { text: "Play", observe: "changes" })).changes.changed)).toContain("Pause");
});

test("changes waits for a worker that goes on with a response which the page has answered already", async () => {
  site.routes["/slow"] = () => Bun.sleep(60).then(() => new Response("yes"));
  await show(`<p id=out>Idle</p><button onclick="fetch('/slow').then((got) => got.text()).then(pass)">Go</button><script>
    const worker = new Worker("data:text/javascript,onmessage = () => setTimeout(postMessage, 50, 'Done'); postMessage('Ready')");
    worker.onmessage = ({ data }) => out.textContent = data;
    const pass = () => { out.textContent = "Half"; worker.postMessage(0) }</script>`);
  await ok("wait_for_text", { text: "Ready" });
  await ok("wait_for_stable");
  await parse();
  expect(labels((await ok("click_element", { text: "Go", observe: "changes" })).changes.changed)).toContain("Done");
});

test("changes waits for what the server pushes just after it has answered a click's request", async () => {
  let stream;
  const events = { headers: { "content-type": "text/event-stream" } };
  const start = (opened) => {
    stream = opened;
    stream.enqueue("data: Listening\n\n");
  };
  site.routes["/events"] = () => new Response(new ReadableStream({ start }), events);
  site.routes["/send"] = () => {
    setTimeout(() => stream.enqueue("data: Delivered\n\n"), 110);
    return Bun.sleep(60).then(() => new Response("queued"));
  };
  await show(`<p id=out></p><button onclick="fetch('/send').then((sent) => sent.text()).then(() => this.textContent = 'Sent')">Go</button>
    <script>new EventSource("/events").onmessage = ({ data }) => out.textContent = data</script>`);
  await ok("wait_for_text", { text: "Listening" });
  await ok("wait_for_stable");
  await parse();
  const { changes } = await ok("click_element", { text: "Go", observe: "changes" });
  expect(labels(changes.changed)).toContain("Delivered");
  stream.close();
});

test("a debounced suggestion list is in the changes after typing, and a later change in the next ones", async () => {
  await show(
    `<input aria-label=City oninput="clearTimeout(window.t); t = setTimeout(() => towns.innerHTML = '<li>Ljubljana', 300)"><ul id=towns></ul><p id=late></p>`,
  );
  await parse();
  expect(labels((await ok("fill", { label: "City", value: "Lj", observe: "changes" })).changes.appeared)).toContain(
    "Ljubljana",
  );
  await ok("browser", { action: "eval", js: `late.textContent = "Late news"` });
  expect(labels((await ok("move_mouse", { x: 700, y: 700, observe: "changes" })).changes.appeared)).toEqual([
    "Late news",
  ]);
});

test("a page that never stops changing gives an answer that says so", async () => {
  await show(
    `<h1 id=n></h1><button>Poke</button><script>setInterval(() => n.textContent = Math.random(), 10)</script>`,
  );
  expect(await ok("click_element", { text: "Poke", observe: "changes" })).toMatchObject({
    settled: false,
    observed: "changes",
  });
});

test("navigations and new tabs are named", async () => {
  site.routes["/next"] = "<title>Next page</title>Arrived";
  await show(`<a href="/next" target=_blank>Beside</a> <a href="/next">Onward</a>`);
  const { new_tabs } = await ok("click_element", { text: "Beside", observe: "changes" });
  expect(new_tabs).toEqual([{ tab: expect.any(Number), url: `${site.origin}/next` }]);
  await ok("browser", { action: "close_tab", tab: new_tabs[0].tab, observe: "changes" });
  const { navigated, changes } = await ok("click_element", { text: "Onward", observe: "changes" });
  expect(navigated).toEqual({ url: `${site.origin}/next`, title: "Next page" });
  expect(labels(changes.appeared)).toContain("Arrived");
});

test("wait_for_text waits for text to come and to go, and a time-out is no error", async () => {
  await show(
    `<p id=p>Working</p><button onclick="setTimeout(() => p.innerHTML = 'All <a href=#>done</a> now', 400)">Start</button>`,
  );
  expect(await ok("wait_for_text", { text: "all done", timeout_ms: 200 })).toMatchObject({
    found: false,
    timed_out: true,
    element: null,
  });
  await ok("click_element", { text: "Start" });
  expect(await ok("wait_for_text", { text: "all done" })).toMatchObject({
    found: true,
    timed_out: false,
    element: { label: "All" },
  });
  expect(await ok("wait_for_text", { text: "Working", appear: false })).toMatchObject({
    found: false,
    timed_out: false,
  });
});

test("a page's own Back comes before the browser's, and a relabelled node is flagged", async () => {
  await show(
    `<button onclick="report('back'); row.textContent = 'Delete Bob'">← Back</button><button id=row>Delete Alice</button>`,
  );
  const { id } = named(await parse(), "Delete Alice");
  await ok("click_element", { text: "Back" });
  await site.take("back");
  const { label, warnings } = await ok("click_element", { id });
  expect([label, warnings.join()]).toEqual(["Delete Bob", expect.stringContaining("Delete Alice")]);
});

test("a document that a script has written is listed and clicked like any other", async () => {
  await show(`<iframe id=inner></iframe>`);
  await parse();
  const html = `<span id=s>Written</span><script>s.addEventListener("click", () => parent.report("written"))</script>`;
  await ok("browser", {
    action: "eval",
    js: `inner.contentDocument.write(${JSON.stringify(html)}); inner.contentDocument.close()`,
  });
  expect(named(await parse(), "Written").interactive).toBe(true);
  await ok("click_element", { text: "Written" });
  await site.take("written");
});

test("a toast that has slid off the screen is not found, and the lines of a long log stay apart", async () => {
  const lines = Array.from({ length: 100 }, (_, at) => `entry ${at}<br>`).join("");
  await show(`<div style="position:fixed;top:-90px">Saved</div><div>${lines}</div>`);
  expect((await ok("wait_for_text", { text: "Saved", timeout_ms: 0 })).found).toBe(false);
  const { id } = named(await parse(), "entry 30");
  await ok("scroll", { amount: -2, x: 500, y: 500 });
  expect(named(await parse(), "entry 30").id).toBe(id);
});

test("a popup's controls are listed where it lies over the opener's toolbar", async () => {
  site.routes["/popup"] =
    `<button style="position:fixed;inset:0;width:100%;height:60px" onclick="window.close()">Allow</button>`;
  await show(`<button onclick="open('/popup', '', 'width=400,height=200')">Sign in</button>`);
  const { new_windows } = await ok("click_element", { text: "Sign in", observe: "changes" });
  await ok("manage_window", { action: "move", window: String(new_windows[0].id), x: 400, y: -40 });
  expect((await ok("wait_for_text", { text: "Allow" })).element.source).toBe("dom");
  await ok("click_element", { text: "Allow", observe: "changes" });
});

test("a frozen frame does not keep the page around it from settling", async () => {
  const { promise: thawed, resolve: thaw } = Promise.withResolvers();
  const { promise: frozen, resolve: noteFrozen } = Promise.withResolvers();
  site.routes["/held"] = () => {
    noteFrozen();
    return thawed.then(() => new Response());
  };
  site.routes["/frozen-frame"] = `<script>onmessage = () => {
    const request = new XMLHttpRequest();
    request.open("GET", "/held", false);
    request.send();
  }</script>`;
  await show(`<button>Go</button><iframe src="${site.otherOrigin}/frozen-frame"></iframe>`);
  const [x, y] = named(await parse(), "Go").center;
  try {
    await ok("browser", { action: "eval", js: `frames[0].postMessage(0, "*")` });
    await frozen;
    expect(await ok("click", { x, y, observe: "parse" })).toMatchObject({ settled: true });
  } finally {
    thaw();
  }
});

test("a frozen page gives bounded answers, and its tab can be closed", async () => {
  await show(`<a href="${site.otherOrigin}/freezer" target=_blank rel=noopener>Open</a>`);
  site.routes["/freezer"] = `<h1>Stuck heading</h1><button onclick="for (;;);">Freeze</button>`;
  await ok("click_element", { text: "Open" });
  const { element } = await ok("wait_for_text", { text: "Freeze" });
  expect((await ok("click_element", { id: element.id })).warnings.join()).toContain("busy or frozen");
  const reply = await ok("parse_screen", { image: false });
  expect(reply.warnings.join()).toContain("frozen");
  expect(named(reply.elements, "Stuck heading").source).toBe("ocr");
  expect((await fails("click_element", { id: element.id })).error).toContain("frozen");
  await ok("browser", { action: "close_tab" });
  expect((await ok("wait_for_text", { text: "Open" })).found).toBe(true);
});
