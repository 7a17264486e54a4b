import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { dropped } from "../base/debug.ts";
import { Failure, quote } from "../base/errors.ts";
import { shortHash, userId } from "../base/settings/folders.ts";
import type { ProfilePlace } from "../protocol/logins/profile-files.ts";
import { listEntries } from "../protocol/registry.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";
import { Engine } from "./container-engine.ts";
import { accountFiles, confinedGuest, guestProgram, HOME, type Mount, PROFILE, SYSTEM_PATH } from "./guest-paths.ts";
import { folderName, type InstanceFolders, keyOf, makeHostFolders, stagingOf } from "./paths.ts";
import type { GuestCommand, Runtime, RuntimeInstance } from "./runtime.ts";

const COPY_MS = 600_000;
const NO_LIMITS = "The container has no memory or process limit: a rootless engine needs cgroups v2 for those.";
/** Both engines would hand the machine's proxies to a container, passwords included. */
const PROXIES = ["http", "https", "ftp", "all", "no"].flatMap((one) => [`${one}_proxy`, `${one.toUpperCase()}_PROXY`]);

/** The flags of a bind mount. The engines read the value of `--mount` as a line of CSV. */
function bind([source, target]: Mount, ...options: string[]): string[] {
  const fields = ["type=bind", `source=${source}`, `target=${target}`, ...options];
  return ["--mount", fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join()];
}

const prefixOf = ({ folders }: InstanceSpec) => `glovebox-${shortHash(folders.profiles)}-`;
const stemOf = (name: string) => name.slice(0, name.lastIndexOf("-"));

async function listContainers(engine: Engine, prefix: string, ...flags: string[]): Promise<string[]> {
  const output = await engine.run(["ps", ...flags, `--filter=name=${prefix}`, "--format={{.Names}}"]);
  return output.split("\n").filter((name) => name.startsWith(prefix));
}

/** The engine copies the folder out of the stopped container, caches and all, and leaves its links as links. */
async function copyProfileOut(spec: InstanceSpec, name: string, scratch: string): Promise<ProfilePlace> {
  const engine = new Engine(spec.settings);
  const stem = `${prefixOf(spec)}${folderName(name)}`;
  const kept = (await listContainers(engine, stem, "--all")).find((one) => stemOf(one) === stem);
  if (!kept) {
    const fix = `Call launch_app with name=${quote(name)} and log in there first.`;
    throw new Failure("not-found", `${engine.name} has no container of the name ${quote(name)}`, fix);
  }
  await engine.run(["cp", `${kept}:${HOME}/${PROFILE}`, scratch]).catch((cause: Failure) => {
    // A name that never started a browser has no such folder.
    if (!/no such file|could not (be )?f(ou|i)nd/i.test(cause.message)) throw cause;
  });
  return { root: scratch, below: PROFILE };
}

/**
 * A guest in a container, which is made once and started for each run. Its name is `glovebox-HOME-KEY-LAYOUT`: hashes
 * tell one glovebox home's containers from another's, and say with which flags this one was made.
 */
class ContainerInstance implements RuntimeInstance {
  readonly guest: RuntimeInstance["guest"];
  readonly hostFiles: string;
  private readonly engine: Engine;
  private readonly prefix: string;
  private readonly stem: string;
  private name: string | undefined;

  constructor(
    private readonly spec: InstanceSpec,
    private readonly host: InstanceFolders,
  ) {
    const TZ = Intl.DateTimeFormat().resolvedOptions().timeZone;
    this.hostFiles = host.files;
    this.guest = confinedGuest(host.files, { TZ, ...spec.environment }, SYSTEM_PATH);
    this.engine = new Engine(spec.settings);
    this.prefix = prefixOf(spec);
    this.stem = `${this.prefix}${keyOf(spec)}`;
  }

  async command(): Promise<GuestCommand> {
    const { engine, stem, spec } = this;
    const [all, running, flags] = await Promise.all([this.list("--all"), this.list(), this.flags()]);
    const start = ["/usr/bin/tini", "--", ...guestProgram().argv];
    const name = `${stem}-${shortHash(JSON.stringify([flags, start]))}`;
    const own = all.filter((one) => stemOf(one) === stem);
    const earlier = own.filter((one) => one !== name);
    for (const one of own) if (running.includes(one)) await this.stop(one);
    this.name = name;
    if (!own.includes(name)) {
      // Mounts and limits are fixed when a container is made, so new ones take a copy of its file system.
      const image = earlier[0] ? `localhost/${stem}` : spec.settings.container_image;
      if (earlier[0]) await engine.run(["commit", earlier[0], image], COPY_MS);
      const create = ["create", "--name", name, ...flags, ...engine.limitFlags(), "--entrypoint", start[0] ?? ""];
      await engine.run([...create, image, ...start.slice(1)]).catch(async (cause) => {
        await engine.requireImage(image);
        throw cause;
      });
    }
    if (earlier.length) await this.remove(earlier);
    this.removeOrphans(all);
    const warnings = (await engine.setsLimits()) ? [] : [NO_LIMITS];
    return { argv: engine.argv("start", "--attach", "--interactive", name), env: engine.env, warnings };
  }

  explain(output: string): Failure {
    return new Failure("backend", `the container ended as it started: ${output}`, this.engine.fix);
  }

  async kill(): Promise<void> {
    if (this.name) await this.stop(this.name);
  }

  async discard(): Promise<void> {
    if (this.name && !this.spec.person && !this.spec.name) await this.remove([this.name]);
  }

  private async flags(): Promise<string[]> {
    const { container_memory_mb: memoryMb, container_processes: processes } = this.spec.settings;
    return [
      ...["--interactive", "--pull=never", "--network=none", "--hostname=glovebox", "--add-host=glovebox:127.0.0.1"],
      ...["--cap-drop=ALL", "--security-opt=no-new-privileges"],
      // SELinux would otherwise have to relabel the executable and the staging folder.
      "--security-opt=label=disable",
      ...[`--memory=${memoryMb}m`, `--memory-swap=${memoryMb}m`, `--pids-limit=${processes}`, "--shm-size=1g"],
      // The standard output is the link, and a log of it would hold every screenshot.
      "--log-driver=none",
      ...[...PROXIES.map((name) => `${name}=`), `HOME=${HOME}`, `PATH=${SYSTEM_PATH}`].map((one) => `--env=${one}`),
      ...guestProgram().mounts.flatMap((mount) => bind(mount, "readonly")),
      ...bind([this.host.files, this.host.files]),
      ...((await this.engine.rootIsUser()) ? ["--user=0:0"] : this.asUser()),
    ];
  }

  /** Under an engine that runs as root, the staging folder's files are the person's only if their id is used. */
  private asUser(): string[] {
    const [uid, gid] = [userId(), process.getgid?.() ?? 0];
    const accounts = Object.entries(accountFiles(uid, gid)).flatMap(([name, content]) => {
      const path = join(this.host.profile, name);
      writeFileSync(path, content, { mode: 0o644 });
      return bind([path, `/etc/${name}`], "readonly");
    });
    return [`--user=${uid}:${gid}`, ...accounts];
  }

  private list(...flags: string[]): Promise<string[]> {
    return listContainers(this.engine, this.prefix, ...flags);
  }

  /** Removes the unnamed containers whose instances were killed. A run has its folder before it has a container. */
  private removeOrphans(names: string[]): void {
    const runs = listEntries(this.spec.folders.runtime).map(({ run }) => run);
    const orphans = names.filter((name) => {
      const run = /^([0-9a-f]{12})-[0-9a-f]{10}$/.exec(name.slice(this.prefix.length))?.[1];
      return run && !runs.includes(run);
    });
    if (orphans.length) this.remove(orphans);
  }

  private async stop(name: string): Promise<void> {
    await this.engine.run(["stop", "-t", "0", name]).catch(dropped("stopping a container"));
  }

  private async remove(names: string[]): Promise<void> {
    await this.engine.run(["rm", "--force", ...names]).catch(dropped("removing containers"));
  }
}

/** A Podman or Docker container of the image that `install --container` builds, with programs of its own. */
export const container: Runtime = {
  strength: 2,
  confined: true,
  hasWindow: false,
  limitsNetwork: true,
  nestsSandboxes: false,
  persists: true,
  remote: false,
  sharesFiles: true,
  browser: "chromium",
  requires: () => ["container-engine"],
  visiblePaths: (folders) => [stagingOf(folders, "container"), ...guestProgram().mounts.map(([source]) => source)],
  async probe(settings) {
    const engine = new Engine(settings);
    await engine.requireImage(settings.container_image);
    return `container of ${settings.container_image} on ${engine.name}`;
  },
  prepare: (spec, entry) => new ContainerInstance(spec, makeHostFolders(spec, entry)),
  keptProfile: copyProfileOut,
};
