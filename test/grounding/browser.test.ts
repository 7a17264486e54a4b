import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/glovebox.ts";
import { named, useBrowser } from "./setup.ts";

// A proxy that is not there: nothing of glovebox's own may go through it.
const context = useBrowser({ http_proxy: "http://127.0.0.1:9", HTTP_PROXY: "http://127.0.0.1:9" });
const { ok, fails, show, parse, site, home } = context;
const evaluate = async (js) => (await ok("browser", { action: "eval", js })).result;

test("navigate, back and reload wait for the load", async () => {
  site.routes["/image"] = () => Bun.sleep(400).then(() => new Response("", { status: 404 }));
  site.routes["/second"] =
    `<title>Early</title><img src="/image"><script>onload = () => { document.title = "Loaded"; report("load") }</script>`;
  const first = await show("<title>First</title>");
  const url = `${site.origin}/second`;
  expect(await ok("browser", { action: "navigate", url: url.replace("http://", "") })).toMatchObject({
    url,
    title: "Loaded",
    status: 200,
  });
  expect(await ok("browser", { action: "reload" })).toMatchObject({ url, title: "Loaded" });
  expect(await ok("browser", { action: "navigate", url: `${url}#part` })).toMatchObject({ url: `${url}#part` });
  await ok("browser", { action: "back" });
  expect(await ok("browser", { action: "back" })).toMatchObject({ url: first, title: "First" });
  expect([await site.take("load"), await site.take("load")]).toEqual([true, true]);
  expect((await ok("browser", { action: "navigate", url: `${site.origin}/missing` })).status).toBe(404);
  expect((await fails("browser", { action: "navigate", url: "http://nowhere.invalid/" })).error).toContain(
    "did not load",
  );
  expect((await fails("browser", { action: "navigate", url: "javascript:1" })).code).toBe("usage");
});

test("navigate starts an instance where there is none", async () => {
  const fresh = await home.serve();
  site.routes["/hello"] = `<input autofocus oninput="report('typed', this.value)">`;
  const { instance } = await fresh.ok("browser", { action: "navigate", url: `${site.origin}/hello` });
  expect(instance).not.toBe(context.launched.instance);
  await fresh.ok("type_text", { text: "k" });
  expect(await site.take("typed")).toBe("k");
  await fresh.ok("close_instance", { instance });
});

test("text gives the whole page in pages, with its frames and shadow roots", async () => {
  site.routes["/part"] = "In a frame";
  const lines = Array.from({ length: 6000 }, (_, n) => `Line ${n} 😀`);
  await show(
    `<div id=h></div><pre>${lines.join("\n")}</pre><iframe src="${site.otherOrigin}/part"></iframe><script>h.attachShadow({ mode: "open" }).innerHTML = "<p>In a root</p>"</script>`,
  );
  let [text, page, pages] = ["", { next_offset: 0, truncated: true }, 0];
  for (; page.truncated; pages++) {
    page = await ok("browser", { action: "text", offset: page.next_offset });
    text += page.text;
  }
  expect(pages).toBeGreaterThan(1);
  expect([...text].length).toBe(page.length);
  expect(text.split(/\n+/)).toEqual(["In a root", ...lines, "In a frame"]);
});

test("eval returns values, awaits promises and reports errors", async () => {
  await show("<p id=p>Hi</p>");
  expect(await evaluate("({ a: [1, null], p })")).toEqual({ a: [1, null], p: '<p id="p">Hi</p>' });
  expect(await evaluate("const n = await Promise.resolve(4); n * 2")).toBe(8);
  expect(await evaluate("const n = 1; return n + 1")).toBe(2);
  expect(await evaluate("() => new Promise((done) => done(navigator.webdriver))")).toBe(false);
  expect(await evaluate("undefined")).toBeNull();
  expect((await fails("browser", { action: "eval", js: "missing()" })).error).toContain("ReferenceError");
  expect(await ok("browser", { action: "eval", js: `"word ".repeat(100000)` })).toMatchObject({ truncated: true });
});

test("tabs are listed, switched and closed", async () => {
  site.routes["/other"] = "<title>Other</title>Other text";
  await show("<title>Main</title>Main text");
  await evaluate(`void open("/other")`);
  await ok("wait_for_text", { text: "Other text" });
  const { tabs } = await ok("browser", { action: "tabs" });
  expect(tabs.map(({ title, active }) => [title, active])).toEqual([
    ["Main", false],
    ["Other", true],
  ]);
  expect((await ok("browser", { action: "switch_tab", tab: tabs[0].tab })).title).toBe("Main");
  expect(named(await parse(), "Main text").source).toBe("dom");
  await ok("browser", { action: "close_tab", tab: tabs[1].tab });
  expect((await fails("browser", { action: "switch_tab", tab: tabs[1].tab })).code).toBe("not-found");
});

test("a click that opens a dialog returns and names it, and the dialog can be answered", async () => {
  await show(
    `<button onclick="report('sure', confirm('Delete it?'))">Delete</button><button onclick="report('name', prompt('Name?', 'x'))">Rename</button>`,
  );
  const { id, center } = named(await parse(), "Delete");
  const dialog = { type: "confirm", message: "Delete it?" };
  expect((await ok("click", { x: center[0], y: center[1] })).dialog).toEqual(dialog);
  expect((await ok("screenshot")).image.length).toBeGreaterThan(0);
  expect(await fails("click_element", { id })).toMatchObject({ code: "refused", dialog });
  await ok("browser", { action: "dialog", accept: false });
  expect(await site.take("sure")).toBe(false);
  expect((await ok("click_element", { text: "Rename", observe: "changes" })).dialog.type).toBe("prompt");
  await ok("browser", { action: "dialog", text: "Žiga" });
  expect(await site.take("name")).toBe("Žiga");
  expect((await fails("browser", { action: "dialog" })).code).toBe("not-found");
  site.routes["/greets"] = "<script>alert('Hello')</script>";
  expect((await ok("browser", { action: "navigate", url: `${site.origin}/greets` })).dialog.message).toBe("Hello");
  await ok("browser", { action: "dialog" });
});

test("uploads reach hidden inputs, inputs in frames, and buttons that open the chooser", async () => {
  const input = (name, more) =>
    `<input type=file ${more} onchange="this.files[0].text().then((text) => report('${name}', [this.files[0].name, text]))">`;
  site.routes["/framed"] = input("framed", "class=inner");
  const url =
    await show(`${input("hidden", "id=file hidden")}<button id=pick onclick="file.click()">Attach</button><button id=idle>Idle</button>
    <iframe src="${site.otherOrigin}/framed"></iframe>`);
  const upload = async (report, name, args) => {
    writeFileSync(join(context.launched.files_dir, name), `text of ${name}`);
    expect((await ok("upload_file", { filepath: name, ...args })).page).toBe(url);
    expect(await site.take(report)).toEqual([name, `text of ${name}`]);
  };
  await upload("hidden", "račun 1.txt", {});
  await upload("framed", "b.txt", { selector: ".inner", page_url_contains: "page-" });
  await upload("hidden", "c.txt", { selector: "#pick" });
  await upload("hidden", "d.txt", { id: named(await parse(), "Attach").id });
  expect((await ok("window_info")).count).toBe(1);
  const codeOf = async (args) => (await fails("upload_file", { filepath: "b.txt", ...args })).code;
  expect(await codeOf({ filepath: "absent.txt" })).toBe("not-found");
  expect(await codeOf({ filepath: "." })).toBe("usage");
  expect(await codeOf({ selector: "#none" })).toBe("not-found");
  expect(await codeOf({ selector: "');alert(1)//" })).toBe("usage");
  expect(await codeOf({ page_url_contains: "elsewhere" })).toBe("not-found");
  expect(await codeOf({ selector: "#idle" })).toBe("not-found");
});

test("a download lands in the staging folder under its own name, and the result says so", async () => {
  site.routes["/sales.csv"] = () => new Response("a,b\n1,2\n", { headers: { "content-type": "text/csv" } });
  await show(`<a href="/sales.csv">Sales</a>`);
  const { downloads = [] } = await ok("click_element", { text: "Sales", observe: "changes" });
  await eventually(async () => {
    downloads.push(...((await ok("wait_for_stable", { interval_ms: 50 })).downloads ?? []));
    return downloads.some(({ name, state }) => name === "sales.csv" && state === "completed");
  });
  expect((await ok("list_files")).files[0]).toMatchObject({ name: "sales.csv", bytes: 8, partial: false });
});

test("a lone surrogate in a title or label gives a valid reply", async () => {
  await show(`<button id=b></button><script>document.title = b.textContent = "odd \\ud83d one"</script>`);
  const replies = [
    await ok("browser", { action: "tabs" }),
    await ok("parse_screen"),
    await ok("window_info"),
    await ok("browser", { action: "text" }),
  ];
  for (const { raw } of replies) expect(raw).toMatch(/odd \ufffd+ one/);
  for (const { raw } of replies) expect(raw).not.toMatch(/\\ud8/i);
});
