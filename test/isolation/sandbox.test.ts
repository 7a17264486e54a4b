import { afterEach, describe, expect, setDefaultTimeout, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, makeHome, PATH, ROOT, run, UNDER_DENO } from "../support/glovebox.ts";
import { runInside } from "../support/inside.ts";
import { inspect, runFolders } from "../support/processes.ts";
import { IS_ROOT, makeUserHome } from "../support/users.ts";
import { boundaries, mainPath, RUNNER } from "./suites.ts";

setDefaultTimeout(120_000);
const SANDBOX = { GLOVEBOX_ISOLATION: "sandbox" };

describe("a sandbox", () => boundaries((settings) => makeHome({ ...SANDBOX, ...settings })));
describe("an ordinary user's sandbox", () =>
  mainPath((settings) => makeUserHome({ ...SANDBOX, ...settings }), "sandbox"));

describe("sandboxes", () => {
  let home;
  afterEach(() => home.close());

  test("the system is read-only, less its secrets and a home that lies in it", async () => {
    // Only root can make these, and only root could read another's.
    const made = IS_ROOT ? ["/etc", "/opt"].map((folder) => mkdtempSync(`${folder}/glovebox-test-`)) : [];
    try {
      for (const folder of made) writeFileSync(join(folder, "key"), "secret");
      home = makeHome({ ...SANDBOX, ...(IS_ROOT && { HOME: made[1] }) });
      const launched = await (await home.serve()).ok("launch_app", RUNNER);
      const script = `for path in /usr /etc /opt; do test -w $path && echo $path; done; find ${made.join(" ")} /tmp -name key; id -un`;
      expect(await runInside(launched, script)).toBe("agent");
    } finally {
      for (const folder of made) rmSync(folder, { recursive: true });
    }
  });

  test("no profile or staging folder passes between isolations, and no server drives a wider instance", async () => {
    home = makeHome({ GLOVEBOX_PRIVATE_HOME: "1" });
    const [plain, strict] = await Promise.all([home.serve(), home.serve(SANDBOX)]);
    const wide = await home.serve({ ...SANDBOX, GLOVEBOX_ALLOW: "allowed.test" });
    await runInside(await plain.ok("launch_app", { ...RUNNER, name: "same" }), "touch ~/note note");
    const boxed = await wide.ok("launch_app", { ...RUNNER, name: "same" });
    expect(await runInside(boxed, "ls ~/note note 2>/dev/null")).toBe("");
    expect((await wide.fails("launch_app", { ...RUNNER, name: "same" })).code).toBe("refused");

    const calls = { screenshot: {}, click: { x: 1, y: 1 }, launch_app: RUNNER, app_log: {}, close_instance: {} };
    for (const instance of [2, 3])
      for (const [tool, args] of Object.entries({ ...calls, batch: { steps: [{ tool: "list_files", args: {} }] } }))
        expect((await strict.fails(tool, { ...args, instance })).code).toBe("refused");
    expect((await plain.ok("window_info", { instance: 3 })).count).toBe(1);
    await plain.ok("close_instance", { instance: 2 });
    expect((await strict.fails("app_log", { instance: 2 })).code).toBe("refused");

    await home.cli(["start-display", "400x300", "--no-browser"]);
    expect((await strict.fails("screenshot")).error).toContain("instance 1 has display isolation");
    expect((await home.cli(["start-display", "--no-browser"], SANDBOX)).code).toBe(4);
    expect((await wide.ok("screenshot")).instance).toBe(3);
  });

  test("restart keeps the home, and killing either process of the pair leaves nothing", async () => {
    home = makeUserHome(SANDBOX);
    const server = await home.serve();
    const launched = await server.ok("launch_app", RUNNER);
    await runInside(launched, "touch ~/kept; mkdir -p ~/locked/in; chmod 0 ~/locked");
    expect((await home.cli(["restart", "2"])).code).toBe(0);
    expect(await runInside(launched, "ls ~")).toBe("kept\nlocked");
    const first = inspect(home, 2);
    process.kill(first.pid(/^\/glovebox\/bin\/glovebox __guest/), "SIGKILL");
    await first.gone();

    await runInside(await server.ok("launch_app", RUNNER), "env -i setsid -f sleep 600");
    const second = inspect(home, 2);
    expect(second.left()).toContain("sleep 600");
    process.kill(second.pid(/__supervisor/), "SIGKILL");
    await second.gone();
    expect((await server.ok("list_instances")).count).toBe(0);
  });

  test.each([
    ["garbage", "\0\0\0\x04\0\0\0\0oops"],
    ["an oversized frame", "\x7f\xff\xff\xff\x7f\xff\xff\xff"],
  ])("a guest that sends %s ends its own instance and nothing else", async (_, bytes) => {
    home = makeHome(SANDBOX);
    const [bin, pipe] = [join(home.folder, "bin"), join(home.folder, "pipe")];
    await run(["mkfifo", pipe], home.env);
    mkdirSync(bin);
    // The real bubblewrap, beside a process that adds to the guest's output whatever the test writes.
    writeFileSync(join(bin, "bwrap"), `#!/bin/sh\ncat ${pipe} 2>&- &\nexec /usr/bin/bwrap "$@"\n`, { mode: 0o755 });
    const server = await home.serve({ PATH: `${bin}:${PATH}` });
    await server.ok("launch_app", RUNNER);
    await (await home.serve()).ok("launch_app", RUNNER);
    const instance = inspect(home, 2);
    writeFileSync(pipe, bytes, "latin1");
    await instance.gone();
    expect((await server.fails("screenshot")).code).toBe("not-found");
    expect((await server.ok("app_log")).lines.join()).toContain("broke the protocol");
    await server.ok("screenshot", { instance: 3 });
  });

  test("where user namespaces are blocked, a launch is refused with the fix, and check says so", async () => {
    home = makeHome(SANDBOX);
    const blocked = ["bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", BINARY];
    const launch = await run([...blocked, "launch-app", "touch ran", "--json"], home.env);
    expect(JSON.parse(launch.stdout)).toMatchObject({ code: "refused", fix: expect.stringMatching(/user namespaces/) });
    expect(runFolders(home)).toEqual([]);
    const check = await run([...blocked, "check", "--json"], home.env);
    expect(JSON.parse(check.stdout).problems).toContainEqual(
      expect.objectContaining({ name: "isolation", level: "error" }),
    );
    expect((await home.cli(["check"])).stdout).toContain("sandbox on bubblewrap");
  });

  test("the source runs a sandbox under Deno too", async () => {
    home = makeHome({ ...SANDBOX, DENO_DIR: join(ROOT, ".tools/deno") });
    const launched = await (await home.serve({}, UNDER_DENO)).ok("launch_app", RUNNER);
    expect(await runInside(launched, "curl -s http://unlisted.test/")).toContain("unlisted.test:80 was blocked");
  });
});
