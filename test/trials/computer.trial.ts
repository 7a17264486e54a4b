// deploy/compose.yaml as a person uses it: built from the clone by Compose, and driven through `docker exec`. The engine
// is Podman, as root. The computer runs in a network namespace of the trial's own, which has no way out.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { buildTrustingBase, must, STORE, storageIn } from "../support/containers.ts";
import { eventually, makeHome, PATH, ROOT, run } from "../support/glovebox.ts";

const BUILD_MS = 3_600_000;
const store = `${STORE}-computer`;
const home = makeHome();
const path = (name) => join(home.folder, name);
const shared = path("Ana's files");
const env = {
  HOME: home.folder,
  PATH: `${PATH}:/usr/sbin:/sbin`,
  ...storageIn(store),
  CONTAINERS_CONF: path("containers.conf"),
  DOCKER_HOST: `unix://${path("socket")}`,
  // As `podman compose` sets it: Podman has no BuildKit.
  DOCKER_BUILDKIT: "0",
  SHARED_FOLDER: shared,
};
/** The README's entry. */
const ENTRY = JSON.parse(/\{.*"docker".*\}$/m.exec(readFileSync(join(ROOT, "README.md"), "utf8"))[0]).mcpServers
  .glovebox;
const SITE = `Bun.serve({ port: 8000, fetch: ({ url, headers }) =>
  url.endsWith("/report.txt")
    ? new Response("from the site", { headers: { "content-disposition": "attachment" } })
    : new Response(
        "<title>Shop</title><h1>" + (headers.get("cookie") ?? "Nobody") + "</h1><a href=/login>Log in</a> <a href=/report.txt>Report</a> " +
        "<input type=file onchange='files[0].text().then((text) => document.body.append(text))'><label>Note <input></label>",
        { headers: { "content-type": "text/html", ...(url.endsWith("/login") && { "set-cookie": "user=ana; Max-Age=9999" }) } },
      ) })`;
const SITE_URL = "http://host.containers.internal:8000/";

let base, composeProgram, engine, site;
const compose = (...args) => must([composeProgram, "-f", join(ROOT, "deploy/compose.yaml"), ...args], env);
const docker = (...args) => must(["docker", ...args], env);
/** A command on the machine that the engine runs on. */
const onHost = (...argv) => ["nsenter", `--net=/proc/${engine.pid}/ns/net`, ...argv];

async function installCompose() {
  const [rattler, folder] = [join(ROOT, ".tools/rattler"), join(ROOT, ".tools/compose")];
  const program = join(folder, "bin/docker-compose");
  if (existsSync(program)) return program;
  const python = (...args) => must(["/usr/bin/python3", ...args], { ...process.env, PYTHONPATH: rattler });
  await python("-m", "pip", "install", "--quiet", "--upgrade", "--target", rattler, "py-rattler==0.28.0");
  await python(join(ROOT, "test/support/install-from-conda.py"), "docker-compose", folder);
  return program;
}

async function startEngine(...prefix) {
  const [program, ...args] = [...prefix, "podman", "system", "service", "--time=0", env.DOCKER_HOST];
  const service = spawn(program, args, { env, stdio: "ignore" });
  await eventually(async () => (await run(["docker", "version"], env)).code === 0, "the engine answers", 60_000);
  return service;
}

async function stop(service) {
  service?.kill();
  await eventually(() => !service || service.exitCode !== null || service.signalCode);
}

/** Resolves to the link of the live view, once there are this many in the log. */
const linkNumber = (count) =>
  eventually(async () => (await docker("logs", "glovebox")).match(/^http:\S+/gm)?.[count - 1], "the link", 120_000);

async function openSite() {
  const agent = await home.serve(env, [ENTRY.command, ...ENTRY.args]);
  await agent.ok("browser", { action: "navigate", url: SITE_URL });
  return agent;
}
const textOf = async (agent) => (await agent.ok("browser", { action: "text" })).text;

beforeAll(async () => {
  if (process.getuid() !== 0) throw new Error("This trial needs root, for its network namespace.");
  const limits = '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]';
  const network = `[network]\nnetwork_config_dir = "${path("networks")}"`;
  writeFileSync(env.CONTAINERS_CONF, `${limits}\n[engine]\nruntime = "runc"\n${network}\n`);
  mkdirSync(shared);
  composeProgram = await installCompose();
  base = await buildTrustingBase(store, env);
}, BUILD_MS);

afterAll(async () => {
  site?.kill();
  if (engine) await compose("down", "--volumes");
  await stop(engine);
  await home.close();
}, 120_000);

/** On this machine's network, which reaches the packages. */
async function build(image, { args, target } = {}) {
  const builder = await startEngine();
  const override = {
    services: { computer: { image, build: { network: "host", target, args: { BASE: base, ...args } } } },
  };
  writeFileSync(path("override.json"), JSON.stringify(override));
  await compose("-f", path("override.json"), "build").finally(() => stop(builder));
}

/** The processor that an executable in an image is for, by its ELF header. */
async function processorOf(image, file) {
  const header = ["--skip-bytes=18", "--read-bytes=2", "--format=u2", "--address-radix=n", file];
  const number = await must(
    ["podman", "run", "--rm", "--pull=never", "--network=none", "--entrypoint=od", image, ...header],
    env,
  );
  return { 62: "x64", 183: "arm64" }[number];
}

test(
  "Compose builds the image from the clone",
  async () => {
    await build();
    expect(await processorOf("localhost/glovebox-computer", "/usr/local/bin/glovebox")).toBe(process.arch);
  },
  BUILD_MS,
);

test(
  "the image's executable is compiled for arm64 with no emulation",
  async () => {
    await build("localhost/glovebox-trial-arm64", { target: "binary", args: { TARGETARCH: "arm64" } });
    expect(await processorOf("localhost/glovebox-trial-arm64", "/glovebox")).toBe("arm64");
  },
  BUILD_MS,
);

test("a shared folder that the computer cannot write to gets its cause and fix", async () => {
  engine = await startEngine("unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh");
  const [program, ...args] = onHost(process.execPath, "-e", SITE);
  site = spawn(program, args, { stdio: "ignore" });
  await compose("up", "--detach");
  await eventually(async () =>
    /cannot write to the shared folder\n./.test((await run(["docker", "logs", "glovebox"], env)).stderr),
  );
  await compose("down");
});

test("the README's entry drives the browser, and files cross the shared folder both ways", async () => {
  chownSync(shared, 1000, 1000);
  await compose("up", "--detach");
  await linkNumber(1);
  expect(await docker("exec", "glovebox", "glovebox", "check")).toContain("This set-up works.");
  const agent = await openSite();
  expect(await textOf(agent)).toContain("Nobody");
  await agent.ok("click_element", { text: "Log in", observe: "changes" });
  await agent.ok("click_element", { text: "Report" });
  await eventually(() => existsSync(join(shared, "1/report.txt")));
  expect(readFileSync(join(shared, "1/report.txt"), "utf8")).toBe("from the site");
  writeFileSync(join(shared, "1/mine.txt"), "From the person");
  await agent.ok("upload_file", { filepath: "mine.txt" });
  await eventually(async () => (await textOf(agent)).includes("From the person"));
  await agent.ok("launch_app", {
    command: "xterm -fa Monospace -fs 16 -e sh -c 'echo Terminal ready; cat'",
    size: "600x400",
  });
  expect((await agent.ok("wait_for_text", { text: "Terminal ready", instance: 2, timeout_ms: 45_000 })).timed_out).toBe(
    false,
  );
  await agent.ok("fill", { label: "Note", value: "By the agent, ", instance: 1 });
});

test("the live view is on the host's loopback alone, and a person types through it", async () => {
  const link = await linkNumber(1);
  const reaches = async (address) =>
    (await run(onHost("curl", "--silent", "--noproxy", "*", `http://${address}:7380/`), env)).code === 0;
  const addresses = (await must(onHost("hostname", "-I"), env)).split(" ").filter((one) => !one.includes(":"));
  expect([await reaches("127.0.0.1"), ...(await Promise.all(addresses.map(reaches)))]).toEqual([true, false]);

  const executablePath = path("browser");
  writeFileSync(executablePath, `#!/bin/sh\nexec ${onHost("chromium").join(" ")} "$@"\n`, { mode: 0o755 });
  const browser = await chromium.launch({ executablePath, env: { PATH, HOME: home.folder } });
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    await page.goto(link);
    await page.getByRole("button", { name: "Take control" }).click();
    await page.getByRole("button", { name: "Give back" }).waitFor();
    await page.keyboard.type("by the person");
    await page.getByRole("button", { name: "Give back" }).click();
    await page.getByRole("button", { name: "Take control" }).waitFor();
    const agent = await home.serve(env, [ENTRY.command, ...ENTRY.args]);
    expect((await agent.ok("read_element", { label: "Note" })).raw).toContain("By the agent, by the person");
    await page.screenshot({ path: join(store, "view.png") });
    console.log(`The live view: ${join(store, "view.png")}`);
  } finally {
    await browser.close();
  }
});

test("the login outlasts a new container, and a killed one", async () => {
  await compose("down");
  await compose("up", "--detach");
  await linkNumber(1);
  expect(await textOf(await openSite())).toContain("user=ana");
  await docker("kill", "glovebox");
  await compose("up", "--detach");
  await linkNumber(2);
  expect(await textOf(await openSite())).toContain("user=ana");
});
