// Every host here is loopback, or a name that the rules refuse before it is looked up.
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { runInside } from "../support/inside.ts";
import { serveSite } from "../support/site.ts";
import { RUNNER } from "./suites.ts";

setDefaultTimeout(120_000);
const LARGE = randomBytes(20_000_000);
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
let home, server, launched, site, secure, unlisted, visits;
const inside = (script) => runInside(launched, script);
const hostOf = ({ otherOrigin }) => new URL(otherOrigin).host;

beforeAll(async () => {
  home = makeHome({ GLOVEBOX_ISOLATION: "sandbox", GLOVEBOX_VISION: "none" });
  const [key, cert] = [join(home.folder, "key.pem"), join(home.folder, "cert.pem")];
  const subject = ["-subj", "/CN=localhost", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"];
  await run(["openssl", "req", "-x509", "-nodes", ...subject, "-keyout", key, "-out", cert], home.env);
  secure = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: Bun.file(key), cert: Bun.file(cert) },
    fetch: (request, self) => (self.upgrade(request) ? undefined : new Response("over TLS")),
    websocket: { message: (socket, text) => void socket.send(`echo ${text}`) },
  });
  visits = 0;
  unlisted = serveSite({ "/": () => new Response(`visit ${++visits}`) });
  site = serveSite({
    "/": "<title>Allowed</title>",
    "/large": () => new Response(LARGE),
    "/digest": async (request) => new Response(digest(await request.bytes())),
    "/away": () => Response.redirect(unlisted.otherOrigin),
    "/endless": () => new Response(new ReadableStream({ start: (stream) => stream.enqueue("begun") })),
  });
  server = await home.serve({ GLOVEBOX_ALLOW: `${hostOf(site)}, LOCALHOST:${secure.port}` });
  launched = await server.ok("launch_app", RUNNER);
  writeFileSync(join(launched.files_dir, "cert.pem"), readFileSync(cert));
});
afterAll(() => Promise.all([home.close(), site.close(), unlisted.close(), secure.stop(true)]));

test("programs reach an allowed host over HTTP and HTTPS, and large bodies arrive whole", async () => {
  expect(await inside(`curl -sS --cacert cert.pem https://localhost:${secure.port}/`)).toBe("over TLS");
  const both = `curl -sS -o /tmp/large ${site.otherOrigin}/large && curl -sS --data-binary @/tmp/large ${site.otherOrigin}/digest`;
  expect(await inside(both)).toBe(digest(LARGE));
});

test("another host is blocked, also after a redirect and on a used connection, and the agent is told", async () => {
  const command = `glovebox allow 2 ${hostOf(unlisted)}`;
  expect(await inside(`curl -sL ${site.otherOrigin}/away`)).toContain(command);
  expect(await inside(`curl -s ${site.otherOrigin}/ ${unlisted.otherOrigin}/`)).toContain(command);
  expect(await inside(`curl -sS https://unlisted.test/`)).toContain("403");
  expect(visits).toBe(0);
  const { warnings } = await server.ok("screenshot");
  expect(warnings).toEqual([expect.stringContaining(command), expect.stringContaining("allow 2 unlisted.test:443")]);
  expect((await server.ok("screenshot")).warnings).toBeUndefined();
  expect((await server.ok("app_log")).lines.join()).toContain("unlisted.test:443 was blocked");
});

test("allow and deny change a running instance, and '*' leaves loopback closed", async () => {
  const visit = (origin) => inside(`curl -s ${origin}/`);
  expect((await home.cli(["allow", "2", "*"])).code).toBe(0);
  for (const origin of [unlisted.otherOrigin, unlisted.origin])
    expect(await visit(origin)).toContain("an entry of its own");
  await home.cli(["allow", "2", hostOf(unlisted)]);
  expect(await visit(unlisted.otherOrigin)).toBe("visit 1");

  const stream = inside(`curl -sN -o stream ${site.otherOrigin}/endless; echo ended`);
  await eventually(() => existsSync(join(launched.files_dir, "stream")));
  expect((await home.cli(["deny", "2", "*"])).code).toBe(0);
  expect(await stream).toBe("ended");
  for (const { otherOrigin } of [site, unlisted]) expect(await visit(otherOrigin)).toContain("was blocked");

  for (const host of [hostOf(site), `localhost:${secure.port}`]) await home.cli(["allow", "2", host]);
  expect((await home.cli(["allow", "2", "https://example.test/path"])).code).toBe(2);
  expect((await home.cli(["allow", "9", "example.test"])).code).toBe(3);
  expect((await home.cli(["check"], { GLOVEBOX_ALLOW: "a b/c" })).stderr).toContain("GLOVEBOX_ALLOW");
  const tools = (await server.client.listTools()).tools;
  expect(JSON.stringify(tools.map(({ name, inputSchema }) => [name, inputSchema]))).not.toMatch(/allow|deny|isolation/);
});

test("a name that resolves to loopback needs an entry of its own", async () => {
  // This server's instances resolve names from a hosts file of the test's, and have no name server.
  const files = { hosts: "127.0.0.1 app.inner.test\n::1 app.inner.test\n", "nsswitch.conf": "hosts: files\n" };
  const binds = Object.entries(files).flatMap(([name, content]) => {
    writeFileSync(join(home.folder, name), content);
    return ["--bind", join(home.folder, name), `/etc/${name}`];
  });
  const own = await home.serve({ GLOVEBOX_ALLOW: "*.inner.test" }, ["bwrap", "--dev-bind", "/", "/", ...binds, BINARY]);
  const other = await own.ok("launch_app", RUNNER);
  const visit = () => runInside(other, `curl -s ${site.origin.replace("127.0.0.1", "app.inner.test")}`);
  expect(await visit()).toContain("an entry of its own");
  await home.cli(["allow", String(other.instance), "app.inner.test"]);
  expect(await visit()).toContain("<title>Allowed</title>");
});

test("a server inside is reached with no entry", async () => {
  const serve = "python3 -m http.server --bind 127.0.0.1 8123 >/dev/null 2>&1 &";
  const fetched =
    "until curl -s --noproxy '*' -o /dev/null 127.0.0.1:8123; do sleep 0.05; done; curl -s localhost:8123";
  expect(await inside(`${serve} ${fetched}; kill $!`)).toContain("cert.pem");
});

test("the browser gets pages and WebSockets from allowed hosts, and a navigation elsewhere names the fix", async () => {
  await server.ok("launch_app", { command: "chromium --ignore-certificate-errors", instance: 2 });
  expect((await server.ok("browser", { action: "navigate", url: site.otherOrigin })).title).toBe("Allowed");
  const talk = (url) => `new Promise((done) => { const socket = new WebSocket("${url}");
    socket.onopen = () => socket.send("hi"); socket.onmessage = ({ data }) => done(data); socket.onerror = () => done("failed"); })`;
  const answer = async (url) => (await server.ok("browser", { action: "eval", js: talk(url) })).result;
  expect(await answer(`wss://localhost:${secure.port}/`)).toBe("echo hi");
  expect(await answer(`ws://${hostOf(unlisted)}/`)).toBe("failed");
  const { warnings } = await server.fails("browser", { action: "navigate", url: "https://unlisted.test/" });
  expect(warnings.join()).toContain("glovebox allow 2 unlisted.test:443");
  expect(visits).toBe(1);
});

test("a display instance has no allowlist to change", async () => {
  await home.cli(["start-display", "400x300", "--no-browser"], { GLOVEBOX_ISOLATION: "display" });
  expect((await home.cli(["deny", "1", "*"])).code).toBe(4);
});

test("each launch warns that an allowlist does nothing where the network is not limited", async () => {
  const plain = makeHome({ GLOVEBOX_ALLOW: "example.test", GLOVEBOX_VISION: "none" });
  const warning = expect.stringContaining("GLOVEBOX_ALLOW has no effect under display isolation");
  try {
    const own = await plain.serve();
    expect((await own.ok("browser", { action: "navigate", url: site.origin })).warnings).toContainEqual(warning);
    expect((await own.ok("launch_app", RUNNER)).warnings).toContainEqual(warning);
    expect((await own.ok("launch_app", { command: "xterm", instance: 3 })).warnings).toContainEqual(warning);
    expect((await plain.cli(["start-display", "400x300", "--no-browser"])).stderr).toEqual(warning);
    expect(launched.warnings).toEqual([]);
  } finally {
    await plain.close();
  }
});
