import { afterEach, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Link } from "../../src/protocol/link.ts";
import { PixelReader } from "../../src/vision/read.ts";
import { connectToService, serviceState } from "../../src/vision/service/api.ts";
import { BINARY, eventually, makeHome } from "../support/glovebox.ts";
import { alive } from "../support/processes.ts";
import { drawn, LINES, labelsOf, never, settingsOf, text } from "./frames.ts";

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

function setUp(extra = {}) {
  const home = makeHome({ GLOVEBOX_VISION: "basic", ...extra });
  cleanups.push(() => home.close());
  const socket = join(home.env.GLOVEBOX_HOME, "run/glovebox-vision.sock");
  const state = () => serviceState(socket, 10_000).catch(() => undefined);
  return {
    home,
    socket,
    state,
    reader(more = {}) {
      const reader = new PixelReader(settingsOf({ ...home.env, ...more }));
      cleanups.push(() => reader.close());
      return reader;
    },
    async serve() {
      const child = spawn(BINARY, ["vision-service", "serve"], { env: home.env, stdio: "ignore" });
      cleanups.push(() => child.kill("SIGKILL"));
      await eventually(async () => (await state())?.pid === child.pid);
      return child;
    },
  };
}

const short = await drawn(200, 40, text(10, 25, "Shared reading"));
const rows = Array.from({ length: 12 }, (_, row) => `Row ${100 + row} of the long page that takes time`);
const long = await drawn(500, 320, ...rows.map((row, index) => text(10, 25 + 24 * index, row)));

test("from an empty home, racing servers start one service, load once, and read a terminal exactly", async () => {
  const { home, socket, state } = setUp();
  const empty = { XDG_CACHE_HOME: join(home.folder, "cache") };
  const servers = await Promise.all([1, 2, 3].map(() => home.serve(empty)));
  const line = "-rwxr-xr-x 1 l0O|Il1 größe_{x}";
  const command = `xterm -bg black -fg green -e sh -c 'printf -- "${line}\\n\\033[1mbold\\033[0m \\033[7mreverse"; cat'`;
  await servers[0].ok("launch_app", { command });
  expect((await servers[0].ok("status")).vision.omniparser.service).toEqual({ running: false, pid: null, socket });
  expect(existsSync(join(empty.XDG_CACHE_HOME, "glovebox/unpacked"))).toBe(false);

  const parse = (server) => server.ok("parse_screen", { source: "vision", instance: 2 });
  const parses = await Promise.all(servers.map(parse));
  expect(parses.map(({ via }) => via)).toEqual(["service", "service", "service"]);
  expect(parses.filter(({ load_seconds }) => load_seconds > 0)).toHaveLength(1);
  expect(await state()).toMatchObject({ loads: 1, loaded: ["basic"] });
  expect(statSync(socket).mode & 0o077).toBe(0);
  await eventually(async () => labelsOf(await parse(servers[0])).includes("bold reverse"));
  expect(labelsOf(await parse(servers[1]))).toContain(line);
});

test("status and stop exit 1 when none runs, and a second serve leaves the first alone", async () => {
  const { home, socket, serve } = setUp();
  for (const action of ["status", "stop"]) expect((await home.cli(["vision-service", action])).code).toBe(1);
  const { pid } = await serve();
  expect(await home.cli(["vision-service", "serve"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("already"),
  });
  expect(await home.cli(["vision-service", "status"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${pid}`),
  });
  expect((await home.cli(["vision-service", "stop"])).code).toBe(0);
  expect(existsSync(socket)).toBe(false);
  await eventually(() => !alive(pid));
});

test("requests queue, and status is answered meanwhile", async () => {
  const { state, reader, serve } = setUp();
  await serve();
  const first = reader().read(long, LINES, never);
  await eventually(async () => (await state()).pending === 1);
  const second = reader().read(short, LINES, never);
  await eventually(async () => (await state()).pending === 2);
  expect(labelsOf(await first)).toEqual(expect.arrayContaining(rows));
  expect((await second).queued_ms).toBeGreaterThan(0);
});

test("killed mid-request, the parse succeeds in-process, and the next one replaces the stale socket", async () => {
  const { state, reader, serve } = setUp();
  const service = await serve();
  const client = reader();
  const parse = client.read(long, LINES, never);
  await eventually(async () => (await state()).pending === 1);
  service.kill("SIGKILL");
  expect(await parse).toMatchObject({
    via: "in-process",
    warnings: [expect.stringContaining("without the vision service")],
  });
  expect(labelsOf(await parse)).toEqual(expect.arrayContaining(rows));
  expect(await client.read(short, LINES, never)).toMatchObject({ via: "service", warnings: [] });
});

test("a frozen service is given up on", async () => {
  const { state, reader, serve } = setUp();
  const service = await serve();
  const parse = reader().read(long, LINES, never);
  await eventually(async () => (await state()).pending === 1);
  service.kill("SIGSTOP");
  expect(await parse).toMatchObject({ via: "in-process", warnings: [expect.stringContaining("has not answered")] });
});

test("it exits when idle, however often it is asked for its status", async () => {
  const { socket, state, serve } = setUp({ GLOVEBOX_VISION_IDLE_MIN: "0.03" });
  const exit = once(await serve(), "exit");
  await eventually(async () => !(await state()));
  expect((await exit)[0]).toBe(0);
  expect(existsSync(socket)).toBe(false);
});

test("an older service never removes a newer one's socket", async () => {
  const { socket, state, serve } = setUp();
  const older = await serve();
  older.kill("SIGSTOP");
  rmSync(socket);
  const newer = await serve();
  older.kill("SIGTERM");
  older.kill("SIGCONT");
  await once(older, "exit");
  expect((await state()).pid).toBe(newer.pid);
});

test("a frame of the wrong size is refused, and the service lives", async () => {
  const { socket, state, serve } = setUp();
  await serve();
  const link = await connectToService(socket);
  for (const width of [3, 1e6, -1, 0.5]) {
    const params = { setup: { mode: "basic" }, width, height: width, budgetMs: 1000, bytes: new Uint8Array(4) };
    await expect(link.call("read", params)).rejects.toMatchObject({ code: "usage" });
  }
  link.close();
  expect((await state()).loads).toBe(0);
});

test("a file in the socket's place is left alone, and a service of another protocol gets no pixels", async () => {
  const { home, reader } = setUp();
  const [file, other] = ["notes.txt", "other.sock"].map((name) => join(home.folder, name));
  writeFileSync(file, "mine");
  expect((await home.cli(["vision-service", "serve"], { GLOVEBOX_VISION_SOCKET: file })).code).toBe(4);
  const server = createServer((socket) =>
    new Link(socket, socket).serve({ hello: () => ({ protocol: 99, version: "9.9" }) }),
  );
  await once(server.listen(other), "listening");
  cleanups.push(() => server.close());
  for (const [path, cause] of Object.entries({ [file]: "not a socket", [other]: "glovebox 9.9" })) {
    const read = await reader({ GLOVEBOX_VISION_SOCKET: path }).read(short, LINES, never);
    expect(read).toMatchObject({ via: "in-process", warnings: [expect.stringContaining(cause)] });
    expect(labelsOf(read)).toEqual(["Shared reading"]);
  }
  expect(readFileSync(file, "utf8")).toBe("mine");
});

test("a caller with the debug setting makes a running service log its stages, and none of the text", async () => {
  const { home, reader, serve } = setUp();
  const log = join(home.env.GLOVEBOX_HOME, "logs/vision-service.log");
  await serve();
  await reader().read(short, LINES, never);
  expect(existsSync(log)).toBe(false);
  const debugging = reader({ GLOVEBOX_DEBUG: "1" });
  expect(labelsOf(await debugging.read(short, LINES, never))).toEqual(["Shared reading"]);
  expect(readFileSync(log, "utf8")).toMatch(/reading 200x40 pixels [\d.]+ ms/);

  const link = await connectToService(join(home.env.GLOVEBOX_HOME, "run/glovebox-vision.sock"));
  const setup = { mode: "basic", languages: [{ code: "xyz", file: "/nonexistent/xyz.traineddata" }], scale: 2 };
  const failed = await link
    .call("read", { setup, ...short, data: undefined, bytes: short.data, budgetMs: 1000 })
    .catch(Boolean);
  link.close();
  expect(failed).toBe(true);
  await eventually(() => readFileSync(log, "utf8").includes("dropped an error while reading pixels: [ENOENT]"));
  expect(readFileSync(log, "utf8")).not.toContain("Shared");
});
