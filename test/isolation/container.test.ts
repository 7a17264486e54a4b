import { afterAll, afterEach, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildImage, must } from "../support/containers.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { runInside } from "../support/inside.ts";
import { inspect, runFolders } from "../support/processes.ts";
import { toneHeardFrom } from "../support/sound.ts";
import { makeUserHome } from "../support/users.ts";
import { boundaries, mainPath, RUNNER } from "./suites.ts";

setDefaultTimeout(180_000);
let settings;
const podman = (...args) => must(["podman", ...args], settings);
const containers = async (...flags) =>
  (await podman("ps", "--format={{.Names}}", ...flags)).split("\n").filter(Boolean);
const removeAll = () => podman("rm", "--all", "--force", "--time=0");

beforeAll(async () => {
  settings = await buildImage();
  await removeAll();
}, 1_200_000);
afterAll(removeAll);

describe("a Podman container", () => boundaries((more) => makeHome({ ...settings, ...more })));

describe("an ordinary user's container, through the docker client", () => {
  let folder, service;
  beforeAll(async () => {
    folder = mkdtempSync("/tmp/glovebox-engine-");
    const socket = join(folder, "socket");
    // What glovebox passes to Podman by itself, a service needs in its configuration.
    await Bun.write(
      join(folder, "conf"),
      '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n[engine]\nruntime = "runc"\n',
    );
    const env = { PATH: "/usr/sbin:/usr/bin", ...settings, CONTAINERS_CONF: join(folder, "conf") };
    service = spawn("podman", ["system", "service", "--time=0", `unix://${socket}`], { env, stdio: "ignore" });
    await eventually(() => existsSync(socket));
    if (process.getuid() === 0) await must(["chown", "-R", "65534", folder]);
    chmodSync(socket, 0o600);
  });
  afterAll(async () => {
    service.kill();
    await removeAll();
    rmSync(folder, { recursive: true });
  });
  const docker = () => ({ GLOVEBOX_CONTAINER_ENGINE: "docker", DOCKER_HOST: `unix://${folder}/socket` });
  mainPath((more) => makeUserHome({ ...settings, ...docker(), ...more }), "container");
});

describe("containers", () => {
  let home;
  afterEach(() => home.close());

  test("a name keeps its whole file system through restart, a kill and new limits", async () => {
    home = makeHome({ ...settings, GLOVEBOX_CONTAINER_MEMORY_MB: "1000", GLOVEBOX_CONTAINER_PROCESSES: "300" });
    home.env.GLOVEBOX_HOME = join(home.folder, 'a, "b"');
    const named = { ...RUNNER, name: "computer" };
    const read = "cat /etc/note /usr/local/note /tmp/note ~/note";
    const limits = "cd /sys/fs/cgroup; cat memory.max memory/memory.limit_in_bytes pids.max pids/pids.max 2>/dev/null";
    const launched = await (await home.serve()).ok("launch_app", named);
    await runInside(launched, "echo a | tee /etc/note /usr/local/note /tmp/note ~/note");
    expect(await runInside(launched, limits)).toBe(`${1000 * 2 ** 20}\n300`);
    expect((await home.cli(["restart", "2"])).code).toBe(0);
    expect(await runInside(launched, read)).toBe("a\na\na\na");

    const instance = inspect(home, 2);
    process.kill(instance.pid(/__supervisor/), "SIGKILL");
    await instance.ended();
    await eventually(async () => (await containers()).length === 0);
    const server = await home.serve({ GLOVEBOX_CONTAINER_PROCESSES: "400" });
    expect((await server.ok("launch_app", named)).display).toBe(":2");
    expect(await runInside(launched, `${read}; ${limits}`)).toBe(`a\na\na\na\n${1000 * 2 ** 20}\n400`);
    await server.ok("close_instance", { instance: 2 });
    const [kept, ...others] = await containers("--all");
    expect([kept, others]).toEqual([expect.stringContaining("-computer-"), []]);
    await removeAll();
    await podman("rmi", `localhost/${kept.replace(/-\w+$/, "")}`);
  });

  test("an unnamed container goes when it closes, and an orphan with the next launch", async () => {
    home = makeHome(settings);
    const server = await home.serve();
    await server.ok("launch_app", RUNNER);
    const [orphan] = await containers();
    process.kill(inspect(home, 2).pid(/__supervisor/), "SIGKILL");
    await eventually(async () => (await server.ok("list_instances")).count === 0);
    await server.ok("launch_app", RUNNER);
    await eventually(async () => !(await containers("--all")).includes(orphan));
    await server.ok("close_instance", { instance: 2 });
    expect(await containers("--all")).toEqual([]);
  });

  test("with GLOVEBOX_SOUND a tone is heard outside", async () => {
    home = makeHome({ ...settings, GLOVEBOX_SOUND: "1" });
    expect(await toneHeardFrom(home, await (await home.serve()).ok("launch_app", RUNNER), 660)).toBe(660);
  });

  test("a missing image is refused with the fix, by a launch and by check", async () => {
    home = makeHome({ ...settings, GLOVEBOX_CONTAINER_IMAGE: "localhost/glovebox-none" });
    const fix = "Run `glovebox install --container`.";
    expect(await (await home.serve()).fails("launch_app", RUNNER)).toMatchObject({ code: "refused", fix });
    expect(runFolders(home)).toEqual([]);
    const { problems } = JSON.parse((await home.cli(["check", "--json"])).stdout);
    expect(problems).toContainEqual(expect.objectContaining({ name: "isolation", fix }));
  });
});
