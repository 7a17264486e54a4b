import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../base/errors.ts";
import { shortHash, userId } from "../base/settings/folders.ts";
import { listEntries } from "../protocol/registry.ts";
import type { InstanceSpec } from "../protocol/supervisor.ts";
import { Engine } from "./container-engine.ts";
import { accountFiles, guestProgram, HOME, interior, type Mount, SYSTEM_PATH } from "./guest-paths.ts";
import { keyOf } from "./paths.ts";
import type { Boundary, GuestCommand, Places } from "./runtime.ts";

const COPY_MS = 600_000;
const NO_LIMITS = "The container has no memory or process limit: a rootless engine needs cgroups v2 for those.";
/** Both engines would hand the machine's proxies to a container, passwords included. */
const PROXIES = ["http", "https", "ftp", "all", "no"].flatMap((one) => [`${one}_proxy`, `${one.toUpperCase()}_PROXY`]);

/** The value is a line of CSV. */
function bind([source, target]: Mount, ...options: string[]): string[] {
  const fields = ["type=bind", `source=${source}`, `target=${target}`, ...options];
  return ["--mount", fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join()];
}

/**
 * A guest in a container, which is made once and started for each run. Its name is `glovebox-HOME-KEY-LAYOUT`: hashes
 * tell one glovebox home's containers from another's, and say with which flags this one was made.
 */
export class ContainerBoundary implements Boundary {
  readonly inside: Boundary["inside"];
  private readonly engine: Engine;
  private readonly prefix: string;
  private readonly stem: string;
  private name: string | undefined;

  constructor(
    private readonly spec: InstanceSpec,
    private readonly places: Places,
  ) {
    const TZ = Intl.DateTimeFormat().resolvedOptions().timeZone;
    this.inside = interior(places, { TZ, ...spec.environment }, SYSTEM_PATH);
    this.engine = new Engine(spec.container);
    this.prefix = `glovebox-${shortHash(spec.folders.profiles)}-`;
    this.stem = `${this.prefix}${keyOf(spec)}`;
  }

  async command(): Promise<GuestCommand> {
    const { engine, stem, spec } = this;
    const [all, running, flags] = await Promise.all([this.list("--all"), this.list(), this.flags()]);
    const start = ["/usr/bin/tini", "--", ...guestProgram().argv];
    const name = `${stem}-${shortHash(JSON.stringify([flags, start]))}`;
    const own = all.filter((one) => one.slice(0, one.lastIndexOf("-")) === stem);
    const earlier = own.filter((one) => one !== name);
    for (const one of own) if (running.includes(one)) await this.kill(one);
    this.name = name;
    if (!own.includes(name)) {
      // Mounts and limits are fixed when a container is made, so new ones take a copy of its file system.
      const image = earlier[0] ? `localhost/${stem}` : spec.container.image;
      if (earlier[0]) await engine.run(["commit", earlier[0], image], COPY_MS);
      const create = ["create", "--name", name, ...flags, ...engine.limitFlags(), "--entrypoint", start[0] ?? ""];
      await engine.run([...create, image, ...start.slice(1)]).catch(async (cause) => {
        await engine.requireImage(image);
        throw cause;
      });
    }
    if (earlier.length) await this.remove(earlier);
    this.sweep(all);
    const warnings = (await engine.setsLimits()) ? [] : [NO_LIMITS];
    return { argv: engine.argv("start", "--attach", "--interactive", name), env: engine.env, warnings };
  }

  explain(output: string): Failure {
    return new Failure("backend", `the container ended as it started: ${output}`, this.engine.fix);
  }

  async halt(): Promise<void> {
    if (this.name) await this.kill(this.name);
  }

  async discard(): Promise<void> {
    if (this.name && !this.spec.person && !this.spec.name) await this.remove([this.name]);
  }

  private async flags(): Promise<string[]> {
    const { memoryMb, processes } = this.spec.container;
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
      ...bind([this.places.files, this.places.files]),
      ...((await this.engine.rootIsUser()) ? ["--user=0:0"] : this.asUser()),
    ];
  }

  /** Under an engine that runs as root, the staging folder's files are the person's only if their id is used. */
  private asUser(): string[] {
    const [uid, gid] = [userId(), process.getgid?.() ?? 0];
    const accounts = Object.entries(accountFiles(uid, gid)).flatMap(([name, content]) => {
      const path = join(this.places.profile, name);
      writeFileSync(path, content, { mode: 0o644 });
      return bind([path, `/etc/${name}`], "readonly");
    });
    return [`--user=${uid}:${gid}`, ...accounts];
  }

  private async list(...flags: string[]): Promise<string[]> {
    const output = await this.engine.run(["ps", ...flags, `--filter=name=${this.prefix}`, "--format={{.Names}}"]);
    return output.split("\n").filter((name) => name.startsWith(this.prefix));
  }

  /** Removes the unnamed containers whose instances were killed. A run has its folder before it has a container. */
  private sweep(names: string[]): void {
    const runs = listEntries(this.spec.folders.runtime).map(({ run }) => run);
    const orphans = names.filter((name) => {
      const run = /^([0-9a-f]{12})-[0-9a-f]{10}$/.exec(name.slice(this.prefix.length))?.[1];
      return run && !runs.includes(run);
    });
    if (orphans.length) this.remove(orphans);
  }

  private async kill(name: string): Promise<void> {
    await this.engine.run(["stop", "-t", "0", name]).catch(() => {});
  }

  private async remove(names: string[]): Promise<void> {
    await this.engine.run(["rm", "--force", ...names]).catch(() => {});
  }
}
