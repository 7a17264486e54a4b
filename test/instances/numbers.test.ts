import { afterEach, beforeEach, expect, setDefaultTimeout, test } from "bun:test";
import { makeHome } from "../support/glovebox.ts";
import { runFolders } from "../support/processes.ts";

setDefaultTimeout(90_000);
const XTERM = { command: "xterm", size: "400x300" };
let home, server;
beforeEach(async () => {
  home = makeHome();
  server = await home.serve();
});
afterEach(() => home.close());

test("the default is the only instance launched here, and is kept", async () => {
  expect(await server.fails("get_screen_size")).toMatchObject({ code: "not-found", instances: [] });
  await server.ok("launch_app", XTERM);
  const other = await home.serve();
  expect(await other.fails("get_screen_size")).toMatchObject({ code: "usage", instances: [2] });
  expect(await server.ok("get_screen_size")).toMatchObject({ instance: 2, width: 400, height: 300 });

  await server.ok("launch_app", XTERM);
  expect((await home.cli(["start-display", "--no-browser"])).code).toBe(0);
  expect((await server.ok("get_screen_size")).instance).toBe(2);
  expect((await other.ok("get_screen_size")).instance).toBe(1);
  expect((await other.ok("list_instances")).instances).toMatchObject([
    { instance: 1, owner: "person", up: true, launched_here: false, isolation: "display" },
    { instance: 2, owner: "agent", command: "xterm", launched_here: false },
    { instance: 3 },
  ]);
  expect((await server.ok("list_instances")).instances.map((one) => one.launched_here)).toEqual([false, true, true]);
  expect((await other.fails("close_instance", { instance: 1 })).code).toBe("refused");
  expect((await home.cli(["stop", "1"])).code).toBe(0);
  expect((await other.fails("get_screen_size")).error).toBe("instance 1 is not running");
});

test("a default never slides to a new instance that reuses its number", async () => {
  await server.ok("launch_app", XTERM);
  await server.ok("get_screen_size");
  const other = await home.serve();
  await other.ok("close_instance", { instance: 2 });
  const dead = { code: "not-found", error: "instance 2 is not running" };
  expect(await server.fails("screenshot", { instance: 2 })).toMatchObject(dead);
  expect(await server.fails("close_instance", { instance: 2 })).toMatchObject(dead);

  expect((await other.ok("launch_app", XTERM)).instance).toBe(2);
  expect(await server.fails("click", { x: 1, y: 1 })).toMatchObject(dead);
  expect((await server.fails("app_log")).code).toBe("not-found");
  expect((await server.ok("get_screen_size", { instance: 2 })).warnings.join()).toContain("new one");
  expect((await server.ok("get_screen_size")).instance).toBe(2);
});

test("after its default has ended, a server's next launch becomes the default, and says so", async () => {
  await server.ok("launch_app", XTERM);
  await server.ok("get_screen_size");
  await server.ok("close_instance", { instance: 2 });
  expect((await server.ok("launch_app", { ...XTERM, size: "500x300" })).warnings.join()).toContain("default");
  expect((await server.ok("get_screen_size")).width).toBe(500);
});

test("simultaneous launches from two servers get their own numbers and displays, up to the limit", async () => {
  const servers = await Promise.all([1, 2].map(() => home.serve({ GLOVEBOX_MAX_INSTANCES: "4" })));
  const results = await Promise.all([0, 1, 0, 1, 0].map((index) => servers[index].call("launch_app", XTERM)));
  const started = results.filter(({ ok }) => ok);
  expect(started.map(({ instance }) => instance).sort()).toEqual([2, 3, 4, 5]);
  expect(new Set(started.map(({ display }) => display)).size).toBe(4);
  expect(results.find(({ ok }) => !ok)).toMatchObject({ code: "refused", error: expect.stringContaining("limit") });

  await server.ok("close_instance", { instance: 3 });
  expect((await servers[0].ok("launch_app", XTERM)).instance).toBe(3);
  expect((await home.cli(["stop", "--all"])).code).toBe(0);
  expect(runFolders(home)).toEqual([]);
});

test("a client that passes only HOME and PATH sees the instances of the command line", async () => {
  // The runtime folder is the user's own here, so the test closes only what it has started.
  const bare = { GLOVEBOX_HOME: "", GLOVEBOX_HEADLESS: "", XDG_CACHE_HOME: "" };
  const { instance } = await (await home.serve({ ...bare, GLOVEBOX_HEADLESS: "1" })).ok("launch_app", XTERM);
  try {
    const client = await home.serve(bare);
    expect((await client.ok("list_files", { instance })).dir).toBe(`${home.folder}/glovebox/files/${instance}`);
  } finally {
    const shell = { ...bare, XDG_RUNTIME_DIR: home.folder, TMPDIR: home.folder };
    expect((await home.cli(["stop", String(instance)], shell)).code).toBe(0);
  }
});
