// Sound libraries look for a server in many places: the person's configuration, a property of the X root window, a
// socket of the whole system, a daemon that they start themselves, and last the sound card. These variables end each
// search at the instance. They do not stop a program that opens a device in /dev, or that sets them anew.
import { mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DesktopSpec } from "../../protocol/guest.ts";

export const SINK = "glovebox";
/** A browser asks for a far smaller buffer. That runs dry on a busy machine, and its films then stutter and slow down. */
const BUFFER_MS = 200;
/** Where PulseAudio's clients, and Flatpak, would look by themselves. */
export const soundFolder = (runtime: string): string => join(runtime, "xdg", "pulse");

/** It replaces the system's configuration, so that `hw:0` and the like are not even defined. */
const ALSA_TO_PULSE = ["pcm.default", "pcm.pulse", "ctl.default", "ctl.pulse"]
  .map((name) => `${name} { type pulse }\n`)
  .join("");

/** Two of the variables are lists, with no way to quote a blank or colon. Such a folder is reached by a descriptor. */
const plainPath = (folder: string): string =>
  /[\s:]/.test(folder) ? `/proc/${process.pid}/fd/${openSync(folder, "r")}` : folder;

/** Without sound nothing listens at these places, and apps behave as on a machine with no sound card. */
export function soundEnvironment({ sound, folders, environment }: DesktopSpec): Record<string, string> {
  // Whoever passes this with GLOVEBOX_PASS_ENV means apps to use that server.
  if (!sound && environment.PULSE_SERVER) return {};
  const folder = soundFolder(folders.runtime);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, "alsa.conf"), sound ? ALSA_TO_PULSE : "");
  const path = plainPath(folder);
  const own = {
    PULSE_SERVER: `unix:${path}/native`,
    // A snap's start script sets PULSE_SERVER to the person's. That server has no devices of these names.
    PULSE_SINK: SINK,
    PULSE_SOURCE: `${SINK}.monitor`,
    ALSA_CONFIG_PATH: `${path}/alsa.conf`,
    // With a whole path, PipeWire's clients do not go on to the system's socket.
    PIPEWIRE_REMOTE: `${path}/no-pipewire`,
    JACK_DEFAULT_SERVER: "glovebox-no-jack",
    JACK_NO_START_SERVER: "1",
  };
  if (sound) return { PULSE_LATENCY_MSEC: environment.PULSE_LATENCY_MSEC ?? `${BUFFER_MS}`, ...own };
  return Object.fromEntries(Object.entries(own).filter(([name]) => !(name in environment)));
}
