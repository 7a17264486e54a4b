import { afterAll, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PixelReader } from "../../src/vision/read.ts";
import { serviceState } from "../../src/vision/service/api.ts";
import { BINARY, eventually, makeHome, PATH, ROOT, run, UNDER_DENO } from "../support/glovebox.ts";
import { drawn, LINES, labelsOf, never, rectangle, settingsOf, text } from "./frames.ts";
import { writeModels } from "./hub.ts";

const home = makeHome({ GLOVEBOX_VISION: "local" });
home.env.GLOVEBOX_MODELS = writeModels(join(home.folder, "models"));
afterAll(() => home.close());

const stripes = Array.from({ length: 60 }, (_, at) => rectangle(8 * at, 100, 4, 100, at % 3 ? "#246" : "#631"));
const scene = await drawn(
  480,
  200,
  text(10, 30, "Inventory"),
  rectangle(0, 100, 480, 100, "#111"),
  ...stripes,
  text(100, 160, "Continue", 26, 'fill="#fff"'),
);
const readWith = (env) => new PixelReader(settingsOf({ ...home.env, ...env })).read(scene, LINES, never);

test("the executable reads text on a texture, with no network and no telemetry", async () => {
  const env = {
    ...home.env,
    XDG_CACHE_HOME: join(home.folder, "cache"),
    GLOVEBOX_VISION_SOCKET: join(home.folder, "s"),
  };
  // Started by hand, so that nothing sets ONNX Runtime's switch for it.
  const offline = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  const sandbox = spawn("bwrap", [...offline, BINARY, "vision-service", "serve"], { env, stdio: "ignore" });
  try {
    const { pid } = await eventually(() => serviceState(env.GLOVEBOX_VISION_SOCKET, 10_000));
    const read = await readWith(env);
    expect([read.via, ...labelsOf(read).sort()]).toEqual(["service", "Continue", "Inventory"]);
    expect(readFileSync(`/proc/${pid}/maps`, "utf8")).toContain("libonnxruntime");
    expect((await home.cli(["vision-service", "stop"], env)).code).toBe(0);
    await eventually(() => sandbox.exitCode === 0);
    // With telemetry on, it keeps a device id and its queue of events in Microsoft/ here.
    expect(readdirSync(env.XDG_CACHE_HOME)).toEqual(["glovebox"]);
  } finally {
    sandbox.kill();
  }
});

test("plain Bun, which cannot switch telemetry off, does not load ONNX Runtime", async () => {
  const argv = [process.execPath, join(ROOT, "src/main.ts"), "install", "local", "--no-packages"];
  expect(await run(argv, home.env)).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("ORT_DISABLE_TELEMETRY=1"),
  });
});

test.each([
  ["the executable", [BINARY]],
  ["Deno", UNDER_DENO],
])("%s parses in-process over MCP", async (_, command) => {
  const server = await home.serve({ GLOVEBOX_VISION_SERVICE: "0" }, command);
  const { instance } = await server.ok("launch_app", { command: "xterm -fa Monospace -fs 14 -e 'echo Hello; cat'" });
  const parse = () => server.ok("parse_screen", { source: "vision", instance });
  await eventually(async () => labelsOf(await parse()).includes("Hello"));
  expect(await parse()).toMatchObject({ vision: "local", via: "in-process" });
  const { vision } = await server.ok("status");
  expect(vision).toMatchObject({
    effective: "local",
    ready: true,
    omniparser: { ready: true, service: { running: false } },
  });
});

test("a file or a device that is asked for and missing fails with its fix", async () => {
  await expect(readWith({ GLOVEBOX_VISION_ICONS: "omniparser" })).rejects.toMatchObject({
    message: expect.stringContaining("icon-detector.onnx is missing"),
    fix: "Run `glovebox install local`.",
  });
  await expect(readWith({ GLOVEBOX_VISION_SERVICE: "0", GLOVEBOX_VISION_DEVICE: "cuda" })).rejects.toThrow(
    "cuda cannot be used",
  );
});

test("check shows the GPU's memory and the choice of device, and fails where that device cannot work", async () => {
  writeFileSync(join(home.folder, "nvidia-smi"), "#!/bin/sh\necho 'Test Card, 8000, 500'\n", { mode: 0o755 });
  const check = (device) => home.cli(["check", "--vision-device", device], { PATH: `${home.folder}:${PATH}` });
  expect(await check("auto")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ok +vision device +Test Card, 500 of 8000 MB free\. The CPU is used: .*are needed/),
  });
  expect(await check("cuda")).toMatchObject({
    code: 5,
    stdout: expect.stringMatching(/error +vision device .*cuda cannot be used.*\n +Set GLOVEBOX_VISION_DEVICE/),
  });
});
