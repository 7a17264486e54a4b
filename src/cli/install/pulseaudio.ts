import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../../base/errors.ts";
import { UNPACKED_PULSEAUDIO } from "../../base/system/pulseaudio.ts";
import { log } from "../command.ts";

/** Each runs a command as root, and says whether it worked. */
interface Root {
  apt(...args: string[]): boolean;
  run(...argv: string[]): boolean;
}

/** The daemon needs the very version of libpulse that it was built with, so that is unpacked beside it. */
export function unpackPulseAudio({ apt, run }: Root): void {
  log.start(`Unpacking pulseaudio into ${UNPACKED_PULSEAUDIO}, so that it enables no service`);
  const require = (done: boolean, what: string) => {
    if (!done) throw new Failure("backend", `could not ${what}`, "See the lines above, then run this again.");
  };
  const folder = mkdtempSync(join(tmpdir(), "glovebox-pulseaudio-"));
  try {
    // apt's own user cannot write to this folder, which would draw a warning.
    const download = ["-qq", "-o", "APT::Sandbox::User=root", "download", "pulseaudio", "libpulse0"];
    require(spawnSync("apt-get", download, { cwd: folder, stdio: [0, 2, 2] }).status === 0, "download pulseaudio");
    const debs = readdirSync(folder).map((name) => join(folder, name));
    const libraries = debs
      .flatMap((deb) => spawnSync("dpkg-deb", ["--field", deb, "Depends"], { encoding: "utf8" }).stdout.split(","))
      .map((dependency) => dependency.trim())
      .filter((dependency) => dependency.startsWith("lib"));
    const satisfy = ["satisfy", "--no-install-recommends", "--no-remove", "-o", "Dpkg::Use-Pty=0", ...libraries];
    require(apt(...satisfy), "install pulseaudio's libraries");
    const unpacked =
      run("install", "-d", "-m", "755", UNPACKED_PULSEAUDIO) &&
      debs.every((deb) => run("dpkg-deb", "--extract", deb, UNPACKED_PULSEAUDIO));
    require(unpacked, `unpack pulseaudio into ${UNPACKED_PULSEAUDIO}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
