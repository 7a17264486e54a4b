import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { logDropped } from "../base/debug.ts";
import { Failure } from "../base/errors.ts";
import { readIfPresent } from "../base/files.ts";
import { findProgram } from "../base/system/programs.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";
import { accountFiles, confinedGuest, guestProgram, HOME, PROFILE, SYSTEM_PATH } from "./guest-paths.ts";
import {
  type InstanceFolders,
  isWithin,
  makeHostFolders,
  namedProfile,
  profilesOf,
  realPath,
  stagingOf,
} from "./paths.ts";
import type { Runtime, RuntimeInstance } from "./runtime.ts";

/** All of the machine that a sandbox sees, read-only. */
const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt"],
  ...["/var/cache/fontconfig", "/var/lib/libreoffice", "/var/lib/ca-certificates", "/sys/devices/system/cpu"],
];

/** Never root inside, even for root outside: Chromium keeps its own sandbox only for an ordinary user. */
const INSIDE_ID = "1000";

const NAMESPACES = [
  ...["--unshare-all", "--unshare-user", "--uid", INSIDE_ID, "--gid", INSIDE_ID, "--hostname", "glovebox"],
  ...["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"],
];

function bubblewrap(): string {
  const path = findProgram("bwrap");
  if (path) return path;
  throw new Failure("refused", "a sandbox needs bubblewrap, which is not installed", "Run `glovebox install`.");
}

function cannotRun(output: string): Failure {
  const fix =
    readIfPresent("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")?.trim() === "1"
      ? `AppArmor keeps it from user namespaces. Run: echo 'profile bwrap ${findProgram("bwrap")} flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`
      : "It needs user namespaces. Allow them (sudo sysctl -w user.max_user_namespaces=15000, and kernel.unprivileged_userns_clone=1 where that exists), or set GLOVEBOX_ISOLATION=container.";
  return new Failure("refused", `bubblewrap cannot make a sandbox here: ${output || "it printed nothing"}`, fix);
}

function systemMounts(): string[] {
  return SYSTEM_FOLDERS.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const link = stats?.isSymbolicLink() && isWithin(realPath(path), "/usr");
    return link ? ["--symlink", readlinkSync(path), path] : ["--ro-bind-try", path, path];
  });
}

/** What lies in `folder` that not every user may read, such as /etc/shadow. Root could, even without capabilities. */
function secretsIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return [];
      if (!(lstatSync(path).mode & 0o004)) return [path];
      return entry.isDirectory() ? secretsIn(path) : [];
    });
  } catch (cause) {
    logDropped(`looking for private files in ${folder}`, cause);
    return [];
  }
}

/** Covers the secrets of /etc, and the person's folders where those lie among the system's. */
function masks({ folders }: InstanceSpec): string[] {
  const own = [homedir(), ...Object.values(folders)]
    .map(realPath)
    .filter((path) => existsSync(path) && SYSTEM_FOLDERS.some((system) => path.startsWith(`${system}/`)));
  return [...secretsIn("/etc"), ...own].flatMap((path) =>
    lstatSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path],
  );
}

/** Mounts account, host and machine-id files of the sandbox's own over the machine's. */
function identityMounts(runtime: string): string[] {
  const files = {
    ...accountFiles(Number(INSIDE_ID), Number(INSIDE_ID)),
    hosts: "127.0.0.1 localhost glovebox\n::1 localhost\n",
    "machine-id": `${randomBytes(16).toString("hex")}\n`,
  };
  return Object.entries(files).flatMap(([name, content]) => {
    if (!lstatSync(`/etc/${name}`, { throwIfNoEntry: false })?.isFile()) return [];
    writeFileSync(join(runtime, name), content);
    return ["--ro-bind", join(runtime, name), `/etc/${name}`];
  });
}

/** Runs bubblewrap as a launch would, and throws the refusal that a launch would give. */
function probeBubblewrap(): string {
  const options = { env: { PATH: SYSTEM_PATH }, encoding: "utf8", timeout: 10_000 } as const;
  const { status, stderr } = spawnSync(bubblewrap(), [...NAMESPACES, ...systemMounts(), "true"], options);
  if (status !== 0) throw cannotRun(stderr?.trim() ?? "");
  return spawnSync(bubblewrap(), ["--version"], options).stdout.trim();
}

function sandboxInstance(spec: InstanceSpec, host: InstanceFolders): RuntimeInstance {
  const shown = (folder: string) => SYSTEM_FOLDERS.some((system) => isWithin(folder, system));
  const PATH = [
    ...new Set([...(spec.environment.PATH ?? "").split(":").filter(shown), ...SYSTEM_PATH.split(":")]),
  ].join(":");
  return {
    guest: confinedGuest(host.files, spec.environment, PATH),
    hostFiles: host.files,
    async command() {
      const { mounts, argv } = guestProgram();
      const flags = [
        ...NAMESPACES,
        ...systemMounts(),
        ...masks(spec),
        ...identityMounts(host.runtime),
        ...["/tmp", "/var/tmp", "/run"].flatMap((path) => ["--dir", path]),
        ...mounts.flatMap((mount) => ["--ro-bind", ...mount]),
        ...["--bind", host.profile, HOME, "--bind", host.files, host.files, "--chdir", "/"],
      ];
      // Not --clearenv: bubblewrap's own process stays inside, where its environment can be read.
      return { argv: [bubblewrap(), ...flags, ...argv], env: { HOME, PATH } };
    },
    explain(output) {
      probeBubblewrap();
      return new Failure("backend", `the sandbox ended as it started: ${output}`, "Run `glovebox check`.");
    },
  };
}

/**
 * Namespaces made by bubblewrap, with this machine's programs. The kernel is shared and no system call is filtered, so
 * a flaw in it is a way out. Nor is memory limited.
 */
export const sandbox: Runtime = {
  strength: 1,
  confined: true,
  hasWindow: false,
  limitsNetwork: true,
  nestsSandboxes: true,
  persists: true,
  remote: false,
  sharesFiles: true,
  requires: () => ["bwrap", "Xvfb", "openbox", "dbus-daemon"],
  visiblePaths: (folders) => [
    ...SYSTEM_FOLDERS,
    ...guestProgram().mounts.map(([source]) => source),
    stagingOf(folders, "sandbox"),
    profilesOf(folders, "sandbox"),
    // It holds the homes of unnamed instances.
    folders.runtime,
  ],
  probe: () => `sandbox on ${probeBubblewrap()}`,
  prepare: (spec, entry) => sandboxInstance(spec, makeHostFolders(spec, entry)),
  keptProfile: ({ folders, isolation }, name) => ({ root: namedProfile(folders, isolation, name), below: PROFILE }),
};
