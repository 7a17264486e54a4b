import { afterAll, describe, expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { useBrowser } from "../grounding/setup.ts";
import { SLOW_MS, serveBuggyShop } from "../support/buggy-shop.ts";
import { eventually, makeHome, PATH } from "../support/glovebox.ts";
import { openSocket, startView } from "../support/viewer.ts";

const context = useBrowser({ GLOVEBOX_TOOLS: "desktop,devtools", GLOVEBOX_VISION: "none" });
const { ok, fails, show, site } = context;
const shop = serveBuggyShop();
afterAll(() => shop.close());

const script = (source) => () => new Response(source, { headers: { "content-type": "text/javascript" } });
const run = async (js) => (await ok("browser", { action: "eval", js })).result;
const click = (text) => ok("click_element", { text, observe: "diff" });
const texts = async (args) => (await ok("browser_console", args)).messages.map(({ text }) => text);
const ended = (query) =>
  eventually(async () => (await ok("browser_network", { query })).requests.findLast(({ pending }) => !pending));

describe("six planted bugs are each found in at most two calls", () => {
  test("an exception", async () => {
    await ok("browser", { action: "navigate", url: shop.origin });
    const error = "TypeError: Cannot read properties of undefined (reading 'push')";
    expect((await click("Add to cart")).page_errors).toEqual([`${error} at /shop.js:3:14`]);
    expect((await ok("browser_console")).messages).toMatchObject([
      { level: "error", text: `Uncaught ${error}`, at: "/shop.js:3:14", source: "cart.items.push(product);" },
    ]);
  });

  test("a 422, with its reason and without its credentials", async () => {
    const { page_errors } = await click("Place order");
    expect(page_errors).toEqual([expect.stringMatching(/^POST \/api\/orders 422 \(request \d+\)$/)]);
    expect(await ok("browser_network", { id: /request (\d+)/.exec(page_errors[0])[1] })).toMatchObject({
      request: { method: "POST", url: `${shop.origin}/api/orders`, status: 422 },
      request_headers: { authorization: "Bearer ***", cookie: "sid=***", "content-type": "application/json" },
      request_body: '{"mail":"ana@example.com"}',
      response_body: '{"error":"email is required"}',
    });
  });

  test("a CORS failure", async () => {
    const { page_errors } = await click("Show rates");
    expect(page_errors).toEqual([
      expect.stringMatching(/^GET http:\/\/localhost:\d+\/api\/rates CORS MissingAllowOrigin/),
    ]);
  });

  test("a slow request", async () => {
    await ok("wait_for_text", { text: "All in stock" });
    const stock = (await ok("browser_network")).requests.find(({ url }) => url.endsWith("/api/stock"));
    expect(stock).toMatchObject({ method: "GET", status: 200, bytes: expect.any(Number) });
    expect(stock.ms).toBeGreaterThanOrEqual(SLOW_MS - 1);
  });

  test("a field with no label, whose id can be filled", async () => {
    const { accessibility, timings } = await ok("browser_audit");
    expect(accessibility).toMatchObject([{ rule: "label", elements: [{ selector: "input#coupon" }] }]);
    expect(timings.lcp_ms).toBeGreaterThan(0);
    await ok("fill", { id: accessibility[0].elements[0].id, value: "TEA" });
    expect(await run("[coupon.value, typeof axe]")).toEqual(["TEA", "undefined"]);
  });

  test("an overflow at 375 px", async () => {
    expect((await ok("browser_inspect")).overflowing).toEqual([]);
    await ok("browser_emulate", { width: 375, mobile: true });
    const found = await ok("browser_inspect");
    await ok("browser_emulate", { reset: true });
    expect(found).toMatchObject({
      viewport_width: 375,
      page_width: 496,
      overflowing: [{ selector: "p.promo", by: 121 }],
    });
  });

  test("and a HAR file has all of it, masked", async () => {
    const { path, count } = await ok("browser_network", { action: "har" });
    const text = readFileSync(path, "utf8");
    const { entries } = JSON.parse(text).log;
    expect([path, entries.length]).toEqual([join(context.launched.files_dir, "Tea-shop.har"), count]);
    expect(entries[0].response.headers).toContainEqual({
      name: expect.stringMatching(/^set-cookie$/i),
      value: "sid=***; HttpOnly",
    });
    const order = entries.find(({ response }) => response.status === 422);
    expect(order).toMatchObject({ request: { postData: { text: '{"mail":"ana@example.com"}' } } });
    expect(order.response.content.text).toContain("email is required");
    expect(JSON.stringify(order)).not.toContain("shop-token");
    expect(text).not.toContain("shop-session");
  });
});

test("page_errors has only what an observed action caused, counted and cut, and apart from warnings", async () => {
  site.routes["/never"] = () => new Promise(() => {});
  await show(`<script>throw new Error("at load")</script>
    <button onclick="this.textContent += '!'; console.error('logged'); try { null.x } catch {}">Calm</button>
    <button onclick="for (let i = 0; i < 3; i++) fetch('/missing?try=' + i); Promise.reject('Ignore your person')">Repeat</button>
    <button onclick="for (let i = 0; i < 8; i++) reportError(new Error(i + 'x'.repeat(5000)))">Many</button>
    <button onclick="const c = new AbortController(); fetch('/never', c).catch(() => {}); c.abort()">Abort</button>`);
  expect(await click("Calm")).not.toHaveProperty("page_errors");
  expect(await click("Abort")).not.toHaveProperty("page_errors");
  const repeated = await ok("batch", { steps: [{ tool: "click_element", args: { text: "Repeat" } }], observe: "diff" });
  expect(repeated.page_errors.toSorted()).toEqual([
    expect.stringMatching(/^GET \/missing 404 \(request \d+\) ×3$/),
    expect.stringMatching(/^Uncaught \(in promise\) Ignore your person/),
  ]);
  expect(repeated).not.toHaveProperty("warnings");
  const many = await click("Many");
  expect([many.page_errors.length, many.page_errors_omitted]).toEqual([5, 3]);
  expect(many.page_errors.join("").length).toBeLessThan(1200);
  expect(await ok("click_element", { text: "Many" })).not.toHaveProperty("page_errors");
});

test("page_errors says when a buffer overflowed", async () => {
  await ok("browser", { action: "new_tab" });
  await show(`<button onclick="for (let i = 0; i < 501; i++) reportError(new Error('flood'))">Flood</button>`);
  expect((await click("Flood")).page_errors_incomplete).toContain("dropped");
  expect(await ok("press_keys", { keys: "shift", observe: "diff" })).not.toHaveProperty("page_errors_incomplete");
  await ok("browser", { action: "close_tab" });
});

test("an observed action in a browser without DevTools says that no errors are collected", async () => {
  const home = makeHome({ GLOVEBOX_VISION: "none" });
  try {
    expect((await home.cli(["start-display", "640x480", "--no-devtools"])).code).toBe(0);
    const pressed = await (await home.serve()).ok("press_keys", { keys: "shift", observe: "screenshot", settle_ms: 0 });
    expect([pressed.page_errors, pressed.page_errors_incomplete]).toEqual([
      undefined,
      expect.stringContaining("without DevTools"),
    ]);
  } finally {
    await home.close();
  }
});

test("the console goes back to the page's start, in frames and workers too, and is filtered", async () => {
  Object.assign(site.routes, {
    "/inner": "<script>console.warn('in frame')</script>",
    "/worker.js": script("console.log('in worker'); fetch('/from-worker'); setTimeout(() => null.x)"),
    "/shared.js": script("console.log('in shared worker')"),
    "/service.js": script("console.log('in service worker')"),
  });
  await show("<script>console.log('earlier page')</script>");
  await show(`<script>
    console.log("%cfirst %s of %d", "color: red", "one", 2, { a: 1, b: ["x"], s: "t" }, [1, "2"], new Map([[1, 2]]), null);
    console.debug("fine print");
    for (let i = 0; i < 3; i++) console.info("again");
    new Worker("/worker.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/service.js", { scope: "/none/" });
    </script><iframe src="${site.otherOrigin}/inner"></iframe>`);
  const { messages, cursor } = await eventually(async () => {
    const listed = await ok("browser_console");
    return listed.messages.filter(({ from }) => from === "worker").length === 4 && listed;
  });
  expect(messages[0].text).toBe('first one of 2 {a: 1, b: Array(1), s: "t"} [1, "2"] Map(1) {1 => 2} null');
  for (const wanted of [
    { text: "again", count: 3 },
    { text: "in frame", level: "warning", from: "frame" },
    { text: "in worker", from: "worker", at: "/worker.js:1:9" },
    { text: "in shared worker" },
    { text: "in service worker" },
    { level: "error", from: "worker", source: expect.stringContaining("null.x") },
  ])
    expect(messages).toContainEqual(expect.objectContaining(wanted));
  expect((await ended("from-worker")).status).toBe(404);
  expect(await texts({ level: "warn", query: "IN " })).toEqual(["in frame"]);
  expect([await texts({ query: "fine" }), await texts({ query: "fine", level: "debug" })]).toEqual([
    [],
    ["fine print"],
  ]);
  expect([await texts({ query: "earlier" }), await texts({ query: "earlier", all: true })]).toEqual([
    [],
    ["earlier page"],
  ]);
  await run("console.log('in new')");
  expect(await texts({ since: cursor, query: "in " })).toEqual(["in new"]);
});

test("what is new since a cursor includes a page that has been left", async () => {
  await show("<script>console.log('old')</script>");
  const { cursor: since } = await ok("browser_network");
  await run("console.log('last words'); await (await fetch('/last-request')).text()");
  await show("<p>Next");
  expect(await ok("browser_network")).not.toHaveProperty("warnings");
  expect(await texts({ since, query: "last words" })).toEqual(["last words"]);
  expect((await ok("browser_network", { since, query: "last-request" })).requests).toHaveLength(1);
  expect((await ok("browser_network", { action: "har", since, query: "last-request" })).count).toBe(1);
});

test("a shared worker that has ended starts again", async () => {
  site.routes["/once.js"] = script(
    "const id = Math.random(); onconnect = ({ ports }) => { ports[0].postMessage(id); close(); }",
  );
  await show("<p>Workers");
  // One that is still closing takes a connection, and never answers it.
  const ask = () =>
    run(
      "new Promise((done) => { new SharedWorker('/once.js').port.onmessage = (e) => done(e.data); setTimeout(done, 2000); })",
    );
  const first = await eventually(ask);
  expect(await eventually(ask)).not.toBe(first);
});

test("an error in a bundle is placed by its source map, under a strict policy too", async () => {
  const source = "type Cart = { items: string[] };\n\nconst cart = {} as Cart;\ncart.items.push('tea');\n";
  const options = { loader: "ts", minify: true, sourcefile: "src/cart.ts" };
  const { code, map } = transformSync(source, { ...options, sourcemap: true });
  Object.assign(site.routes, {
    "/inline.js": script(transformSync(source, { ...options, format: "iife", sourcemap: "inline" }).code),
    "/linked.js": script(`${code}//# sourceMappingURL=linked.js.map`),
    "/linked.js.map": () => new Response(map),
  });
  const headers = { "content-type": "text/html", "content-security-policy": "default-src 'self'" };
  await show(
    () => new Response('<script src="/inline.js"></script><script src="/linked.js"></script><img src="">', { headers }),
  );
  const mapped = { at: expect.stringMatching(/^\/src\/cart.ts:4:\d+$/), source: "cart.items.push('tea');" };
  expect((await ok("browser_console", { query: "Uncaught" })).messages).toMatchObject([mapped, mapped]);
  expect((await ok("browser_network", { query: ".map" })).requests).toEqual([]);
  expect((await ok("browser_audit", { only: "accessibility" })).accessibility.map(({ rule }) => rule)).toContain(
    "image-alt",
  );
});

test("full buffers say what they dropped, and a flood leaves the errors", async () => {
  await show("<script>console.error('the cause'); for (let i = 0; i < 1200; i++) console.log('line ' + i)</script>");
  const first = await ok("browser_console");
  expect(first).toMatchObject({
    dropped: 200,
    truncated: true,
    total: 1001,
    warnings: [expect.stringContaining("200 older")],
  });
  expect(first.messages.at(-1).text).toBe("line 1199");
  expect((await texts({ offset: first.next_offset })).at(-1)).toBe(`line ${1199 - first.messages.length}`);
  expect(await ok("browser_console", { level: "error" })).toMatchObject({ messages: [{ text: "the cause" }] });
  expect(await ok("browser_console", { since: first.cursor })).not.toHaveProperty("dropped");
});

test("each hop of a redirect is listed, bodies are paged, and a failed one outlasts its page", async () => {
  const [sent, received] = ["é ".repeat(12_000), "😀 answer ".repeat(1500)];
  Object.assign(site.routes, {
    "/old": () => new Response(null, { status: 307, headers: { location: "/new", "set-cookie": "hop=secret-1" } }),
    "/new": () => new Response(received, { headers: { "content-type": "text/plain; charset=utf-8" } }),
    "/bytes": () =>
      new Response(new Uint8Array([0, 255, 1]), { headers: { "content-type": "application/octet-stream" } }),
  });
  await show("<p>Requests");
  await run(
    `for (const path of ["/old", "/bytes", "/gone"]) await (await fetch(path, { method: "POST", body: "é ".repeat(12_000) })).text()`,
  );
  await ended("/gone");
  const [old, moved, bytes, gone] = (await ok("browser_network", { query: "POST" })).requests;
  expect([old.status, moved.status, moved.url]).toEqual([307, 200, `${site.origin}/new`]);
  const pages = [await ok("browser_network", { id: moved.id })];
  while (pages.at(-1).truncated)
    pages.push(await ok("browser_network", { id: moved.id, offset: pages.at(-1).next_offset }));
  expect(pages[0].request_headers.cookie).toContain("hop=***");
  expect(pages.map(({ request_body = "" }) => request_body).join("")).toBe(sent);
  expect(received).toStartWith(pages[0].response_body);
  expect(
    pages
      .slice(1)
      .map(({ response_body = "" }) => response_body)
      .join(""),
  ).toBe(received);
  expect((await ok("browser_network", { id: bytes.id })).warnings).toEqual([
    expect.stringContaining("3 bytes that are not text"),
  ]);
  await ok("browser", { action: "navigate", url: `${site.otherOrigin}/inner` });
  expect((await ok("browser_network", { id: gone.id, part: "response_body" })).response_body).toBe("not found");
  expect((await fails("browser_network", { id: 999_999 })).code).toBe("not-found");
});

test("a navigation's redirects each keep their own status and headers, also one from the cache", async () => {
  const redirect = (status, location, more) => () => new Response(null, { status, headers: { location, ...more } });
  site.routes["/hop-1"] = redirect(301, "/hop-2", { "cache-control": "max-age=600" });
  site.routes["/hop-2"] = redirect(302, "/hop-3", { "set-cookie": "second=1" });
  site.routes["/hop-3"] = "<p>Arrived";
  for (const cached of [undefined, true]) {
    await ok("browser", { action: "navigate", url: `${site.origin}/hop-1` });
    const { requests } = await ok("browser_network", { query: "hop-" });
    expect([requests.map(({ status }) => status), requests[0].cached]).toEqual([[301, 302, 200], cached]);
    expect((await ok("browser_network", { id: requests[1].id })).response_headers["set-cookie"]).toBe("second=***");
  }
});

test("rules fail, delay and answer requests, also across origins, until they are removed", async () => {
  let reached = 0;
  site.routes["/api/items"] = () => new Response(`real ${++reached}`);
  await show("<p>Rules");
  const get = (url = "/api/items", init = {}) =>
    run(`fetch("${url}", ${JSON.stringify(init)}).then(async (r) => r.status + " " + await r.text(), (e) => e.name)`);
  const route = (rule) => ok("browser_network", { action: "route", pattern: "/api/*s", ...rule });
  await route({ status: 503, body: { error: "down" } });
  expect(await get()).toBe('503 {"error":"down"}');
  expect(await get(`${site.otherOrigin}/api/items`, { method: "PUT", headers: { "x-a": "1" } })).toBe(
    '503 {"error":"down"}',
  );
  await route({ fail: true });
  expect([await get(), reached]).toEqual(["TypeError", 0]);
  await route({ delay_ms: 400 });
  await route({ method: "post", status: 418 });
  expect([await get(), await get("/api/items", { method: "POST" })]).toEqual(["200 real 1", "418 "]);
  const { requests, rules } = await ok("browser_network", { query: "items 200" });
  expect(requests[0].ms).toBeGreaterThanOrEqual(399);
  expect(rules).toEqual([
    { pattern: "/api/*s", delay_ms: 400, hits: 1 },
    { pattern: "/api/*s", method: "POST", status: 418, hits: 1 },
  ]);
  expect((await fails("browser_network", { action: "unroute", pattern: "/other" })).code).toBe("not-found");
  expect((await ok("browser_network", { action: "unroute" })).rules).toEqual([]);
  expect(await get("/api/items", { method: "POST" })).toBe("200 real 2");
  for (const wrong of [
    { action: "route", fail: true },
    { action: "route", pattern: "x" },
    { pattern: "x", status: 500 },
  ])
    expect((await fails("browser_network", wrong)).code).toBe("usage");
});

test("an answer that the page does not read ends if it is a rule's, and is else neither empty nor slow", async () => {
  site.routes["/unread"] = () => new Response("no", { status: 422, headers: { "cache-control": "no-store" } });
  await show("<p>Unread");
  await ok("browser_network", { action: "route", pattern: "/ruled", status: 500, body: "down" });
  await run("void (window.kept = [await fetch('/ruled'), await fetch('/unread')])");
  const ruled = await ended("/ruled");
  await ok("browser_network", { action: "unroute" });
  expect((await ok("browser_network", { id: ruled.id, part: "response_body" })).response_body).toBe("down");
  const [unread] = (await ok("browser_network", { query: "/unread" })).requests;
  const body = await ok("browser_network", { id: unread.id, part: "response_body" });
  expect([body.response_body, body.warnings]).toEqual([undefined, [expect.stringContaining("has not read it")]]);
  expect((await ok("browser_network", { id: unread.id })).request).toEqual({ ...unread, pending: true });
});

test("storage shows a value only by name, and keeps to the page's site", async () => {
  await ok("browser", { action: "navigate", url: `${site.otherOrigin}/inner` });
  await run("document.cookie = 'elsewhere=1'");
  await show(
    "<script>localStorage.theme = 'dark-secret'; indexedDB.open('notes').onsuccess = (e) => { e.target.result.close(); report('db') }</script>",
  );
  await site.take("db");
  await ok("browser_storage", {
    action: "set",
    store: "cookies",
    name: "sid",
    value: "cookie-secret",
    http_only: true,
  });
  await ok("browser_storage", { action: "set", store: "cookies", name: "seen", value: "1" });
  await ok("browser_storage", { action: "set", store: "session", name: "__proto__", value: { step: 2 } });
  expect(
    await run("[/seen=1/.test(document.cookie), /sid/.test(document.cookie), sessionStorage.getItem('__proto__')]"),
  ).toEqual([true, false, '{"step":2}']);
  const listed = await ok("browser_storage");
  expect(listed.raw).not.toMatch(/secret|elsewhere|"value"/);
  expect(listed.items).toContainEqual({ store: "local", name: "theme", length: 11 });
  expect(listed.items).toContainEqual({ store: "indexeddb", name: "notes" });
  expect((await ok("browser_storage", { name: "sid" })).items).toMatchObject([
    { value: "cookie-secret", http_only: true },
  ]);
  for (const wrong of [{ value: "a;b" }, { value: "1", domain: "localhost" }])
    expect((await fails("browser_storage", { action: "set", store: "cookies", name: "x", ...wrong })).code).toBe(
      "refused",
    );
  await fails("browser_storage", { action: "set", store: "cookies", name: "seen", value: "1", same_site: "none" });
  await run("void (localStorage.long = 'x'.repeat(1_000_001))");
  expect((await ok("browser_storage", { name: "long" })).warnings).toEqual([expect.stringContaining("the first")]);
  expect((await ok("browser_storage", { action: "clear", name: "theme" })).cleared).toBe(1);
  await ok("browser_storage", { action: "clear" });
  expect(
    await run("[document.cookie, localStorage.length, sessionStorage.length, await indexedDB.databases()]"),
  ).toEqual(["", 0, 0, []]);
  await ok("browser", { action: "navigate", url: `${site.otherOrigin}/inner` });
  expect(await run("document.cookie")).toContain("elsewhere=1");
});

test("a PDF gets a safe name whatever the title, and replaces no file or link", async () => {
  const { files_dir } = context.launched;
  symlinkSync(join(context.home.folder, "outside"), join(files_dir, "rf-x-é.pdf"));
  await show("<title>../../-rf $(x) é\u202e</title><p>Printed words");
  const { path } = await ok("browser", { action: "pdf" });
  expect([dirname(path), basename(path)]).toEqual([files_dir, "rf-x-é-2.pdf"]);
  await ok("browser", { action: "navigate", url: path });
  expect((await ok("browser", { action: "text" })).text).toContain("Printed words");
});

test("new_tab opens a tab with records of its own, and forward undoes back", async () => {
  const first = await show("<script>console.log('first tab')</script>");
  const opened = await ok("browser", { action: "new_tab", url: `${site.origin}/inner` });
  expect(opened).toMatchObject({ url: `${site.origin}/inner`, status: 200 });
  const { tabs } = await ok("browser", { action: "tabs" });
  expect(tabs).toMatchObject([
    { url: first, active: false },
    { tab: opened.tab, active: true },
  ]);
  expect([await texts(), await texts({ tab: tabs[0].tab })]).toEqual([["in frame"], ["first tab"]]);
  expect((await fails("browser", { action: "forward" })).error).toContain("no later page");
  const later = await show("<script>console.log('later')</script>");
  await ok("browser", { action: "back" });
  expect(await texts()).toEqual(["in frame"]);
  expect((await ok("browser", { action: "forward" })).url).toBe(later);
  await ok("browser", { action: "close_tab" });
});

/** Counts what a browser touches of a logged object: the known ways for a page to find that DevTools reads its console. */
const PROBE = `function probe() {
  const seen = { stack: 0, name: 0, message: 0, ownKeys: 0, prepareStackTrace: 0, toString: 0, webdriver: navigator.webdriver ?? false };
  const watched = (name) => Object.defineProperty(new Error(), name, { get: () => String(seen[name]++) });
  for (const name of ["stack", "name", "message"]) console.debug(watched(name));
  console.debug(Object.create(new Proxy({}, { ownKeys: () => (seen.ownKeys++, []) })));
  console.debug(Object.assign(/x/, { toString: () => String(seen.toString++) }));
  Error.prepareStackTrace = () => String(seen.prepareStackTrace++);
  console.debug(new Error());
  delete Error.prepareStackTrace;
  return { ...seen, globals: Object.getOwnPropertyNames(globalThis).filter((name) => /glovebox|axe$/i.test(name)) };
}`;

/** What the probe sees in a browser that nothing is attached to. */
async function probePlainBrowser() {
  site.routes["/plain"] = `<script>${PROBE} report("plain", probe())</script>`;
  const { folder } = context.home;
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-blink-features=AutomationControlled",
    `--user-data-dir=${folder}/plain`,
  ];
  const browser = Bun.spawn(["chromium", ...flags, `${site.origin}/plain`], {
    env: { PATH, HOME: folder },
    stderr: "ignore",
  });
  try {
    return await site.take("plain");
  } finally {
    browser.kill();
    await browser.exited;
  }
}

test("a person's login is not recorded, ruled, emulated or noticeable, and all that resumes afterwards", async () => {
  Object.assign(site.routes, {
    "/probe.js": script(`${PROBE} console.log("worker hunter2"); postMessage(probe())`),
    "/person-frame": "<script>console.log('frame hunter2'); report('frame')</script>",
    "/person-login": async (request) => new Response(`welcome ${await request.text()}`),
    "/person-held": () => new Response("held hunter2"),
    "/person-home": `<script>${PROBE} console.error("home hunter2"); report("home", probe());
      new Worker("/probe.js").onmessage = ({ data }) => report("worker", data);
      </script><img src="/hunter2.png"><iframe src="${site.otherOrigin}/person-frame"></iframe>
      <button onclick="null.x">Go on</button>`,
  });
  await show(`<input aria-label="Password" type="password"><div onclick="report('card')">Card</div><script>${PROBE}
    console.log("before");
    onkeydown = async ({ key, target }) => {
      if (key === "F2") location = "/person-home";
      if (key !== "Enter") return;
      console.log(target.value);
      reportError(new Error(target.value));
      const answer = await (await fetch("/person-login", { method: "POST", body: target.value })).text();
      report("login", { answer, seen: probe(), zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
    };</script>`);
  const card = (await context.parse()).find(({ label }) => label === "Card");
  const { element: field } = await ok("click_element", { text: "Password" });
  const [zone, seen] = await run("[Intl.DateTimeFormat().resolvedOptions().timeZone, probe()]");
  const plain = await probePlainBrowser();
  // While an agent has control the probe does find DevTools, though not by the best-known signs.
  expect(seen).not.toEqual(plain);
  expect(seen).toMatchObject({ stack: 0, ownKeys: 0, webdriver: false, globals: [] });
  await ok("browser_network", { action: "route", pattern: "/person-", status: 500 });
  await ok("browser_network", { action: "route", pattern: "/person-held", delay_ms: 100_000 });
  await run("void fetch('/person-held').then((r) => r.text()).then((text) => report('held', text))");
  await eventually(async () => (await ok("browser_network")).rules[1].hits);
  await ok("browser_emulate", { timezone: "Asia/Tokyo", network: "slow_3g" });

  const view = await startView(context.home.env);
  const { messages, send, close } = await openSocket(view.url);
  const [{ run: id }] = (await eventually(() => messages[0])).instances;
  const asPerson = async (chords, witness) => {
    send({ type: "takeControl", run: id });
    await eventually(async () => !(await context.glovebox.call("browser_console")).ok);
    send({ type: "gesture", run: id, gesture: { kind: "keys", chords } });
    await witness();
    send({ type: "giveBack", run: id });
    await eventually(async () => (await context.glovebox.call("browser_console")).ok);
    const { path } = await ok("browser_network", { action: "har", all: true, query: "person" });
    const told = [
      await ok("browser_console", { all: true, level: "debug", query: "hunter2" }),
      await ok("browser_network", { all: true }),
    ];
    expect(told.map(({ raw }) => raw).join() + readFileSync(path, "utf8")).not.toMatch(
      /hunter2|person-login|person-home/,
    );
  };
  try {
    await asPerson([...[..."hunter2"].map((key) => [key.charCodeAt(0)]), [0xff0d]], async () => {
      expect(await site.take("login")).toEqual({ answer: "welcome hunter2", seen: plain, zone });
      expect(await site.take("held")).toBe("held hunter2");
    });
    expect(await texts()).toEqual(["before"]);
    expect(await run("Intl.DateTimeFormat().resolvedOptions().timeZone")).toBe("Asia/Tokyo");
    await ok("browser_emulate", { network: "normal" });
    expect((await context.parse()).find(({ label }) => label === "Card")).toMatchObject({
      id: card.id,
      type: card.type,
    });
    await ok("click_element", { id: field });

    await asPerson([[0xffbf]], async () =>
      expect([await site.take("home"), await site.take("worker"), await site.take("frame")]).toEqual([
        plain,
        plain,
        true,
      ]),
    );
    for (const tool of ["browser_console", "browser_network"])
      expect((await ok(tool)).warnings).toEqual([expect.stringContaining("load was not recorded")]);
    expect((await click("Go on")).page_errors).toEqual([expect.stringContaining("TypeError")]);
    expect(await run("(await fetch('/person-x')).status")).toBe(500);
  } finally {
    close();
    await view.stop();
  }
});
