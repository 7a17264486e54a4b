import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { greet, listEntries } from "../../src/protocol/registry.ts";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { alive } from "../support/processes.ts";

setDefaultTimeout(120_000);
const [WIDTH, HEIGHT] = [640, 400];
let home, host, server;
beforeAll(async () => {
  host = await startHost({ size: "1000x700", manager: false });
  home = makeHome(host.settings);
  server = await home.serve();
  await server.ok("launch_app", { command: "xterm -bg #0000ff -fg #0000ff -e cat", size: `${WIDTH}x${HEIGHT}` });
});
afterAll(() => Promise.all([home.close(), host.close()]));

/** Resolves once it says that it records. */
async function record(name, ...flags) {
  const path = join(home.folder, `${name}.webm`);
  const child = spawn(BINARY, ["video", "2", "--out", path, ...flags], { env: home.env });
  const exited = once(child, "exit");
  const [line] = await once(child.stderr, "data");
  expect(String(line)).toContain("Recording");
  const begun = performance.now();
  const children = await $`pgrep -P ${child.pid}`.text();
  return {
    path,
    exited,
    pid: child.pid,
    ffmpeg: Number(children),
    seconds: () => (performance.now() - begun) / 1000,
    /** Waits for frames from after now to reach the file. */
    async advance() {
      const now = this.seconds();
      await eventually(async () => existsSync(path) && (await times(path)).at(-1) > now + 0.5);
    },
    async stop() {
      child.kill("SIGINT");
      expect(await exited).toEqual([0, null]);
    },
  };
}

const probe = (path, entries) => $`ffprobe -v quiet -show_entries ${entries} -of csv=p=0 ${path}`.nothrow().text();
const times = async (path) => (await probe(path, "packet=pts_time")).split("\n").filter(Boolean).map(Number.parseFloat);
const duration = async (path) => Number(await probe(path, "format=duration"));

/** Every frame, as a function from a point to the name of its colour. */
async function frames(path) {
  const pixels = await $`ffmpeg -v quiet -i ${path} -vsync passthrough -f rawvideo -pix_fmt rgb24 -`.arrayBuffer();
  const size = WIDTH * HEIGHT * 3;
  expect(pixels.byteLength % size).toBe(0);
  const NAMES = { "000": "black", "001": "blue", 100: "red", 111: "white" };
  return Array.from({ length: pixels.byteLength / size }, (_, index) => (x, y) => {
    const rgb = new Uint8Array(pixels, index * size + (y * WIDTH + x) * 3, 3);
    return NAMES[[...rgb].map((level) => Number(level > 140)).join("")];
  });
}

test("it shows the pointer and each action without typed text, and nothing of a takeover", async () => {
  const video = await record("actions");
  await server.ok("click", { x: 400, y: 100 });
  await video.advance();
  const { link } = await greet(listEntries(join(home.env.GLOVEBOX_HOME, "run"))[0]);
  await link.call("takeControl", {});
  await video.advance();
  await link.call("giveBack", {}).finally(() => link.close());
  await server.ok("type_text", { text: "hunter2" });
  await video.stop();

  const shown = await frames(video.path);
  expect(shown.map((frame) => frame(550, 200)).join(" ")).toMatch(/^(blue )+(black )+blue( blue)*$/);
  expect(shown.map((frame) => frame(400 - 18, 100))).toContain("red");
  expect([shown[0](404, 111), shown.at(-1)(404, 111)]).toEqual(["blue", "black"]);
  const last = join(home.folder, "last.png");
  const captions = `crop=400:160:0:${HEIGHT - 160},scale=800:-1,format=gray,negate`;
  await $`ffmpeg -v quiet -i ${video.path} -vf ${captions} -update 1 ${last}`;
  const read = await $`OMP_THREAD_LIMIT=1 tesseract ${last} - --psm 6`.quiet().text();
  expect(read).toMatch(/type.text text=\(text\)/);
  expect(read).not.toContain("hunter2");
});

test("it keeps the wall clock on a still screen and through a backlog, and is whole however it ends", async () => {
  const instant = await record("at once");
  await instant.stop();
  expect((await frames(instant.path))[0](550, 200)).toBe("blue");

  const [still, stuck, killed, bothKilled] = await Promise.all([
    record("still", "--seconds", "2"),
    record("stuck", "--seconds", "2"),
    record("killed"),
    record("both killed"),
  ]);
  process.kill(stuck.ffmpeg, "SIGSTOP");
  await Promise.all([still.exited, killed.advance(), bothKilled.advance()]);
  process.kill(stuck.ffmpeg, "SIGCONT");
  for (const pid of [killed.pid, bothKilled.ffmpeg, bothKilled.pid]) process.kill(pid, "SIGKILL");
  await Promise.all([stuck.exited, eventually(() => !alive(killed.ffmpeg))]);
  for (const { path } of [still, stuck]) expect(await duration(path)).toBeCloseTo(2, 0.9);
  expect(await duration(killed.path)).toBeGreaterThan(0.5);
  for (const { path } of [still, stuck, killed, bothKilled]) expect((await frames(path)).at(-1)(550, 200)).toBe("blue");
});

test("bad arguments, a full disk and a missing ffmpeg each get their fix", async () => {
  const out = join(home.folder, "refused.webm");
  const codeOf = async (...args) => (await home.cli(["video", ...args])).code;
  expect(await codeOf("2", "--out", out, "--seconds", "0")).toBe(2);
  expect(await codeOf("2", "--out", join(home.folder, "run.mp4"))).toBe(2);
  expect(await codeOf("9", "--out", out)).toBe(3);

  const without = (...args) =>
    run(["bwrap", "--dev-bind", "/", "/", "--ro-bind", "/dev/null", "/usr/bin/ffmpeg", BINARY, ...args], home.env);
  const advice = expect.stringMatching(/ffmpeg.*\n?.*apt-get install.* ffmpeg/);
  expect(await without("video", "2", "--out", out)).toMatchObject({ code: 3, stderr: advice });
  expect(await without("install", "--dry-run")).toMatchObject({ code: 0, stderr: advice });
  expect(existsSync(out)).toBe(false);

  symlinkSync("/dev/full", out);
  const full = await home.cli(["video", "2", "--out", out]);
  expect(full).toMatchObject({ code: 5, stderr: expect.stringContaining("No space left") });
});

test("with no --out, an earlier video is kept", async () => {
  const earlier = join(home.folder, "glovebox-video-2.webm");
  await Bun.write(earlier, "earlier");
  const { stdout } = await run([BINARY, "video", "2", "--seconds", "0.1"], home.env, { cwd: home.folder });
  expect([stdout.trim(), await Bun.file(earlier).text()]).toEqual([earlier.replace("2.webm", "2-2.webm"), "earlier"]);
});

test("it survives a resize, and ends with its instance", async () => {
  const video = await record("resized");
  await host.witness("xdotool", "windowsize", await host.window(2), "900", "300");
  await eventually(async () => (await server.ok("get_screen_size")).width === 900);
  await video.advance();
  await server.ok("close_instance", { instance: 2 });
  expect(await video.exited).toEqual([0, null]);
  const shown = (await frames(video.path)).map((frame) => `${frame(550, 50)} ${frame(300, 150)}`);
  expect(shown[0]).toBe("blue blue");
  expect(shown).toContain("black blue");
});
