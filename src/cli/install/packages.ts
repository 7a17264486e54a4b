import { spawnSync } from "node:child_process";
import { join } from "shlex";
import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { userId } from "../../base/settings/folders.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { snapsCanRun } from "../../base/system/app-command.ts";
import { askVersion, installedChromiums } from "../../base/system/browsers.ts";
import { NEEDS, PACKAGERS, type Packager } from "../../base/system/needs.ts";
import { findProgram, searchPath } from "../../base/system/programs.ts";
import { wantedNeeds } from "../../runtimes/needs.ts";
import { runtimeOf } from "../../runtimes/registry.ts";
import { log } from "../command.ts";
import { unpackPulseAudio } from "./pulseaudio.ts";

const INSTALL: Record<Packager, string> = {
  "apt-get": "apt-get install --no-install-recommends",
  dnf: "dnf install",
  pacman: "pacman -S --needed",
  zypper: "zypper install",
};
const APT = ["apt-get", "-qq", "-y", "-o", "DPkg::Lock::Timeout=300"];

const NO_SNAP =
  "Ubuntu's Chromium is a snap, which needs snapd and your own systemd, and runs in no sandbox or container. Install the .deb of Google Chrome, Brave, Edge or Vivaldi.";

export const systemPackager = (): Packager | undefined => PACKAGERS.find((name) => findProgram(name));

/** What a command prints; undefined where it fails. */
function output(name: string, ...args: string[]): string | undefined {
  const env = { ...process.env, LC_ALL: "C" };
  const ran = spawnSync(findProgram(name) ?? name, args, { env, encoding: "utf8", timeout: 20_000 });
  if (ran.status === 0) return ran.stdout;
  logDropped(`running ${name}`, ran.error ?? ran.stderr);
  return undefined;
}

/**
 * A stub does not count, nor a snap that cannot run, nor Firefox, since scripts rely on `install` for Chromium. Whether a
 * browser that the person chose works is for `check`.
 */
const browserAnswers = (settings: Settings): boolean =>
  settings.browser !== undefined ||
  installedChromiums(runtimeOf(settings).confined).some(({ argv, fault }) => !fault && askVersion(argv).version);

export const missingNeeds = (settings: Settings): string[] =>
  wantedNeeds(settings)
    .filter(([name, { present }]) => (name === "browser" ? !browserAnswers(settings) : !present()))
    .map(([name]) => name)
    .filter((name) => !NEEDS[name]?.optional);

/** Debian has Chromium as a package. Ubuntu has only one that fetches the snap. */
function aptBrowser(settings: Settings): string[] {
  const policy = output("apt-cache", "policy", "chromium", "chromium-browser") ?? "";
  const offered = (name: string) => new RegExp(`^${name}:\\n.*\\n +Candidate: \\d`, "m").test(policy);
  if (offered("chromium") || !offered("chromium-browser")) return ["chromium"];
  return snapsCanRun() && !runtimeOf(settings).confined ? ["chromium-browser"] : [];
}

const packagesFor = (needs: string[], packager: Packager, settings: Settings): string[] =>
  needs.flatMap((name) =>
    name === "browser" && packager === "apt-get"
      ? aptBrowser(settings)
      : (NEEDS[name]?.packages[PACKAGERS.indexOf(packager)]?.split(" ") ?? []),
  );

/** What a person would type to get these. */
export function installAdvice(needs: string[], settings: Settings): string {
  const packager = systemPackager();
  if (!packager) return `Install ${needs.join(", ")} with your package manager.`;
  if (packager === "apt-get" && needs.includes("pulseaudio")) return "Run: glovebox install --sound";
  const packages = packagesFor(needs, packager, settings);
  return packages.length ? `Run: ${userId() ? "sudo " : ""}${INSTALL[packager]} ${packages.join(" ")}` : NO_SNAP;
}

export function installWithApt(needs: string[], settings: Settings): void {
  // Without a terminal, sudo must fail rather than ask.
  const sudo = userId() === 0 ? [] : ["sudo", ...(process.stdin.isTTY ? [] : ["-n"])];
  const run = (...argv: string[]) => {
    const [program = "", ...rest] = [...sudo, "env", "DEBIAN_FRONTEND=noninteractive", ...argv];
    const env = { ...process.env, PATH: `${searchPath()}:/usr/sbin:/sbin` };
    return spawnSync(program, rest, { env, stdio: ["inherit", "ignore", "inherit"] }).status === 0;
  };
  const apt = (...args: string[]) => run(...APT, ...args);
  if (sudo.length && spawnSync("sudo", [...sudo.slice(1), "true"], { stdio: "inherit" }).status !== 0) {
    throw new Failure(
      "refused",
      "installing packages needs root, and sudo did not give it",
      installAdvice(needs, settings),
    );
  }
  if (!apt("update")) log.warn("apt could not update its lists, so the ones that it has are used.");
  if (needs.includes("pulseaudio")) unpackPulseAudio({ apt, run });
  const packages = packagesFor(needs, "apt-get", settings).filter((name) => name !== "pulseaudio");
  if (packages.length === 0) return;
  log.start(`Installing ${join(packages)}`);
  if (!apt("install", "--no-install-recommends", "-o", "Dpkg::Use-Pty=0", ...packages)) {
    throw new Failure("backend", "apt could not install the packages", installAdvice(needs, settings));
  }
}
