import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../base/deadline.ts";
import { Failure } from "../../base/errors.ts";
import { RUN_VARIABLE } from "../../base/system/processes.ts";
import { findPulseAudio, pulseAudioPaths } from "../../base/system/pulseaudio.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import { isListening } from "../../protocol/link.ts";
import { CHANNELS, SAMPLE_RATE } from "../../protocol/sound/format.ts";
import { startChild, startFailure } from "../children.ts";
import { RestartingProcess } from "../restarting-process.ts";
import { SINK, soundFolder } from "./environment.ts";

/** The socket on which the daemon sends what its sink plays, as raw PCM. */
export const MONITOR_SOCKET = "monitor";
const START_MS = 20_000;
const FORMAT = `format=s16le rate=${SAMPLE_RATE} channels=${CHANNELS}`;

/** None of these opens a device or a port. Sockets lie in PULSE_RUNTIME_PATH, which only its owner can enter. */
const MODULES = [
  // With rewinds, a sink runs up to 2 s ahead and takes that back later, which its monitor cannot.
  `module-null-sink sink_name=${SINK} ${FORMAT} norewinds=1`,
  // An idle instance then uses no CPU for sound.
  "module-suspend-on-idle timeout=1",
  `module-simple-protocol-unix socket=${MONITOR_SOCKET} source=${SINK}.monitor record=1 playback=0 ${FORMAT}`,
  // The last, so that all is ready once this listens.
  "module-native-protocol-unix socket=native auth-anonymous=1 auth-cookie-enabled=0",
];

const FLAGS = [
  ...["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disallow-exit"],
  ...["--realtime=no", "--high-priority=no", "--log-target=stderr", "--log-level=error"],
  // Else a mixer app could add the sound card.
  "--disallow-module-loading",
];

/** Starts the instance's own PulseAudio, whose one sink plays nowhere, and starts it again if it dies. */
export async function startPulseAudio({ folders, run }: DesktopSpec): Promise<RestartingProcess> {
  const program = findPulseAudio();
  if (!program) {
    const fix = "Run `glovebox install --sound`, or for a container's image `glovebox install --container`.";
    throw new Failure("backend", "GLOVEBOX_SOUND needs PulseAudio, which is not installed", fix);
  }
  const folder = soundFolder(folders.runtime);
  const config = join(folder, "daemon.conf");
  writeFileSync(config, `default-sample-rate = ${SAMPLE_RATE}\nalternate-sample-rate = ${SAMPLE_RATE}\n`);
  const paths = pulseAudioPaths(program);
  // It reads and writes none of the person's files, and finds no display or bus.
  const env = {
    ...paths.env,
    [RUN_VARIABLE]: run,
    ...{ HOME: folder, PULSE_RUNTIME_PATH: folder, PULSE_STATE_PATH: folder, PULSE_CONFIG: config },
    ...{ DBUS_SESSION_BUS_ADDRESS: "disabled:", DBUS_SYSTEM_BUS_ADDRESS: "disabled:" },
  };
  const argv = [program, ...FLAGS, ...paths.args, ...MODULES.map((module) => `--load=${module}`)];
  return RestartingProcess.start(async () => {
    for (const socket of ["native", MONITOR_SOCKET]) rmSync(join(folder, socket), { force: true });
    const daemon = await startChild(argv, { env });
    const over = new AbortController();
    daemon.exited.then(() => over.abort(startFailure("pulseaudio", daemon)));
    if (await until(() => isListening(join(folder, "native")), { ms: START_MS, every: 10, signal: over.signal }))
      return { ended: daemon.exited };
    daemon.process.kill("SIGKILL");
    throw startFailure("pulseaudio", daemon);
  });
}
