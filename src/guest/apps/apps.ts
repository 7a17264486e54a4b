import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { join as joinWords } from "shlex";
import { sleep, within } from "../../base/deadline.ts";
import { Failure, messageOf, quote } from "../../base/errors.ts";
import { userId } from "../../base/settings/folders.ts";
import { browserFamily, browserWords, chooseBrowser, isFirefox } from "../../base/system/browsers.ts";
import { liveProcesses, processState } from "../../base/system/processes.ts";
import { findProgram } from "../../base/system/programs.ts";
import { LAUNCH_MS } from "../../base/timeouts.ts";
import type { Launched, WindowInfo } from "../../protocol/desktop.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { Browsers } from "../browser/browsers.ts";
import type { Child, ChildOptions } from "../children.ts";
import type { Arranger } from "../display/arrange.ts";
import type { Windows } from "../display/windows.ts";
import { Fork } from "../logins/fork.ts";
import { LoginSource } from "../logins/source.ts";
import type { Staging } from "../workspace/staging.ts";
import { sandboxFailure } from "./browser-sandbox.ts";
import { defaultHandler } from "./file-handler.ts";
import { LaunchProcesses } from "./launch-processes.ts";
import { type App, Launcher, namesProfile, pagesOf, recognise } from "./launcher.ts";
import { snapWarnings } from "./snap.ts";
import { SpareBrowser } from "./spare-browser.ts";

/** An app that has used no CPU for this long is not about to open a window. */
const IDLE_MS = 5000;
/** How long a window may take once its launcher has handed over to a running copy and gone. */
const HANDOVER_MS = 2000;
const EXIT_MS = 1000;
/** On a screen of this width, every browser's window fits. */
const LEAST_BROWSER_PX = 600;
/** Windows of these types are not the one that an app is used through. */
const AUXILIARY_TYPES = ["splash", "dock", "desktop", "notification"];

/** Starts apps on the display, and waits for their windows. */
export class Apps {
  readonly fork: Fork;
  readonly logins: LoginSource;
  readonly spare: SpareBrowser;
  private readonly launcher: Launcher;
  private readonly launches = new Set<LaunchProcesses>();
  /** The launched apps whose end has not been reported yet, with their names. */
  private readonly launched = new Map<Child, string>();

  constructor(
    private readonly spec: DesktopSpec,
    private readonly options: ChildOptions,
    private readonly staging: Staging,
    private readonly browsers: Browsers,
    private readonly windows: Windows,
    private readonly arranger: Arranger,
  ) {
    this.launcher = new Launcher(spec, browsers);
    this.fork = new Fork(spec, this.launcher, browsers);
    this.spare = new SpareBrowser(this.launcher, browsers);
    this.logins = new LoginSource(spec);
  }

  /** Starts the instance's own browser. False where none is installed. */
  async launchBrowser(signal: AbortSignal): Promise<boolean> {
    const argv = this.browserCommand();
    if (argv) await this.launch(argv, signal);
    return argv !== undefined;
  }

  async prepareBrowser(): Promise<void> {
    const app = this.find(this.browserCommand() ?? []);
    if (app) await this.spare.prepare(app, { ...this.options, cwd: this.staging.ensure(), detached: true });
  }

  async close(): Promise<void> {
    await this.logins.saveAll();
    await this.launcher.close();
  }

  async launch(argv: string[], signal: AbortSignal, extraEnv: Record<string, string> = {}): Promise<Launched> {
    const { app, child, window, status } = await this.start(argv, signal, extraEnv);
    if (window === undefined && status !== undefined) throw await this.failure(app, argv, child, status);
    return this.present(app, child, window, signal);
  }

  async open(written: string, given: string[], signal: AbortSignal): Promise<Launched & { path: string; app: string }> {
    const path = this.staging.existing(written, "file or folder");
    const browsers = { browser: () => this.browserCommand(), chosen: this.spec.browser !== undefined };
    const handler = given.length ? given : await defaultHandler(path, this.options.env, browsers);
    const argv = [...handler, this.find(handler)?.kind === "browser" ? pathToFileURL(path).href : path];
    const { app, child, window, status } = await this.start(argv, signal);
    if (window === undefined && status) throw await this.failure(app, argv, child, status);
    return { ...(await this.present(app, child, window, signal)), path, app: handler[0] ?? "" };
  }

  /** Whether an app that was launched here still runs. */
  running(): boolean {
    const all = liveProcesses();
    for (const launch of this.launches) if (launch.alive(all).length === 0) this.launches.delete(launch);
    return this.launches.size > 0;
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

  private browserCommand(): string[] | undefined {
    return chooseBrowser(this.spec);
  }

  /** Undefined where the program is not installed. */
  private find(argv: string[]): App | undefined {
    const [name = "", ...args] = argv;
    const program = findProgram(name, this.staging.ensure());
    const configured = this.spec.browser ? browserWords(this.spec.browser) : undefined;
    const isConfigured = configured?.every((word, index) => word === argv[index]);
    return program ? recognise(program, args, isConfigured ? configured : undefined) : undefined;
  }

  /** For a command that names a browser which is missing, or is a stub. */
  private otherBrowser(name: string): string {
    const { browser, confined } = this.spec;
    const isBrowser = browserFamily(name) || isFirefox(basename(name));
    const other = isBrowser && (browser ? browserWords(browser) : chooseBrowser({ confined }));
    return other && !other.some((word) => basename(word) === basename(name))
      ? `The browser here is: ${joinWords(other)}`
      : "";
  }

  private async start(written: string[], signal: AbortSignal, extraEnv: Record<string, string> = {}) {
    const argv = written.map((word) => this.staging.expand(word));
    const [name = ""] = argv;
    const app = this.find(argv);
    if (!app) {
      const fix = "Install it or give its full path. There is no shell: for pipes and variables, use sh -c '...'.";
      throw new Failure("not-found", `the program ${quote(name)} was not found`, this.otherBrowser(name) || fix);
    }
    const before = await this.windows.ids();
    const processes = new LaunchProcesses();
    const env = { ...this.options.env, ...extraEnv, ...processes.env };
    const options = { ...this.options, env, cwd: this.staging.ensure(), detached: true };
    const started = this.spare.start(app, options).then((spare) => spare ?? this.fork.start(app, options));
    const child = await started.catch((cause) => {
      if (cause instanceof Failure) throw cause;
      const error = `${app.start[0]} could not be started: ${messageOf(cause)}`;
      throw new Failure("backend", error, "Check that it runs in a terminal.");
    });
    const browser = this.browsers.ownerOf(child.pid);
    if (browser && !browser.isApp) this.logins.add(browser, app);
    processes.add(child.pid);
    this.launches.add(processes);
    const outcome = await this.awaitWindow(child, processes, before, signal);
    // An app that died before this launch is no longer reported: the input now goes to the new one.
    for (const earlier of this.launched.keys()) if (!processState(earlier.pid)) this.launched.delete(earlier);
    if (outcome.status === undefined) this.launched.set(child, app.packaged ? app.name : basename(name));
    return { app, child, ...outcome };
  }

  private async failure(app: App, argv: string[], child: Child, status: number | string): Promise<Failure> {
    const general = exitFailure(argv, child, status);
    if (status === 0 && (await this.windows.withholdsAny())) {
      const fix = "It may have handed over to a copy on the person's workspace. Give it its flag for a new window.";
      return new Failure(general.code, general.message, fix);
    }
    if (status === 0 || (app.kind !== "browser" && app.kind !== "electron")) return general;
    const ownSandbox = this.spec.nestsSandboxes && userId() !== 0 && !argv.includes("--no-sandbox");
    const noSandbox = ownSandbox && (await sandboxFailure(app.name, child, this.spec, this.options.env));
    if (noSandbox) return noSandbox;
    const fix =
      app.kind === "electron"
        ? "If it refuses glovebox's flags, add --user-data-dir=FOLDER: it is then started exactly as written."
        : this.otherBrowser(app.name) || "Correct the command, or choose another browser with GLOVEBOX_BROWSER.";
    return new Failure(general.code, general.message, fix);
  }

  /** `status` is set once the app has failed, or has ended well and nothing that it started is left. */
  private async awaitWindow(
    child: Child,
    processes: LaunchProcesses,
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
    for (let now = begun; now - begun < LAUNCH_MS.window; now = performance.now()) {
      const ids = await this.windows.ids();
      // An app that has just died passes its windows' ids on to the next one that connects.
      for (const id of old) if (!ids.includes(id) && !(await this.windows.exists(id))) old.delete(id);
      for (const id of ids) {
        if (old.has(id) || (await this.windows.types(id)).some((type) => AUXILIARY_TYPES.includes(type))) continue;
        return { window: id };
      }
      if (status) return { status };
      const taken = status === 0 ? await this.browsers.handedOverTo(child) : undefined;
      if (taken) return { window: taken };
      if (now - sampledAt > 200) {
        const members = processes.alive();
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

  private async present(app: App, { pid }: Child, id: number | undefined, signal: AbortSignal): Promise<Launched> {
    const { kind, packaged } = app;
    const warnings = packaged?.kind === "snap" ? snapWarnings(packaged, this.spec.folders.files) : [];
    warnings.push(...this.fork.takeWarnings());
    if (id === undefined) {
      return { pid, window: null, warnings: [...warnings, "No new window has appeared. See window_info and app_log."] };
    }
    await this.arranger.present(id);
    const fault =
      isFirefox(app.name) && namesProfile(app)
        ? "its command names a profile"
        : await this.browsers.driverFault(id, signal);
    if (fault)
      warnings.push(
        `Firefox is not driven, since ${fault}. Its pages are read from its accessibility tree, browser and upload_file do not reach them, and page_errors are not collected.`,
      );
    const namesPage = kind === "browser" && pagesOf(app).some((page) => page !== "about:blank");
    await this.browsers.firstLoad(id, namesPage, signal);
    const window = (await this.windows.info(id)) ?? null;
    if (!window) warnings.push("The app's window closed again at once. See app_log.");
    else if (kind === "browser" || isFirefox(app.name)) warnings.push(...(await this.narrowScreenWarnings(window)));
    return { pid, window, warnings };
  }

  /** A browser's window has a least width, whatever the screen's. One without tabs can be far narrower. */
  private async narrowScreenWarnings(window: WindowInfo): Promise<string[]> {
    const { attach, width: screen } = this.spec;
    if (attach || screen >= LEAST_BROWSER_PX) return [];
    const view = await (await this.browsers.shownIn(window))?.view(window);
    const width = Math.max(window.width, view?.box[2] ?? 0);
    if (width <= screen) return [];
    return [
      `The page is ${width} px wide, not ${screen}: the browser's window can be no narrower. For a ${screen} px page, launch the browser with --app=URL, as in "chromium --app=https://example.com", or use browser_emulate(width=${screen}) of the devtools toolset.`,
    ];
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
