import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { sleep, within } from "../../base/deadline.ts";
import { Failure, messageOf, quote } from "../../base/errors.ts";
import { browserFamily, installedBrowser } from "../../base/system/browsers.ts";
import { liveProcesses, processState } from "../../base/system/processes.ts";
import { findProgram } from "../../base/system/programs.ts";
import type { Launched } from "../../protocol/desktop.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { Browsers } from "../browser/browsers.ts";
import { type Child, type ChildOptions, startChild } from "../children.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";
import type { Staging } from "../workspace/staging.ts";
import { BrowserLauncher } from "./browser-launcher.ts";
import { isolationFlags } from "./browser-profile.ts";
import { defaultHandler } from "./file-handler.ts";
import { profileFlags } from "./profiles.ts";

const WINDOW_MS = 35_000;
/** An app that has used no CPU for this long is not about to open a window. */
const IDLE_MS = 5000;
/** How long a window may take once its launcher has handed over to a running copy and gone. */
const HANDOVER_MS = 2000;
const EXIT_MS = 1000;
const PASSING_TYPES = ["splash", "dock", "desktop", "notification"];

/** Starts apps on the display, and waits for their windows. */
export class Apps {
  private readonly launcher: BrowserLauncher;
  private readonly sessions = new Set<number>();
  /** The launched apps of whose end no caller has heard, with their names. */
  private readonly launched = new Map<Child, string>();

  constructor(
    private readonly spec: DesktopSpec,
    private readonly options: ChildOptions,
    private readonly staging: Staging,
    private readonly browsers: Browsers,
    private readonly windows: Windows,
    private readonly arranger: Arranger,
  ) {
    this.launcher = new BrowserLauncher(spec, browsers);
  }

  /** Starts the instance's own browser. False where none is installed. */
  async launchBrowser(signal: AbortSignal): Promise<boolean> {
    const program = installedBrowser();
    if (program) await this.launch([program], signal);
    return program !== undefined;
  }

  close(): Promise<void> {
    return this.launcher.close();
  }

  async launch(argv: string[], signal: AbortSignal): Promise<Launched> {
    const { child, window, status } = await this.start(argv, signal);
    if (window === undefined && status !== undefined) throw exitFailure(argv, child, status);
    return this.present(child, window, signal);
  }

  async open(written: string, app: string[], signal: AbortSignal): Promise<Launched & { path: string; app: string }> {
    const path = this.staging.existing(written, "file or folder");
    const handler = app.length ? app : await defaultHandler(path, this.options.env);
    const argv = [...handler, browserFamily(handler[0] ?? "") ? pathToFileURL(path).href : path];
    const { child, window, status } = await this.start(argv, signal);
    if (window === undefined && status) throw exitFailure(argv, child, status);
    return { ...(await this.present(child, window, signal)), path, app: handler[0] ?? "" };
  }

  /** Whether an app that was launched here still runs. */
  running(): boolean {
    return liveProcesses().some(({ session }) => this.sessions.has(session));
  }

  /** Says which apps a signal has ended since this was last asked. */
  async crashes(): Promise<string[]> {
    const crashes: string[] = [];
    for (const [child, name] of this.launched) {
      if (processState(child.pid)?.exiting === false) continue;
      this.launched.delete(child);
      const status = await within(EXIT_MS, child.exited);
      if (typeof status === "string") crashes.push(`${name} was ended by ${status}`);
    }
    return crashes;
  }

  private async start(argv: string[], signal: AbortSignal) {
    const [name = "", ...args] = argv.map((word) => this.staging.expand(word));
    const cwd = this.staging.ensure();
    const program = findProgram(name, cwd);
    if (!program) {
      const fix = "Install it or give its full path. There is no shell: for pipes and variables, use sh -c '...'.";
      throw new Failure("not-found", `the program ${quote(name)} was not found`, fix);
    }
    const before = await this.windows.ids();
    const options = { ...this.options, cwd, detached: true };
    const family = browserFamily(program);
    const started = family
      ? this.launcher.start(family, program, [...isolationFlags(this.spec, options.env), ...args], options)
      : startChild([program, ...profileFlags(program, args, this.spec, options.env), ...args], options);
    const child = await started.catch((cause) => {
      if (cause instanceof Failure) throw cause;
      throw new Failure(
        "backend",
        `${program} could not be started: ${messageOf(cause)}`,
        "Check that it runs in a terminal.",
      );
    });
    this.sessions.add(child.pid);
    const outcome = await this.awaitWindow(child, before, signal);
    // Its successor's input is not in doubt.
    for (const earlier of this.launched.keys()) if (!processState(earlier.pid)) this.launched.delete(earlier);
    if (outcome.status === undefined) this.launched.set(child, basename(name));
    return { child, ...outcome };
  }

  /** `status` is set once the app, and all that it started, has ended. */
  private async awaitWindow(
    child: Child,
    before: number[],
    signal: AbortSignal,
  ): Promise<{ window?: number; status?: number | string }> {
    let status: number | string | undefined;
    child.exited.then((ended) => {
      status = ended;
    });
    const old = new Set(before);
    const begun = performance.now();
    let [ticks, busyAt, sampledAt] = [-1, begun, begun];
    for (let now = begun; now - begun < WINDOW_MS; now = performance.now()) {
      const ids = await this.windows.ids();
      // An app that has just died passes its windows' ids on to the next one that connects.
      for (const id of old) if (!ids.includes(id) && !(await this.windows.exists(id))) old.delete(id);
      for (const id of ids) {
        if (old.has(id) || (await this.windows.types(id)).some((type) => PASSING_TYPES.includes(type))) continue;
        return { window: id };
      }
      if (status) return { status };
      const taken = status === 0 ? await this.browsers.handedOverTo(child) : undefined;
      if (taken) return { window: taken };
      if (now - sampledAt > 200) {
        const members = liveProcesses().filter(({ session }) => session === child.pid);
        const used = members.reduce((sum, { cpuTicks }) => sum + cpuTicks, 0);
        if (used !== ticks || members.some(({ state }) => "RD".includes(state))) busyAt = now;
        [ticks, sampledAt] = [used, now];
        if (members.length === 0 && status === 0 && now - busyAt > HANDOVER_MS) return { status };
        if (now - busyAt > IDLE_MS) break;
      }
      await sleep(15, signal);
    }
    return {};
  }

  private async present({ pid }: Child, id: number | undefined, signal: AbortSignal): Promise<Launched> {
    if (id === undefined) {
      return { pid, window: null, warnings: ["No new window has appeared. See window_info and app_log."] };
    }
    await this.arranger.present(id);
    await this.browsers.firstLoad(id, signal);
    const window = (await this.windows.info(id)) ?? null;
    return { pid, window, warnings: window ? [] : ["The app's window closed again at once. See app_log."] };
  }
}

export function exitFailure([name = ""]: string[], child: Child, status: number | string): Failure {
  const how = typeof status === "string" ? `was ended by ${status}` : `exited with status ${status}`;
  const output = child.tail();
  return new Failure(
    "backend",
    `${basename(name)} ${how} before it opened a window${output && `. Its last output: ${output}`}`,
    "Correct the command. A program for the terminal needs one: xterm -e PROGRAM.",
  );
}
