import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { Failure } from "../base/errors.ts";
import { readIfPresent } from "../base/files.ts";
import { userId } from "../base/settings/folders.ts";
import type { Settings } from "../base/settings/settings.ts";
import { findProgram, selfEnvironment } from "../base/system/programs.ts";

const ANSWER_MS = 40_000;
/** Podman first lowers its own limit on processes to the kernel's, which may be as low as this. */
const HIGHEST_LIMIT = 32_768;

/** Podman's default runtime, crun, fails where both cgroup versions are mounted. */
function runtimeFlags(): string[] {
  const runc = existsSync("/sys/fs/cgroup/unified") && (findProgram("runc") ?? findProgram("/usr/sbin/runc"));
  return runc ? ["--runtime", runc] : [];
}

/** Podman or Docker, through its command line. */
export class Engine {
  readonly name: "podman" | "docker";
  readonly env = selfEnvironment();
  private readonly program: string[];
  private rootless: Promise<boolean> | undefined;

  constructor({ container_engine: engine }: Pick<Settings, "container_engine">) {
    this.name = engine ?? (findProgram("podman") || !findProgram("docker") ? "podman" : "docker");
    const path = findProgram(this.name);
    if (!path) {
      const missing = engine ? `${engine} is not installed` : "neither Podman nor Docker is installed";
      throw new Failure(
        "refused",
        `a container needs an engine, and ${missing}`,
        "Run `glovebox install --container`.",
      );
    }
    this.program = [path, ...(this.name === "podman" ? runtimeFlags() : [])];
    // Rootless Podman keeps its state there, and clients do not all pass the variable.
    const runtime = `/run/user/${userId()}`;
    this.env.XDG_RUNTIME_DIR = existsSync(runtime) ? runtime : undefined;
  }

  argv(...args: string[]): string[] {
    return [...this.program, ...args];
  }

  /** What the command printed. */
  run(args: string[], timeout = ANSWER_MS): Promise<string> {
    const [program = "", ...rest] = this.argv(...args);
    return new Promise((resolve, reject) => {
      execFile(program, rest, { env: this.env, timeout }, (error, stdout, stderr) => {
        if (!error) return resolve(stdout.trim());
        const why = error.killed ? `no answer for ${timeout / 1000} s` : stderr.trim().slice(-1000) || error.message;
        reject(new Failure("backend", `${this.name} ${args[0]} failed: ${why}`, this.fix));
      });
    });
  }

  get fix(): string {
    return `See that \`${this.name} info\` works for you, or choose the other engine with GLOVEBOX_CONTAINER_ENGINE.`;
  }

  /** Podman asks for limits of its own, and fails where those are above what this process may have. */
  limitFlags(): string[] {
    const limits = (this.name === "podman" && userId() === 0 && readIfPresent("/proc/self/limits")) || "";
    return Object.entries({ nofile: "open files", nproc: "processes" }).flatMap(([flag, row]) => {
      const hard = Math.min(HIGHEST_LIMIT, Number(new RegExp(`^Max ${row} +\\S+ +(\\d+)`, "m").exec(limits)?.[1]));
      return hard ? ["--ulimit", `${flag}=${hard}:${hard}`] : [];
    });
  }

  /** Whether root inside a container is this user outside. */
  async rootIsUser(): Promise<boolean> {
    return userId() === 0 || this.isRootless();
  }

  async setsLimits(): Promise<boolean> {
    return existsSync("/sys/fs/cgroup/cgroup.controllers") || !(await this.isRootless());
  }

  async requireImage(image: string): Promise<void> {
    if (await this.run(["images", "--quiet", image])) return;
    throw new Failure("refused", `${this.name} has no image ${image}`, "Run `glovebox install --container`.");
  }

  private async isRootless(): Promise<boolean> {
    if (userId() === 0 || this.name === "podman") return userId() !== 0;
    this.rootless ??= this.run(["info", "--format={{.SecurityOptions}}"]).then((text) => text.includes("rootless"));
    return this.rootless;
  }
}
