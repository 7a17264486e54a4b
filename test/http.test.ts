import { afterAll, beforeAll, expect, test } from "bun:test";
import { request } from "node:http";
import { environmentOf, liveProcesses } from "../src/base/system/processes.ts";
import {
  connectHttp as connect,
  homeWithoutHost,
  INITIALIZE,
  RECORDER,
  startHttp,
  typedInto,
} from "./support/front-end.ts";
import { run } from "./support/glovebox.ts";

const home = homeWithoutHost();
let http;
beforeAll(async () => {
  http = await startHttp(home.env, ["--server-name", "box.test"]);
});
afterAll(async () => {
  await http.close();
  await home.close();
});

/** One request to the test's own server, with any header replaced or, as undefined, left out. */
function post(headers = {}, message = INITIALIZE, { path = "/mcp", method = "POST" } = {}) {
  const all = {
    authorization: `Bearer ${http.token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...headers,
  };
  return new Promise((resolve, reject) => {
    const options = { method, headers: JSON.parse(JSON.stringify(all)) };
    const sent = request(new URL(path, http.url), options, (response) => {
      response
        .resume()
        .on("end", () => resolve({ status: response.statusCode, session: response.headers["mcp-session-id"] }));
    });
    sent.on("error", reject).end(method === "POST" ? JSON.stringify({ jsonrpc: "2.0", ...message }) : undefined);
  });
}

test("it listens on loopback, with a token that it made", () => {
  expect(http.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  expect(http.token).toMatch(/^[\w-]{32}$/);
});

test("each session drives a real app, and has a default instance of its own", async () => {
  const clients = await Promise.all([connect(http), connect(http)]);
  for (const [index, { call, client }] of clients.entries()) {
    const app = await call("launch_app", { command: RECORDER, size: "400x300" });
    expect(await call("type_text", { text: `client ${index}\n` })).toMatchObject({ ok: true, instance: app.instance });
    await typedInto(app, `client ${index}\n`);
    expect((await client.callTool({ name: "screenshot" })).content[1].mimeType).toBe("image/png");
  }
  await Promise.all(clients.map(({ client }) => client.close()));
  await home.cli(["stop", "--all"]);
});

test.each([
  [{ authorization: undefined }, 401],
  [{ authorization: "Bearer " }, 401],
  [{ authorization: "Bearer wrong" }, 401],
  [{ host: "rebound.test" }, 403],
  [{ host: "localhost.rebound.test:80" }, 403],
  [{ origin: "https://page.test" }, 403],
  [{ origin: "http://localhost:1" }, 403],
  [{ origin: "null" }, 403],
  [{ "mcp-session-id": "unknown" }, 404],
  [{ host: "localhost:9", origin: "http://localhost:9" }, 200],
  [{ host: "[::1]:9" }, 200],
  [{ host: "Box.test" }, 200],
])("a request with %j gets %d", async (headers, status) => {
  expect((await post(headers)).status).toBe(status);
});

test("/healthz needs no token, but a known host", async () => {
  const get = async (path, headers) =>
    (await post({ authorization: undefined, ...headers }, {}, { path, method: "GET" })).status;
  expect([
    await get("/healthz"),
    await get("/healthz", { host: "rebound.test" }),
    await get("/"),
    await get("/mcp"),
  ]).toEqual([200, 403, 404, 401]);
});

test.each([[[]], [["-H", "Transfer-Encoding: chunked"]]])("a body over 16 MB is refused %j", async (more) => {
  const headers = [
    `Authorization: Bearer ${http.token}`,
    "Content-Type: application/json",
    "Accept: application/json, text/event-stream",
  ];
  const curl = [
    "curl",
    "-s",
    "-o",
    "/dev/null",
    "-w",
    "%{http_code}",
    ...headers.flatMap((header) => ["-H", header]),
    ...more,
  ];
  const big = `${home.folder}/big.json`;
  await Bun.write(big, JSON.stringify({ ...INITIALIZE, pad: "x".repeat(17 * 1024 * 1024) }));
  expect((await run([...curl, "--data-binary", `@${big}`, http.url], home.env)).stdout).toBe("413");
  expect((await post()).status).toBe(200);
});

test("sessions that nobody ended make room, the idlest first", async () => {
  const ping = async ({ session }) => (await post({ "mcp-session-id": session }, { id: 1, method: "ping" })).status;
  const [idle, busy] = [await post(), await post()];
  for (let count = 0; count < 64; count++) {
    expect((await post()).status).toBe(200);
    expect(await ping(busy)).toBe(200);
  }
  expect(await ping(idle)).toBe(404);
  await post({ "mcp-session-id": busy.session }, {}, { method: "DELETE" });
  expect(await ping(busy)).toBe(404);
});

test("a given token is neither printed nor inherited, and SIGTERM cleans up", async () => {
  const token = `secret-${crypto.randomUUID()}`;
  const own = await startHttp({ ...home.env, GLOVEBOX_TOKEN: token }, ["--cleanup-on-exit"]);
  const { call, client } = await connect(own);
  expect((await call("launch_app", { command: "xterm", size: "400x300" })).ok).toBe(true);
  const children = liveProcesses().filter(({ parent }) => parent === own.child.pid);
  expect(children.length).toBeGreaterThan(0);
  for (const { pid } of children) expect(environmentOf(pid).join()).not.toContain(token);
  expect(await own.close()).toBe(0);
  await client.close();
  expect(JSON.stringify(own.output)).not.toContain(token);
  expect(JSON.parse((await home.cli(["list-instances", "--json"])).stdout).count).toBe(0);
});

test("bad options stop it before it listens", async () => {
  const outcome = async (args, env) => {
    const { code, stderr } = await home.cli(["mcp", ...args], env);
    return `${code} ${stderr}`;
  };
  expect(await outcome(["--http", "70000"])).toMatch(/^2 .*--http/);
  expect(await outcome(["--host", "127.0.0.1"])).toMatch(/^2 .*go with --http/);
  expect(await outcome(["--http", "0"], { GLOVEBOX_TOKEN: "two words" })).toMatch(/^2 .*GLOVEBOX_TOKEN/);
  expect(await outcome(["--http", "0", "--host", "0.0.0.0"], { GLOVEBOX_TOKEN: "short" })).toMatch(
    /^2 .*16 characters/,
  );
  expect(await outcome(["--http", new URL(http.url).port])).toMatch(/^5 .*in use/);
});
