import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { findPulseAudio } from "../../src/base/system/pulseaudio.ts";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { runInside, SCRIPT_RUNNER } from "../support/inside.ts";
import { inspect } from "../support/processes.ts";
import { channel, frequencyOf, heardDuring, playing, RATE, toneHeardFrom } from "../support/sound.ts";
import { asPerson } from "../support/takeover.ts";
import { startBrowser, startView } from "../support/viewer.ts";

setDefaultTimeout(120_000);
const RUNNER = { command: SCRIPT_RUNNER, size: "320x200" };
const home = makeHome({ GLOVEBOX_SOUND: "1", GLOVEBOX_VISION: "none" });
let agent, app;
beforeAll(async () => {
  agent = await home.serve();
  app = await agent.ok("launch_app", RUNNER);
});
afterAll(() => home.close());

const play = (hertz, seconds = 0.5) => runInside(app, playing(app, hertz, seconds));
const captures = async () =>
  (await runInside(app, "pactl list short source-outputs")).split("\n").filter(Boolean).length;

test("a tone arrives on its own channel at 48 kHz, and is captured only while somebody listens", async () => {
  expect(await runInside(app, "pactl list short sinks")).toMatch(/^\d+\tglovebox\t\S+\ts16le 2ch 48000Hz\t\w+$/);
  expect(await captures()).toBe(0);
  const heard = await heardDuring(home, 2, async () => {
    await play(440);
    expect(await captures()).toBe(1);
  });
  expect([frequencyOf(channel(heard, 0)), frequencyOf(channel(heard, 1))]).toEqual([440, 0]);
  await eventually(async () => (await captures()) === 0);
});

test("an app that asks for a tiny buffer gets one that outlasts a busy moment", async () => {
  const command = playing(app, 440, 0.1).replace("--latency-msec=200", "--verbose --latency-msec=10");
  const [, bytes] = /tlength=(\d+)/.exec(await runInside(app, command));
  expect(bytes / 4 / RATE).toBeGreaterThan(0.09);
});

test("a watch-only listener hears nothing of a takeover, and a daemon that dies is started again", async () => {
  const takeover = () => asPerson(home, 2, () => play(500));
  let watched;
  const own = await heardDuring(home, 2, async () => {
    watched = await heardDuring(home, 2, takeover, true);
  });
  expect([frequencyOf(channel(own)), frequencyOf(channel(watched))]).toEqual([500, 0]);
  process.kill(inspect(home, 2).pid(/^\S*pulseaudio /), "SIGKILL");
  await eventually(async () => (await runInside(app, "pactl info")).includes("Default Sink"));
  expect(await toneHeardFrom(home, app, 700)).toBe(700);
});

test.each([
  ["in a sandbox", { GLOVEBOX_ISOLATION: "sandbox" }],
  ["with a blank in its folder's name", { GLOVEBOX_HOME: join(home.folder, "a b:c") }],
])("an instance has sound of its own %s", async (_, settings) => {
  const other = makeHome({ GLOVEBOX_SOUND: "1", ...settings });
  try {
    const launched = await (await other.serve()).ok("launch_app", RUNNER);
    const beside = await heardDuring(home, 2, async () => expect(await toneHeardFrom(other, launched, 880)).toBe(880));
    expect(frequencyOf(channel(beside))).toBe(0);
  } finally {
    await other.close();
  }
});

test("the page plays it after a click on the speaker, and stops at the next", async () => {
  const [view, browser] = await Promise.all([startView(home.env, ["2", "--watch-only"]), startBrowser(home.folder)]);
  try {
    // Whatever goes to the speakers also goes to an analyser.
    await browser.context.addInitScript(() => {
      const { connect } = AudioNode.prototype;
      AudioNode.prototype.connect = function (target) {
        window.analyser ??= new AnalyserNode(this.context, { fftSize: 16_384 });
        if (target === this.context.destination) connect.call(this, window.analyser);
        return connect.call(this, target);
      };
    });
    // The capture for an earlier test's listener lingers for a moment.
    await eventually(async () => (await captures()) === 0);
    const page = await browser.open(view.url);
    const speaker = page.getByRole("button", { name: "Sound" });
    await speaker.waitFor();
    expect(await captures()).toBe(0);
    await speaker.click();
    const loop = runInside(app, `until [ -e heard ]; do ${playing(app, 1000, 1)}; done`);
    const output = () =>
      page.evaluate(() => {
        const levels = new Float32Array(16_384);
        window.analyser?.getFloatTimeDomainData(levels);
        return [...levels].map((level) => level * 0x8000);
      });
    await eventually(async () => frequencyOf(await output()) === 1000, "the page plays the tone");
    await Bun.write(join(app.files_dir, "heard"), "");
    await Promise.all([loop, speaker.click()]);
    await eventually(async () => (await captures()) === 0);
    expect(browser.errors).toEqual([]);
  } finally {
    await Promise.all([browser.close(), view.stop()]);
  }
});

const soundOf = async (path) =>
  channel(await $`ffmpeg -v quiet -i ${path} -f s16le -ar ${RATE} -`.nothrow().arrayBuffer());

async function record(name) {
  const path = join(home.folder, `${name}.webm`);
  const child = spawn(BINARY, ["video", "2", "--out", path], { env: home.env });
  const exited = once(child, "exit");
  await once(child.stderr, "data");
  const begun = performance.now();
  await eventually(async () => (await captures()) === 1);
  const ffmpeg = Number(await $`pgrep -P ${child.pid}`.text());
  const seconds = () => (performance.now() - begun) / 1000;
  const written = async () => (existsSync(path) ? (await soundOf(path)).length / RATE : 0);
  return { path, child, exited, ffmpeg, seconds, written };
}

test("a video has each tone at the time of its picture, also after silence", async () => {
  const video = await record("tones");
  const spans = [];
  for (const [hertz, colour] of [
    [600, "black"],
    [900, "white"],
  ]) {
    const due = video.seconds() + 1;
    await eventually(async () => (await video.written()) > due);
    const from = video.seconds();
    await runInside(app, `printf '\\033]11;${colour}\\007' >/dev/tty; ${playing(app, hertz, 0.5)}`);
    spans.push({ hertz, from, to: video.seconds() + 0.3 });
  }
  video.child.kill("SIGINT");
  expect(await video.exited).toEqual([0, null]);

  const sound = await soundOf(video.path);
  const light = await $`ffmpeg -v quiet -i ${video.path} -vf fps=25,scale=1:1 -f rawvideo -pix_fmt gray -`.bytes();
  expect(Math.abs(sound.length / RATE - light.length / 25)).toBeLessThan(0.2);
  const turnsDark = light.findIndex((level) => level < 100);
  const changes = [turnsDark, light.findIndex((level, at) => at > turnsDark && level > 150)].map((frame) => frame / 25);
  const between = (from, to) => sound.subarray(Math.round(from * RATE), Math.round(to * RATE));
  let quietFrom = 0;
  for (const [at, { hertz, from, to }] of spans.entries()) {
    expect([frequencyOf(between(quietFrom, from - 0.15)), frequencyOf(between(from - 0.15, to))]).toEqual([0, hertz]);
    expect(changes[at]).toBeWithin(from - 0.15, to);
    quietFrom = to;
  }
});

test("a video whose recorder and ffmpeg are both killed still plays, with its sound", async () => {
  const video = await record("killed");
  await play(750);
  const played = video.seconds();
  await eventually(async () => (await video.written()) > played);
  for (const pid of [video.ffmpeg, video.child.pid]) process.kill(pid, "SIGKILL");
  await video.exited;
  expect(frequencyOf(await soundOf(video.path))).toBe(750);
  expect(await $`ffprobe -v quiet -show_entries stream=codec_name -of csv=p=0 ${video.path}`.text()).toBe(
    "vp8\nopus\n",
  );
});

test("without PulseAudio, check, install and a launch each say what the setting needs", async () => {
  const hidden = new Set(
    [findPulseAudio(), "/usr/local/lib/glovebox/pulseaudio/usr/bin/pulseaudio"]
      .filter(existsSync)
      .map((path) => realpathSync(path)),
  );
  const without = ["bwrap", "--dev-bind", "/", "/", ...[...hidden].flatMap((path) => ["--ro-bind", "/dev/null", path])];
  const cli = (args, env) => run([...without, BINARY, ...args], { ...home.env, ...env });
  const [checked, installed, silent, launched] = await Promise.all([
    cli(["check", "--json"]),
    cli(["install", "--dry-run"]),
    cli(["install", "--dry-run"], { GLOVEBOX_SOUND: "0" }),
    cli(["launch-app", "--command", "xterm"]),
  ]);
  expect(JSON.parse(checked.stdout).problems).toContainEqual(
    expect.objectContaining({ name: "pulseaudio", level: "error", fix: "Run: glovebox install --sound" }),
  );
  expect([installed.stderr.includes("pulseaudio"), silent.stderr.includes("pulseaudio")]).toEqual([true, false]);
  expect(launched.stdout + launched.stderr).toContain("GLOVEBOX_SOUND needs PulseAudio");
});
