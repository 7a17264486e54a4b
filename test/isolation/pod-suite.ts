// What must hold of a desktop in a pod, on a real cluster and on its stand-in. `cluster()` gives either one.
import { afterEach, expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectHttp, startHttp } from "../support/front-end.ts";
import { eventually } from "../support/glovebox.ts";
import { inspect } from "../support/processes.ts";
import { startRelay } from "../support/relay.ts";
import { leaks } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";

export const TERMINAL = { command: "xterm -e sh -c 'stty -icanon; cat > typed'", size: "600x400" };
const PASSWORD = "Wq7-plum-Orbit-93";
const LOGIN = `<title>Shop</title><label>Key <input oninput="echo.textContent = value"></label><p id="echo"></p>
<button onclick="document.cookie = 'user=ana'; report('in')">Log in</button>
<button onclick="report('cookie', document.cookie)">Who</button>`;

export function podLife(cluster, { slowFaults }) {
  let home, relay, site;
  const begin = async (settings = {}) => {
    relay = await startRelay(cluster().port);
    site = serveSite({ "/": LOGIN, "/open": () => new Response("reached") });
    const usual = {
      GLOVEBOX_TOOLS: "desktop,workspace",
      GLOVEBOX_VISION: "none",
      GLOVEBOX_ALLOW: new URL(site.origin).host,
    };
    home = cluster().newHome({ ...usual, ...settings }, `https://127.0.0.1:${relay.port}`);
    return home.serve();
  };
  afterEach(async () => {
    relay.refuses = false;
    await home.close();
    relay.close();
    site.close();
    for (const { metadata } of [...(await cluster().pods()), ...(await cluster().pods("glovebox/role=warm"))])
      await cluster().deletePod(metadata.name);
  });
  const typed = async (server) => (await server.ok("read_file", { path: "typed" })).content;
  const killSupervisor = async (number, signal = "SIGKILL") => {
    const instance = inspect(home, number);
    const pid = instance.pid(/__supervisor/);
    process.kill(pid, signal);
    await eventually(() => !instance.left().some((command) => command.includes("__supervisor")));
    return instance;
  };

  test("a call whose link drops says that its outcome is unknown, is not sent again, and the desktop goes on", async () => {
    const server = await begin();
    await server.ok("launch_app", TERMINAL);
    const cut = server.fails("terminal_execute", {
      command: `echo once >> count; curl -s ${site.origin}/cut; sleep 60`,
    });
    site.routes["/cut"] = () => new Response(String(relay.cut()));
    expect(await cut).toMatchObject({
      code: "backend",
      error: expect.stringContaining("how much of it was done is not known"),
    });
    await server.ok("type_text", { text: "after" });
    await eventually(async () => (await typed(server)) === "after");
    const { stdout } = await server.ok("terminal_execute", { command: `cat count; curl -s ${site.origin}/open` });
    expect(stdout).toBe("once\nreached");

    expect((await home.cli(["restart", "2"])).code).toBe(0);
    expect((await server.ok("read_file", { path: "count" })).content).toBe("once\n");
    const [pod] = await cluster().pods();
    await cluster().deletePod(pod.metadata.name);
    for (const _ of ["as it ends", "afterwards"]) {
      const ended = await eventually(async () => {
        const result = await server.call("window_info");
        return result.code === "not-found" && result;
      });
      expect(ended.error).toContain("instance 2 is not running: its pod was deleted");
    }
  });

  if (slowFaults)
    test("input that a silent link held back does not arrive once the desktop is attached again", async () => {
      const server = await begin();
      await server.ok("launch_app", TERMINAL);
      await server.ok("type_text", { text: "a" });
      const release = relay.silence();
      expect((await server.fails("type_text", { text: "LOST" })).error).toContain("dropped");
      await server.ok("type_text", { text: "b" });
      release();
      await server.ok("type_text", { text: "c" });
      expect(await eventually(async () => /.*c/.exec(await typed(server))?.[0])).toBe("abc");

      relay.refuses = true;
      relay.cut();
      await eventually(
        async () =>
          /cannot be reached, so nothing was sent/.test((await server.fails("type_text", { text: "X" })).error),
        "",
        60_000,
      );
      // It is still there to be closed.
      expect((await home.cli(["restart", "2"])).stderr).toContain("cannot be reached, so nothing was sent");
      const { warnings } = await server.ok("close_instance", { instance: 2 });
      expect(warnings.join()).toContain("its desktop could not be removed");
    });

  test("another server takes a desktop over with its number, login, masked secrets, network rules and token", async () => {
    const first = await begin();
    const vault = join(home.folder, "vault");
    writeFileSync(vault, PASSWORD);
    expect((await home.cli(["secret", "set", "shop", "--for", site.origin, "--command", `cat ${vault}`])).code).toBe(0);
    await first.ok("launch_app", { command: `chromium ${site.origin}`, size: "800x600" });
    await first.ok("fill", { label: "Key", secret: "shop" });
    await first.ok("click_element", { text: "Log in" });
    await site.take("in");
    const token = (await home.cli(["token", "2"])).stdout.trim();
    await home.cli(["deny", "2", new URL(site.origin).host]);
    await first.close();
    // As a restart of the server's machine leaves it.
    rmSync((await killSupervisor(2)).folder, { recursive: true });
    const records = join(home.env.GLOVEBOX_HOME, "profiles/remote");
    expect(leaks(readFileSync(join(records, readdirSync(records)[0]), "utf8"), PASSWORD)).toEqual([]);

    const http = await startHttp(home.env);
    try {
      const { call, client } = await connectHttp({ url: http.url, token });
      const seen = [await call("browser", { action: "text" }), await call("parse_screen", { image: false })];
      expect(seen).toMatchObject([{ text: expect.stringContaining("shop") }, { ok: true }]);
      expect(leaks(JSON.stringify(seen), PASSWORD)).toEqual([]);
      expect((await call("terminal_execute", { command: `curl -s ${site.origin}/open` })).stdout).toContain(
        "was blocked",
      );
      await client.close();
    } finally {
      await http.close();
    }

    await killSupervisor(2, "SIGTERM");
    const second = await home.serve();
    expect((await second.ok("launch_app", TERMINAL)).instance).toBe(3);
    await home.cli(["allow", "2", new URL(site.origin).host]);
    await second.ok("click_element", { text: "Who", instance: 2 });
    expect(await site.take("cookie")).toBe("user=ana");
    process.kill(inspect(home, 3).pid(/__supervisor/), "SIGKILL");
    expect((await home.cli(["stop", "--all"])).code).toBe(0);
    expect([await cluster().pods(), readdirSync(records)]).toEqual([[], []]);
  });

  test("a desktop that nobody returns to ends with no server left, and the next server says why", async () => {
    const first = await begin({ GLOVEBOX_KUBERNETES_IDLE_MIN: "0.1" });
    await first.ok("launch_app", TERMINAL);
    await first.close();
    await killSupervisor(2);
    await eventually(async () => (await cluster().pods())[0].status.phase === "Failed", "the pod ends", 60_000);
    const second = await home.serve();
    const ended = await eventually(async () => {
      const result = await second.fails("window_info", { instance: 2 });
      return result.error.includes("nobody used it for 0.1 min") && result;
    });
    expect(ended.fix).toContain("GLOVEBOX_KUBERNETES_IDLE_MIN");
    await eventually(async () => (await cluster().pods()).length === 0);
  });

  test("a name keeps its home for one server at a time, and is forked when it is closed", async () => {
    const server = await begin({ GLOVEBOX_KUBERNETES_OWNER: `team-${Date.now()}` });
    await cluster().addVolume();
    const named = { ...TERMINAL, name: "Ana's shop" };
    await server.ok("launch_app", named);
    await server.ok("write_file", { path: "~/.glovebox/app/login", content: "ana", create_parent_directories: true });
    const other = await home.serve({ GLOVEBOX_HOME: join(home.folder, "other") });
    expect(await other.fails("launch_app", named)).toMatchObject({
      code: "refused",
      error: expect.stringContaining("is in use by the pod"),
    });
    await server.ok("close_instance", { instance: 2 });
    for (const launch of [{ ...TERMINAL, from: named.name }, named]) {
      const { instance } = await server.ok("launch_app", launch);
      expect((await server.ok("read_file", { path: "~/.glovebox/app/login", instance })).content).toBe("ana");
      await server.ok("write_file", { path: "~/.glovebox/app/login", content: "changed", instance });
    }
  });

  test("a warm pod serves one launch, and the pool is filled again", async () => {
    const server = await begin({ GLOVEBOX_KUBERNETES_POOL: "2" });
    const names = async (selector) =>
      (await cluster().pods(selector))
        .filter(({ status }) => status.phase === "Running")
        .map(({ metadata }) => metadata.name)
        .sort();
    const fullPool = () =>
      eventually(
        async () => (await names("glovebox/role=warm")).length === 2 && names("glovebox/role=warm"),
        "the pool is full",
        90_000,
      );
    const warm = await fullPool();
    // The first is what a warm pod has started ahead, and the second has another size.
    const both = await Promise.all(
      [{ command: `chromium ${site.origin}` }, TERMINAL].map((launch) => server.ok("launch_app", launch)),
    );
    expect(both).toMatchObject([{ width: 1440, window: { title: expect.stringContaining("Shop") } }, { width: 600 }]);
    await server.ok("click_element", { text: "Log in", instance: both[0].instance });
    await site.take("in");
    expect((await server.ok("browser", { action: "tabs", instance: both[0].instance })).tabs).toHaveLength(1);
    expect(await names()).toEqual(warm);
    expect((await fullPool()).filter((name) => warm.includes(name))).toEqual([]);
    const { instance } = await server.ok("launch_app", { command: `chromium ${site.origin}`, from: both[0].instance });
    await server.ok("click_element", { text: "Who", instance });
    expect(await site.take("cookie")).toBe("user=ana");
  });
}
