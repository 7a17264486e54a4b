// What is particular to Firefox: how it is reached, what a site and its profile see of that, and its own pages.
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { prepareMozillaProfile } from "../../src/guest/apps/mozilla.ts";
import { labels, useBrowser } from "../grounding/setup.ts";
import { SLOW_MS, serveBuggyShop } from "../support/buggy-shop.ts";
import { FIREFOX, firefox } from "../support/firefox.ts";
import { BINARY, eventually, makeHome, PATH, run } from "../support/glovebox.ts";
import { inspect, proc } from "../support/processes.ts";
import { serveSite } from "../support/site.ts";
import { IS_ROOT } from "../support/users.ts";

/** The TCP ports that listen in a process's network. */
const listeningPorts = (pid) =>
  [...`${proc(pid, "net/tcp")}${proc(pid, "net/tcp6")}`.matchAll(/:(\w{4}) \w+:0000 0A /g)].map(([, port]) =>
    Number.parseInt(port, 16),
  );

const CONNECT = `import socket, sys
try: socket.socket(socket.AF_UNIX).connect(sys.argv[1]); print("connected")
except OSError as error: print(type(error).__name__)`;

test("no port opens at any time, and another user cannot reach the sockets", async () => {
  const [home, site] = [makeHome(), serveSite()];
  try {
    expect(listeningPorts("self")).toContain(Number(new URL(site.origin).port));
    // In a network of its own, every port is the instance's.
    const server = await home.serve({}, ["bwrap", "--dev-bind", "/", "/", "--unshare-net", BINARY]);
    await server.ok("launch_app", { command: "xterm", size: "800x600" });
    const { folder, pid } = inspect(home, 2);
    const guest = pid(/__guest/);
    const ports = new Set();
    const watch = setInterval(() => listeningPorts(guest).map((port) => ports.add(port)), 20);
    using _ = { [Symbol.dispose]: () => clearInterval(watch) };
    const page = join(home.folder, "page.html");
    writeFileSync(page, "<title>Here</title><script>alert(1)</script>");
    const launched = server.ok("launch_app", {
      command: `${firefox()} ${page}`,
      instance: 2,
    });
    const sockets = () => [...proc(guest, "net/unix").matchAll(new RegExp(`${folder}/ff\\w+/\\w+`, "g"))].map(String);
    const [socket] = await eventually(() => sockets().length && sockets(), "a socket opens");
    expect(statSync(dirname(socket)).mode & 0o777).toBe(0o700);
    // Only root can be another user too. For anybody else, that mode is the proof.
    for (const name of IS_ROOT ? ["rdp", "bidi"] : []) {
      const stranger = [
        "setpriv",
        "--reuid=65533",
        "--regid=65533",
        "--clear-groups",
        "/usr/bin/python3",
        "-c",
        CONNECT,
      ];
      expect((await run([...stranger, join(dirname(socket), name)], { PATH }, { cwd: "/" })).stdout).toBe(
        "PermissionError\n",
      );
    }
    expect((await launched).warnings ?? []).toEqual([]);
    // A dialog that opened before the driver had connected is known too.
    await eventually(async () => (await server.call("browser", { action: "tabs" })).dialog?.message === "1");
    await server.ok("browser", { action: "dialog" });
    expect((await server.ok("browser", { action: "eval", js: "document.title" })).result).toBe("Here");
    expect([...ports]).toEqual([]);
    // Once connected, not even the instance's own apps find anything to connect to.
    expect(existsSync(dirname(socket))).toBe(false);
    expect(proc(guest, "net/unix")).not.toMatch(new RegExp(` 00010000 .*${dirname(socket)}`));
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
});

test("a name keeps its login, and its profile keeps nothing of having been driven", async () => {
  const page = `<script>report("cookie", document.cookie); document.cookie = "seen=1; max-age=9999"</script>`;
  const [home, site] = [makeHome(), serveSite({ "/": page })];
  try {
    const server = await home.serve();
    for (const cookie of ["", "seen=1"]) {
      await server.ok("launch_app", { command: `${FIREFOX} ${site.origin}`, name: "work", size: "800x600" });
      expect(await site.take("cookie")).toBe(cookie);
      await server.ok("close_instance", { instance: 2 });
    }
    // Where every release has kept it.
    const profiles = join(home.env.GLOVEBOX_HOME, "profiles");
    const saved = readdirSync(profiles, { recursive: true }).filter((path) => /\/(prefs|user)\.js$/.test(path));
    expect(saved.map(dirname)).toEqual(
      Array(2).fill(expect.stringMatching(/^v1\/display\/named\/work-\w+\/firefox-esr$/)),
    );
    for (const path of saved) {
      const traces =
        /"(devtools\.(chrome|debugger)|remote\.|browser\.safebrowsing\.\w+\.enabled|security\.fileuri|signon\.remember)/;
      expect(readFileSync(join(profiles, path), "utf8")).not.toMatch(traces);
    }
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
});

describe("a driven Firefox", () => {
  const context = useBrowser({ GLOVEBOX_TOOLS: "desktop,devtools" }, FIREFOX);
  const { ok, fails, show, parse, site, home } = context;
  const evaluate = async (js) => (await ok("browser", { action: "eval", js })).result;

  test("a page sees no sign of it, and Firefox's protections are on", async () => {
    await show(`<script>report("seen", [navigator.webdriver, "glovebox" in window, open("/popup") !== null])</script>`);
    expect(await site.take("seen")).toEqual([false, false, false]);
    await ok("browser", { action: "navigate", url: "about:preferences#privacy" });
    const names = [
      "browser.safebrowsing.malware.enabled",
      "security.fileuri.strict_origin_policy",
      "dom.file.createInChild",
    ];
    const values = await evaluate(`${JSON.stringify(names)}.map((name) => Services.prefs.getBoolPref(name, false))`);
    expect(values).toEqual([true, true, false]);
    await eventually(async () => labels(await parse()).length > 5, "its settings are listed");
  });

  test("a name that a script has declared lasts, and may be declared again", async () => {
    await show("<p>Page</p>");
    await evaluate("const kept = 1");
    expect(await evaluate("kept + 1")).toBe(2);
    expect(await evaluate("const kept = 5; kept")).toBe(5);
  });

  test("a second launch opens a tab in the first", async () => {
    site.routes["/second"] = "<title>Second</title>";
    await ok("launch_app", { command: `${FIREFOX} ${site.origin}/second`, instance: context.launched.instance });
    const titles = async () => (await ok("browser", { action: "tabs" })).tabs.map(({ title }) => title);
    await eventually(async () => (await titles()).includes("Second"));
    await ok("browser", { action: "close_tab" });
    expect(await titles()).toHaveLength(1);
  });

  test("an action's errors, the console and the requests are reported", async () => {
    const shop = serveBuggyShop();
    using _ = { [Symbol.dispose]: shop.close };
    await ok("browser", { action: "navigate", url: shop.origin });
    const errorsOf = async (text) => (await ok("click_element", { text, observe: "diff" })).page_errors;
    expect(await errorsOf("Add to cart")).toEqual([expect.stringMatching(/^TypeError: .*items.* at \/shop.js:3:/)]);
    const [refused] = await errorsOf("Place order");
    expect(refused).toStartWith("POST /api/orders 422");
    expect(await ok("browser_network", { id: /request (\d+)/.exec(refused)[1] })).toMatchObject({
      request_headers: { authorization: "Bearer ***", cookie: "sid=***" },
      request_body: '{"mail":"ana@example.com"}',
      response_body: '{"error":"email is required"}',
    });
    await ok("wait_for_text", { text: "All in stock" });
    const { requests } = await ok("browser_network");
    expect(requests[0]).toMatchObject({ url: `${shop.origin}/`, status: 200 });
    expect(requests.find(({ url }) => url.endsWith("/api/stock")).ms).toBeWithin(SLOW_MS - 1, 60_000);
    await evaluate("console.warn('cart', { items: 2 }, ['a'])");
    const logged = async () => (await ok("browser_console", { query: "items: 2" })).messages[0];
    expect(await eventually(logged)).toMatchObject({ level: "warning", text: 'cart {items: 2} ["a"]' });
    expect((await ok("browser_audit")).accessibility).toMatchObject([{ rule: "label" }]);
  });

  test("cookies are listed, set and cleared", async () => {
    await show("<script>document.cookie = 'own=1'</script>");
    await ok("browser_storage", { action: "set", store: "cookies", name: "given", value: "2" });
    expect((await ok("browser_storage", { name: "own" })).items).toMatchObject([{ value: "1" }]);
    await ok("browser_storage", { action: "clear", name: "own" });
    expect(await evaluate("document.cookie")).toBe("given=2");
  });

  test("forward, new_tab, a PDF and a picture of the whole page", async () => {
    const first = await show("<title>First</title>");
    const url = await show(`<title>Long</title><body style="margin:0;height:1500px" onclick="report('hit')">End`);
    expect((await ok("browser", { action: "back" })).url).toBe(first);
    expect((await ok("browser", { action: "forward" })).url).toBe(url);
    expect((await fails("browser", { action: "forward" })).code).toBe("refused");
    await ok("click_element", { text: "End" });
    await site.take("hit");
    expect((await ok("screenshot", { full_page: true })).image_size[1]).toBe(1500);
    expect(readFileSync((await ok("browser", { action: "pdf" })).path, "latin1")).toStartWith("%PDF");
    expect((await ok("browser", { action: "new_tab", url: first })).title).toBe("First");
    expect((await ok("browser", { action: "tabs" })).tabs.map(({ active }) => active)).toEqual([false, true]);
    await ok("browser", { action: "close_tab" });
  });

  test("rules and emulation say that Firefox cannot", async () => {
    const rule = await fails("browser_network", { action: "route", pattern: "/api", fail: true });
    for (const { code, error } of [rule, await fails("browser_emulate", { width: 375 })])
      expect([code, error]).toEqual(["refused", expect.stringMatching(/^glovebox cannot .* in Firefox$/)]);
  });

  test("a page that has crashed says so, and loads again", async () => {
    await show(`<button onclick="report('hit')">Hit</button>`);
    const { processes } = inspect(home, context.launched.instance);
    for (const { pid, command } of processes) if (/-contentproc .* tab$/.test(command)) process.kill(pid, "SIGKILL");
    await eventually(async () =>
      /has crashed/.test((await context.glovebox.call("browser", { action: "text" })).error),
    );
    await ok("browser", { action: "reload" });
    await ok("click_element", { text: "Hit" });
    await site.take("hit");
  });

  test("an address that is a download says so, and one with no server names the cause", async () => {
    site.routes["/sales.csv"] = () => new Response("a,b\n", { headers: { "content-type": "text/csv" } });
    await show("<p>Page</p>");
    expect((await ok("browser", { action: "navigate", url: `${site.origin}/sales.csv` })).detail).toContain("download");
    expect((await fails("browser", { action: "navigate", url: "http://nowhere.invalid/" })).error).toContain(
      "UNKNOWN_HOST",
    );
  });
});

test("with a profile of its command's, Firefox is read from its tree: all text, selects and dates", async () => {
  const page = `Bare text<div>Order <b>failed</b> today</div><span onclick="report('span')">Span text</span>
    <form oninput="report('form', [...new FormData(this).values()])"><label>Fruit <select name=a><option>Apple<option>Fig</select></label>
    <label>Born <input name=b type=date></label> <label>Wake <input name=c type=time></label></form>`;
  const [home, site] = [makeHome({ GLOVEBOX_VISION: "none" }), serveSite({ "/": page })];
  try {
    const { ok, fails } = await home.serve();
    const profile = join(home.folder, "own");
    prepareMozillaProfile(profile, { folders: { files: home.folder }, limitsNetwork: false });
    const { warnings } = await ok("launch_app", { command: `${FIREFOX} --profile ${profile} ${site.origin}` });
    expect(warnings.join()).toContain("not driven");
    // Without a driver, the launch returns long before the page has loaded.
    await eventually(async () => (await ok("wait_for_text", { text: "Bare text" })).found, "its text is read", 90_000);
    expect((await ok("wait_for_text", { text: "Order failed", appear: false, timeout_ms: 300 })).timed_out).toBe(true);
    await ok("click_element", { text: "Span text" });
    await site.take("span");
    for (const [label, value] of Object.entries({ Fruit: "Fig", Born: "1990-03-14", Wake: "14:05" }))
      expect(await ok("fill", { label, value })).toMatchObject({ verified: true, value });
    await eventually(() => String(site.all("form").at(-1)) === "Fig,1990-03-14,14:05");
    expect((await fails("fill", { label: "Born", value: "March" })).fix).toContain("2026-03-31");
  } finally {
    await Promise.all([home.close(), site.close()]);
  }
});
