import { afterAll, beforeAll, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { eventually, makeHome, PATH, ROOT, UNDER_DENO } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { serveSite } from "../support/site.ts";
import { colourAt, openSocket, startBrowser, startView } from "../support/viewer.ts";

const home = makeHome({ GLOVEBOX_TOOLS: "desktop,workspace,view", GLOVEBOX_ISOLATION: "sandbox" });
const site = serveSite({ "/": () => new Response("reached") });
const host = new URL(site.otherOrigin).host;
const visit = async () =>
  (await agent.ok("terminal_execute", { instance: 2, args: ["curl", "-s", site.otherOrigin] })).stdout;
const isBlue = (page) => eventually(async () => (await colourAt(page, [200, 200])) === "0,0,255");
let agent, view, browser;

beforeAll(async () => {
  agent = await home.serve();
  for (const colour of ["#0000ff", "#ff0000"])
    await agent.ok("launch_app", { command: `xterm -bg ${colour}`, size: "400x300" });
  [view, browser] = await Promise.all([startView(home.env, ["2"]), startBrowser(home.folder)]);
}, 60_000);

afterAll(async () => {
  await Promise.all([browser?.close(), view?.stop(), home.close()]);
  site.close();
}, 30_000);

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

const statusOf = (path, headers = {}, method = "GET") =>
  new Promise((resolve, reject) => {
    const answer = (response, socket = response.socket) => {
      resolve(response.statusCode);
      socket.destroy();
    };
    request({ host: "127.0.0.1", port: new URL(view.url).port, path, headers, method, agent: false })
      .on("response", answer)
      .on("upgrade", answer)
      .on("error", reject)
      .end();
  });

test("the page and its socket need the token, a loopback Host and their own Origin", async () => {
  const { origin, pathname, hostname, port } = new URL(view.url);
  expect([hostname, pathname.length]).toEqual(["127.0.0.1", 50]);
  const wrong = `/${"0".repeat(48)}/`;
  const rebound = { host: `other.test:${port}`, origin: `http://other.test:${port}` };
  for (const [route, own, accepted] of [
    ["", {}, 200],
    ["socket", { ...UPGRADE, origin }, 101],
  ]) {
    expect(await statusOf(pathname + route, own)).toBe(accepted);
    for (const path of [wrong, "/"]) expect(await statusOf(path + route, own)).toBe(403);
    for (const bad of [rebound, { origin: site.origin }, { origin: "null" }])
      expect(await statusOf(pathname + route, { ...own, ...bad })).toBe(403);
  }
  expect(await statusOf(`${pathname}socket`, UPGRADE)).toBe(403);
  expect(await statusOf(pathname, { origin: site.origin, "sec-fetch-dest": "iframe" })).toBe(403);
  expect(await statusOf(`${pathname}other`)).toBe(404);
  expect(await statusOf(pathname, {}, "POST")).toBe(405);
  expect((await fetch(view.url)).headers.get("content-security-policy")).toBe("frame-ancestors 'none'");
});

test("a sandbox's blocked host is allowed and denied from the page", async () => {
  const page = await browser.open(view.url);
  await isBlue(page);
  expect(await visit()).toContain("blocked");
  await page.getByRole("button", { name: `Allow ${host}` }).click();
  await page.locator(".allowed").waitFor();
  expect(await visit()).toBe("reached");
  await page.getByRole("button", { name: `Deny ${host}` }).click();
  await page.locator(".denied").waitFor();
  // The rules refuse both names before they are looked up.
  await agent.ok("terminal_execute", { instance: 2, command: "curl -s update.googleapis.com wanted.test" });
  await page.locator(".chore").waitFor();
  await page.locator(".blocked").waitFor();
  expect(await page.locator(".host").allTextContents()).toEqual([host, "wanted.test:80", "update.googleapis.com:80"]);
  expect(await visit()).toContain("blocked");
  await page.close();
});

test("a double click decides one host once, and a row that has just moved takes no click", async () => {
  const page = await browser.open(view.url);
  const visitAll = (hosts) => agent.ok("terminal_execute", { instance: 2, command: `curl -s ${hosts}` });
  const button = (name) => page.getByRole("button", { name });
  const places = () =>
    page
      .locator("#hosts button")
      .evaluateAll((all) => all.map((one) => [one.ariaLabel, one.offsetLeft, one.offsetTop]));
  await page.setViewportSize({ width: 1400, height: 1400 });
  await visitAll("a.test b.test c.test");
  await button("Deny c.test").waitFor();
  const before = await places();
  await button("Deny a.test").dblclick({ delay: 80 });
  await button("Allow b.test").dblclick({ delay: 80 });
  await page.locator(".allowed").waitFor();
  expect(await places()).toEqual(before);

  // A new host takes the place of the browser's own, and is clicked in the same moment.
  await page.evaluate(() => {
    new MutationObserver(() => document.querySelector("[aria-label^='Allow d.test']")?.click()).observe(hosts, {
      childList: true,
    });
  });
  await visitAll("d.test");
  await button("Deny b.test").click();
  await button("Allow d.test").click({ trial: true });
  const decided = async () =>
    (await agent.ok("app_log", { instance: 2 })).lines.flatMap((line) => /person (\w+ \w\.test)/.exec(line)?.[1] ?? []);
  await eventually(async () => (await decided()).includes("denied b.test"));
  expect(await decided()).toEqual(["denied a.test", "allowed b.test", "denied b.test"]);
  await page.close();
});

test("a watch-only link shows one instance, and can do nothing", async () => {
  const full = await openSocket(view.url);
  const [own, other] = (await eventually(() => full.messages[0])).instances;
  const command = await startView(home.env, ["2", "--watch-only"]);
  const { url } = await agent.ok("computer_ui", { instance: 2 });
  try {
    for (const link of [url, command.url, new URL(own.watchPath, view.url).href]) {
      const { messages, send, close } = await openSocket(link);
      const { run } = own;
      const listed = { instance: 2, run, name: "", command: "xterm -bg #0000ff", isolation: "sandbox" };
      expect(await eventually(() => messages[0])).toEqual({ type: "instances", controls: false, instances: [listed] });
      send({ type: "next", run: other.run });
      send({ type: "takeControl", run });
      send({ type: "allow", run, host });
      send({ type: "gesture", run, gesture: { kind: "keys", chords: [[97]] } });
      for (const type of ["listFiles", "download", "upload", "thumbnail", "answer"])
        send({ type, run, name: "a.txt", size: 1, request: "", answer: "done" });
      send({ type: "next", run });
      await eventually(() => messages.length >= 10);
      const refusal = { type: "failure", error: expect.stringContaining("watching only") };
      expect(messages.slice(1)).toMatchObject([...Array(8).fill(refusal), { type: "update", run, holder: "agent" }]);
      close();
    }
    expect(await visit()).toContain("blocked");
  } finally {
    full.close();
    await command.stop();
  }
});

test("the controlling link sends no input before it takes control, and survives bad messages", async () => {
  const { messages, send, close } = await openSocket(view.url);
  const [{ run }] = (await eventually(() => messages[0])).instances;
  for (const bad of [
    "{",
    "null",
    { type: "stop", run },
    { type: "gesture", run, gesture: { kind: "move", point: [-1] } },
  ])
    send(bad);
  send({ type: "gesture", run, gesture: { kind: "keys", chords: [[97]] } });
  const errors = () => messages.filter(({ type }) => type === "failure").map(({ error }) => error);
  await eventually(() => errors().length === 5);
  expect(errors().filter((error) => error.includes("not understood"))).toHaveLength(4);
  expect(errors()[4]).toContain("does not have control");
  close();
});

test("a page that asks for pictures and reads none is cut off", async () => {
  const { instance, files_dir } = await agent.ok("launch_app", { command: "xterm", size: "1000x700" });
  writeFileSync(join(files_dir, "noise.ppm"), Buffer.concat([Buffer.from("P6 900 600 255\n"), randomBytes(1_620_000)]));
  writeFileSync(join(files_dir, "noise.tcl"), "pack [label .noise -image [image create photo -file noise.ppm]]");
  await agent.ok("launch_app", { instance, command: "wish noise.tcl" });
  await eventually(async () => (await agent.ok("screenshot", { instance })).image.length > 500_000);
  const reading = await openSocket(view.url);
  const { run } = (await eventually(() => reading.messages[0])).instances.at(-1);
  const holder = () => reading.messages.findLast((one) => one.status && one.run === run)?.status.holder;
  const { origin, pathname, host, port } = new URL(view.url);
  const headers = Object.entries({ ...UPGRADE, origin, host }).map(([name, value]) => `${name}: ${value}\r\n`);
  const stuck = connect(Number(port), "127.0.0.1").on("error", () => {});
  try {
    stuck.write(`GET ${pathname}socket HTTP/1.1\r\n${headers.join("")}\r\n`);
    let heard = "";
    stuck.on("data", (bytes) => {
      heard += bytes;
    });
    await eventually(() => heard.includes(run));
    stuck.pause();
    // A short frame with a mask of zeros. The pong keeps it from being dropped as silent.
    const frame = (opcode, text = "") =>
      Buffer.from([0x80 | opcode, 0x80 | text.length, 0, 0, 0, 0, ...Buffer.from(text)]);
    const send = (message) => stuck.write(Buffer.concat([frame(1, JSON.stringify(message)), frame(10)]));
    send({ type: "takeControl", run });
    await eventually(() => holder() === "person");
    let showing = 0;
    await eventually(() => {
      send({ type: "next", run, showing: ++showing });
      return holder() === "agent";
    });
  } finally {
    stuck.destroy();
    reading.close();
    await agent.ok("close_instance", { instance });
  }
});

test("on a desktop the link is opened through a private file, never as an argument", async () => {
  const [bin, noted] = [join(home.folder, "bin"), join(home.folder, "opened")];
  mkdirSync(bin);
  writeFileSync(join(bin, "xdg-open"), `#!/bin/sh\necho "$DISPLAY $*" > ${noted}\n`, { mode: 0o755 });
  const desktop = await startHost({ manager: false, size: "320x200" });
  const opening = await startView({ ...home.env, ...desktop.settings, PATH: `${bin}:${PATH}` });
  let file;
  try {
    const words = (await eventually(() => existsSync(noted) && readFileSync(noted, "utf8").trim())).split(" ");
    expect(words).toEqual([desktop.display, expect.stringMatching(/\/view-\d+\.html$/)]);
    file = words[1];
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const page = await browser.open(`file://${file}`);
    await page.waitForURL(opening.url);
    await isBlue(page);
    await page.close();
  } finally {
    await Promise.all([opening.stop(), desktop.close()]);
  }
  expect(existsSync(file)).toBe(false);
});

test("bad commands say what is wrong", async () => {
  expect(await home.cli(["view", "9"])).toMatchObject({ code: 3, stdout: "" });
  expect(await home.cli(["view", "--port", "70000"])).toMatchObject({ code: 2 });
  expect(await home.cli(["view", "--watch-only"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("several"),
  });
  expect(await home.cli(["view", "--port", new URL(view.url).port])).toMatchObject({ code: 4 });
  const refused = await home.cli(["computer-ui", "--instance", "2"]);
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringContaining("glovebox view 2 --watch-only") });
});

test("the source serves the page under Deno", async () => {
  const served = await startView({ ...home.env, DENO_NO_UPDATE_CHECK: "1" }, [], UNDER_DENO);
  try {
    const page = await browser.open(served.url);
    await isBlue(page);
    await page.close();
    expect(await (await fetch(`${served.url}desk`)).text()).toContain("WebGLRenderer");
  } finally {
    await served.stop();
  }
});

/** Shows the app as a client does: in a sandboxed frame, through the MCP Apps SDK's own bridge. */
async function showApp(framesAllowed) {
  const tool = (await agent.client.listTools()).tools.find(({ name }) => name === "computer_ui");
  const [{ text, mimeType, _meta }] = (await agent.client.readResource({ uri: tool._meta.ui.resourceUri })).contents;
  expect(mimeType).toBe("text/html;profile=mcp-app");
  const policy = `frame-src ${framesAllowed ? _meta.ui.csp.frameDomains.join(" ") : "'none'"}`;
  const [bundle] = (await Bun.build({ entrypoints: [join(ROOT, "test/support/app-host.ts")] })).outputs;
  site.routes["/app"] = () =>
    new Response(text, { headers: { "content-type": "text/html", "content-security-policy": policy } });
  site.routes["/host.js"] = () => new Response(bundle);
  site.routes["/call"] = async (call) => Response.json(await agent.client.callTool(await call.json()));
  site.routes["/host"] = `<body data-app="${site.otherOrigin}/app"><script type="module" src="/host.js"></script>`;
  return browser.open(`${site.origin}/host`);
}

test("computer_ui is an MCP App that frames the watch-only page", async () => {
  const page = await showApp(true);
  const live = page.frameLocator("iframe").frameLocator("iframe");
  await live.locator("#state", { hasText: "Watch only" }).waitFor();
  await isBlue(page.frames().at(-1));
  expect(await live.getByRole("button").allTextContents()).toEqual(["Desk", "Enlarge"]);
  expect(browser.errors).toEqual([]);
  await page.close();
});

test("where the client forbids frames, the app shows screenshots", async () => {
  const page = await showApp(false);
  const image = page.frameLocator("iframe").getByRole("img");
  await eventually(async () => (await image.evaluate(({ naturalWidth }) => naturalWidth)) === 400);
  expect((await home.cli(["log", "2"])).stdout).not.toContain("computer_ui");
});
