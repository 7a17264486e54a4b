import { basename } from "node:path";
import { within } from "../../base/deadline.ts";
import { dropped, logDropped } from "../../base/debug.ts";
import { messageOf } from "../../base/errors.ts";
import { signalProcess } from "../../base/system/processes.ts";
import { SHUTDOWN_MS } from "../../base/timeouts.ts";
import type { Child } from "../children.ts";
import { TabWindows } from "../display/workspaces/tab-windows.ts";
import type { EventLog } from "../event-log.ts";
import { bidiDriver } from "./bidi/browser.ts";
import { cdpDriver } from "./cdp/browser.ts";
import { type DevtoolsContext, TabDevtools } from "./devtools/tab-devtools.ts";
import type { BrowserDriver, BrowserPrompt, Driver, DriverHost, TabDriver } from "./driver.ts";
import { Tab } from "./tab.ts";

/** A browser is driven by the first of these that connects to it. */
const DRIVERS: Driver[] = [cdpDriver, bidiDriver];

/** Numbers that are unique among all the browsers of an instance. */
export interface Numbering {
  nextTab(): number;
  nextFrame(): number;
}

export interface BrowserOptions {
  /** An Electron app: its pages are read like a browser's, but it is not there to visit sites. */
  isApp?: boolean;
  debugSocket?: string;
}

interface Download {
  name: string;
  state: "started" | "completed" | "failed";
  at: number;
}

/** One running browser: its tabs and downloads, as its driver reports them. */
export class Browser implements DriverHost {
  readonly tabs = new Set<Tab>();
  /** Undefined where it runs without one: then only its windows and accessibility tree are known. */
  driver: BrowserDriver | undefined;
  /** Resolves once the driver has connected, or else to why it could not. */
  readonly fault: Promise<string | undefined>;
  readonly isApp: boolean;
  readonly startedAt = Date.now();
  /** Resolved once it has shown a window. */
  readonly window = Promise.withResolvers<void>();
  readonly windowShown = this.window.promise;
  readonly debugSocket: string | undefined;
  /** Called whenever a page or a request has loaded, and may have set cookies. */
  readonly loadListeners = new Set<() => void>();
  readonly tabWindows = new TabWindows();
  private readonly downloads = new Map<string, Download>();

  constructor(
    readonly child: Child,
    readonly profile: string,
    { isApp = false, debugSocket }: BrowserOptions,
    private readonly events: EventLog,
    private readonly numbering: Numbering,
    private readonly devtools: DevtoolsContext,
    private readonly frontTab: (among: Tab[]) => Promise<Tab | undefined>,
  ) {
    [this.isApp, this.debugSocket] = [isApp, debugSocket];
    for (const connect of DRIVERS) this.driver ??= connect(child, this);
    this.fault = Promise.resolve(this.driver?.ready).then(
      () => undefined,
      (cause) => {
        logDropped("connecting to a browser", cause);
        this.driver = undefined;
        this.forgetTabs();
        return messageOf(cause);
      },
    );
    child.exited.then(() => this.forgetTabs());
  }

  downloadingSince(since: number): boolean {
    return this.downloads.values().some(({ at }) => at >= since);
  }

  /** Closes it, and waits until its profile is free. */
  async end(): Promise<void> {
    await this.close();
    await within(SHUTDOWN_MS.profileFree, this.child.exited, () => signalProcess(-this.child.pid, "SIGKILL"));
    await this.child.exited;
  }

  async close(): Promise<void> {
    if (this.driver) this.driver.quit().catch(dropped("closing a browser"));
    else if (this.child.process.exitCode === null) signalProcess(this.child.pid, "SIGINT");
    await within(SHUTDOWN_MS.browserExit, this.child.exited);
  }

  tabOpened(driver: TabDriver): void {
    const devtools = new TabDevtools(driver, this.devtools, basename(this.child.process.spawnfile));
    const tab = new Tab(driver, this.numbering.nextTab(), this.events, devtools);
    tab.withheld = this.tabWindows.withholds;
    if (tab.isContent && this.tabs.size > 0)
      this.events.add(() => (tab.withheld ? undefined : { kind: "tab", tab: tab.number, url: tab.url }), tab);
    this.tabs.add(tab);
    driver.listen(({ type }) => {
      if (type === "loadEnded" || type === "requestEnded") for (const listener of this.loadListeners) listener();
    });
  }

  tabClosed(driver: TabDriver): void {
    for (const tab of this.tabs) if (tab.driver === driver) this.forget(tab);
  }

  downloadStarted(id: string, name: string): void {
    const download: Download = { name, state: "started", at: Date.now() };
    this.downloads.set(id, download);
    this.events.add(() => (download.state === "started" ? { kind: "download", name, state: "started" } : undefined));
  }

  downloadEnded(id: string, state: "completed" | "failed", path?: string): void {
    const download = this.downloads.get(id);
    if (!download) return;
    this.downloads.delete(id);
    download.state = state;
    this.events.add(() => ({ kind: "download", name: path ? basename(path) : download.name, state }));
  }

  promptOpened(prompt: BrowserPrompt): void {
    this.frontTab([...this.tabs].filter(({ isContent }) => isContent))
      .then((tab) => tab?.showPrompt(prompt))
      .catch(dropped("finding the tab under a prompt"));
  }

  nextFrameSerial(): string {
    return String(this.numbering.nextFrame());
  }

  private forget(tab: Tab): void {
    this.tabs.delete(tab);
    this.events.forget(tab);
  }

  private forgetTabs(): void {
    for (const tab of this.tabs) this.forget(tab);
  }
}
