import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "./programs.ts";

/**
 * Where `install` unpacks Debian's package. Installing that would enable a service for every user, and remove PipeWire
 * from a desktop that has it. A sandbox sees this folder too.
 */
export const UNPACKED_PULSEAUDIO = "/usr/local/lib/glovebox/pulseaudio";

export const findPulseAudio = (): string | undefined =>
  findProgram("pulseaudio") ?? findProgram(join(UNPACKED_PULSEAUDIO, "usr/bin/pulseaudio"));

/** The flags and variables with which an unpacked PulseAudio finds its own libraries. */
export function pulseAudioPaths(program: string): { args: string[]; env: Record<string, string> } {
  const lib = join(UNPACKED_PULSEAUDIO, "usr/lib");
  if (!program.startsWith(`${UNPACKED_PULSEAUDIO}/`) || !existsSync(lib)) return { args: [], env: {} };
  const libraries = readdirSync(lib, { recursive: true, encoding: "utf8" }).filter((name) => name.includes(".so"));
  const folders = [...new Set(libraries.map((name) => join(lib, dirname(name))))].join(":");
  return { args: [`--dl-search-path=${folders}`], env: { LD_LIBRARY_PATH: folders } };
}
