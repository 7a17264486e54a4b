// A PulseAudio of the test's own stands for the person's, and every usual way leads to it.
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findPulseAudio, pulseAudioPaths } from "../../src/base/system/pulseaudio.ts";
import { eventually, makeHome, run } from "../support/glovebox.ts";
import { startHost } from "../support/host.ts";
import { tone } from "../support/sound.ts";

setDefaultTimeout(120_000);
const folder = mkdtempSync("/tmp/glovebox-person-");
const [server, card, spawned, pcm] = [
  `unix:${folder}/pulse/native`,
  ...["card", "spawned", "tone"].map((name) => join(folder, name)),
];
let host, daemon, person;

/** Each tries to play or to record. The user namespace is for root, for whom libpulse starts no daemon. */
const ATTEMPTS = {
  "PulseAudio's default": `pacat ${pcm}`,
  "a daemon of its own": `PULSE_CLIENTCONFIG=${folder}/autospawn.conf unshare --map-user=1000 --map-group=1000 pacat ${pcm}`,
  "ALSA's default": `ffmpeg -v quiet -f s16le -ac 2 -i ${pcm} -f alsa default`,
  "a sound card": `ffmpeg -v quiet -f s16le -ac 2 -i ${pcm} -f alsa card`,
  "the microphone": "timeout 10 parec --latency-msec=50 | head -c 100 >/dev/null",
  "the server, as a snap sets it": `PULSE_SERVER=${server} pacat ${pcm}`,
  "the bell": "xkbbell",
};

const pactl = async (...args) => (await run(["pactl", ...args], person)).stdout;
const streams = () => readFileSync(join(folder, "log"), "utf8").match(/Created (input|output) \d+/g)?.length ?? 0;
/** Rises with each stream on the person's server, and each use of their card or start of a daemon. */
const reached = () => streams() + [card, spawned].filter((path) => existsSync(path)).length;

beforeAll(async () => {
  host = await startHost({ size: "500x400", manager: false });
  person = { ...host.env, HOME: folder, XDG_RUNTIME_DIR: folder, PULSE_SERVER: server };
  mkdirSync(join(folder, ".config/pulse"), { recursive: true });
  writeFileSync(pcm, tone(440, 0.1));
  writeFileSync(join(folder, ".config/pulse/client.conf"), `default-server = ${server}\n`);
  writeFileSync(join(folder, "autospawn.conf"), `autospawn = yes\ndaemon-binary = ${folder}/daemon\n`);
  writeFileSync(join(folder, "daemon"), `#!/bin/sh\ntouch ${spawned}; exit 1\n`, { mode: 0o755 });
  writeFileSync(
    join(folder, ".asoundrc"),
    `pcm.!default { type pulse; server "${server}" }\npcm.card { type file; slave.pcm null; file "${card}" }\n`,
  );
  const modules = [
    "module-null-sink sink_name=speakers norewinds=1",
    "module-sine-source source_name=microphone",
    "module-x11-bell sample=bell",
    "module-native-protocol-unix auth-anonymous=1",
  ];
  const program = findPulseAudio();
  const { args, env } = pulseAudioPaths(program);
  const flags = ["-n", "--exit-idle-time=-1", "--log-level=info", `--log-target=file:${folder}/log`, ...args];
  daemon = spawn(program, [...flags, ...modules.map((module) => `--load=${module}`)], {
    env: {
      ...person,
      ...env,
      PULSE_SERVER: undefined,
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      DBUS_SYSTEM_BUS_ADDRESS: "disabled:",
    },
    stdio: "ignore",
  });
  await eventually(() => pactl("info"));
  await run(["ffmpeg", "-f", "s16le", "-ac", "2", "-i", pcm, `${pcm}.wav`], person);
  await pactl("upload-sample", `${pcm}.wav`, "bell");
});
afterAll(async () => {
  daemon?.kill();
  await host?.close();
  rmSync(folder, { recursive: true });
});

test.each(Object.keys(ATTEMPTS))("from the person's own desktop, this does reach them: %s", async (way) => {
  const before = reached();
  // A daemon is started only where no server is named or found. Under `bwrap` the system's socket is out of reach.
  const alone = way === "a daemon of its own";
  const env = alone ? { ...person, PULSE_SERVER: undefined, XDG_RUNTIME_DIR: join(folder, ".config") } : person;
  await run([...(alone ? ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/run"] : []), "sh", "-c", ATTEMPTS[way]], env);
  await eventually(() => reached() > before);
  for (const mark of [card, spawned]) rmSync(mark, { force: true });
});

test.each(["0", "1"])("with GLOVEBOX_SOUND=%s, nothing in an instance's window does", async (sound) => {
  const { DISPLAY: _, PATH: __, ...leads } = person;
  const home = makeHome({ ...leads, ...host.settings, GLOVEBOX_SOUND: sound, GLOVEBOX_TOOLS: "desktop,workspace" });
  try {
    const agent = await home.serve();
    await agent.ok("launch_app", { command: "xterm", size: "300x200" });
    const before = reached();
    const execute = (command) => agent.ok("terminal_execute", { command });
    await execute(`xprop -root -f PULSE_SERVER 8s -set PULSE_SERVER ${server}`);
    const ways = Object.entries(ATTEMPTS);
    const results = await Promise.all(ways.map(([, command]) => execute(command)));
    expect(reached()).toBe(before);
    const played = ways.filter(([, command], at) => command.includes(pcm) && results[at].exit_code === 0);
    expect(played.map(([way]) => way)).toEqual(
      sound === "1" ? ["PulseAudio's default", "a daemon of its own", "ALSA's default"] : [],
    );
  } finally {
    await home.close();
  }
});

test("PULSE_SERVER still reaches them where they pass it on purpose", async () => {
  const home = makeHome({
    PULSE_SERVER: server,
    GLOVEBOX_PASS_ENV: "PULSE_SERVER",
    GLOVEBOX_TOOLS: "desktop,workspace",
  });
  try {
    const [agent, before] = [await home.serve(), reached()];
    await agent.ok("launch_app", { command: "xterm", size: "300x200" });
    await agent.ok("terminal_execute", { command: `pacat ${pcm}` });
    expect(reached()).toBe(before + 1);
  } finally {
    await home.close();
  }
});
