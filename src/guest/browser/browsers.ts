import { abortable, until, within } from "../../base/deadline.ts";
import { dropped } from "../../base/debug.ts";
import { processState } from "../../base/system/processes.ts";
import { LAUNCH_MS } from "../../base/timeouts.ts";
import type { WindowInfo } from "../../protocol/desktop.ts";
import type { DesktopSpec } from "../../protocol/guest.ts";
import type { Child } from "../children.ts";
import type { Windows } from "../display/windows.ts";
import type { EventLog } from "../event-log.ts";
import { Browser, type BrowserOptions } from "./browser.ts";
import { Takeovers } from "./devtools/takeovers.ts";
import { SecretDocuments } from "./secret-documents.ts";
import type { Tab } from "./tab.ts";
import { commonScale, fits, showsTitle } from "./window-fit.ts";

const TITLE_MS = 1000;
/** A new tab is blank until its first request begins, and stays so where that is a download. */
const BLANK_MS = 3000;

/** The browsers of this instance, and which of their tabs shows in which X window. */
export class Browsers {
  readonly secretDocuments = new SecretDocuments();
  private readonly running = new Set<Browser>();
  private readonly handovers = new WeakMap<Child, Browser>();
  private lastTab = 0;
  private lastFrame = 0;
  private lastRecord = 0;
  readonly devtools = { takeovers: new Takeovers(), nextRecord: () => ++this.lastRecord };

  constructor(
    private readonly spec: DesktopSpec,
    private readonly windows: Windows,
    private readonly events: EventLog,
  ) {}

  /** Takes on a browser that was just started on a profile. It is driven if a driver can connect to it. */
  add(child: Child, profile: string, options: BrowserOptions = {}): Browser {
    const numbering = { nextTab: () => ++this.lastTab, nextFrame: () => ++this.lastFrame };
    const browser = new Browser(child, profile, options, this.events, numbering, this.devtools, (tabs) =>
      this.current(tabs),
    );
    this.running.add(browser);
    child.exited.then(() => this.running.delete(browser));
    return browser;
  }

  /** The Electron app that a tab belongs to, if it is one's. */
  appOf(tab: Tab): Browser | undefined {
    return [...this.running].find(({ isApp, tabs }) => isApp && tabs.has(tab));
  }

  hasOpen(profile: string): boolean {
    return this.on(profile) !== undefined;
  }

  /** Notes a second copy, which passes its arguments to the browser that has the profile open, and exits. */
  noteHandover(child: Child, profile: string): void {
    const first = this.on(profile);
    if (first) this.handovers.set(child, first);
  }

  private on(profile: string): Browser | undefined {
    return [...this.running].find((browser) => browser.profile === profile && processState(browser.child.pid));
  }

  /** The window in which a running browser opened what a second copy asked for. */
  async handedOverTo(child: Child): Promise<number | undefined> {
    const browser = this.handovers.get(child);
    const layers = browser ? await this.windows.layers() : [];
    return layers.findLast(({ window, pid }) => window && this.ownerOf(pid) === browser)?.window?.id;
  }

  /** Waits for the driver of a window's browser to connect. Where it cannot, this says why. */
  async driverFault(window: number, signal: AbortSignal): Promise<string | undefined> {
    const browser = this.ownerOf(await this.windows.pid(window));
    browser?.window.resolve();
    // On a busy machine it may connect only after the launch has had to answer.
    return browser && abortable(within(browser.startedAt + LAUNCH_MS.window - Date.now(), browser.fault), signal);
  }

  /** Gives a new browser window the time to show its first page. */
  async firstLoad(window: number, namesPage: boolean, signal: AbortSignal): Promise<void> {
    if (!this.isDriven(await this.windows.pid(window))) return;
    const blankUntil = performance.now() + (namesPage ? BLANK_MS : 0);
    const loaded = async () => {
      const tab = await this.shownIn(window);
      if (!tab || !(tab.dialog || (await tab.loaded()))) return false;
      // Asked last, since a new tab is given its blank address while it is being asked.
      return !/^(about:blank)?$/.test(tab.url) || performance.now() >= blankUntil;
    };
    if (!(await until(loaded, { ms: LAUNCH_MS.firstPage, signal }))) return;
    // The window's title follows the page's a moment later.
    const titled = async () => {
      const page = await (await this.shownIn(window))?.describe();
      return page && (!page.title || showsTitle(await this.windows.title(window), page.title));
    };
    await until(titled, { ms: TITLE_MS, signal });
  }

  get withoutDevTools(): boolean {
    return !this.spec.devtools;
  }

  get anyUndriven(): boolean {
    return this.running.values().some(({ driver }) => !driver);
  }

  /** With `apps` off, the windows of Electron apps are left out. */
  tabs({ apps = true } = {}): Tab[] {
    return [...this.running]
      .filter(({ isApp }) => apps || !isApp)
      .flatMap((browser) => [...browser.tabs].filter((tab) => tab.isContent && !tab.withheld));
  }

  /** Under a limit on workspaces, works out which tabs lie beyond it. */
  async withholdTabs(): Promise<void> {
    if (!this.spec.workspaces || this.running.size === 0) return;
    const [windows, allowed] = await Promise.all([this.windows.everyWindow(), this.windows.ids()]);
    const placing = [...this.running].map((browser) =>
      browser.tabWindows.place(
        [...browser.tabs].filter((tab) => tab.isContent),
        windows.filter(({ pid }) => this.ownerOf(pid) === browser),
        allowed,
      ),
    );
    await Promise.all(placing);
  }

  /** Whether the browser on a profile has a window beyond the limit on workspaces. */
  withholdsOn(profile: string): boolean {
    return this.on(profile)?.tabWindows.withholds ?? false;
  }

  /** Also those that are withheld, or are no content, or not yet. */
  everyTab(): Tab[] {
    return [...this.running].flatMap(({ tabs }) => [...tabs]);
  }

  busySince(since: number): boolean {
    return (
      [...this.running].some((browser) => browser.downloadingSince(since)) ||
      this.tabs().some((tab) => tab.busySince(since))
    );
  }

  ownerOf(pid: number | null): Browser | undefined {
    return [...this.running].find(({ child }) => pid && child.owns(pid));
  }

  /** Whether a process belongs to a browser whose pages are read through a driver. */
  isDriven(pid: number | null): boolean {
    return this.ownerOf(pid)?.driver !== undefined;
  }

  /** The tab in front in an X window. */
  async shownIn(which: number | WindowInfo): Promise<Tab | undefined> {
    if (this.running.size === 0) return undefined;
    const window = typeof which === "number" ? await this.windows.info(which) : which;
    const browser = this.ownerOf(window?.pid ?? null);
    // A tab that has just opened is withheld until it has been placed.
    if (browser?.tabWindows.withholds) await this.withholdTabs();
    const tabs = [...(browser?.tabs ?? [])].filter((tab) => tab.isContent && tab.shownAt && !tab.withheld);
    if (!window || tabs.length === 0) return undefined;
    const [only] = tabs;
    if (tabs.length === 1 && only && showsTitle(window.title, only.title)) return only;
    const [windows, bounds] = await Promise.all([
      this.windows.list(),
      Promise.all(tabs.map((tab) => tab.driver.windowBounds().catch(dropped("finding a tab's window", {})))),
    ]);
    const scale = commonScale(
      bounds,
      windows.filter(({ pid }) => pid === window.pid),
    );
    const fitting = tabs.filter((_, at) => fits(bounds[at] ?? {}, window, scale));
    // The browser announces a new title late, or not at all.
    for (const tab of tabs) tab.describe();
    // Maximized windows share their bounds, and a frozen page cannot say that it has been hidden.
    const titled = (tab: Tab) => Number(showsTitle(window.title, tab.title));
    return fitting.sort((a, b) => titled(b) - titled(a) || b.shownAt - a.shownAt)[0];
  }

  /** The shown tab of the topmost browser window, else the one shown last. */
  async current(among?: Tab[]): Promise<Tab | undefined> {
    for (const { window } of this.running.size ? (await this.windows.layers()).reverse() : []) {
      const tab = window && (await this.shownIn(window.id));
      if (tab && (!among || among.includes(tab))) return tab;
    }
    return (among ?? this.tabs()).toSorted((a, b) => b.lastShownAt - a.lastShownAt)[0];
  }

  async close(): Promise<void> {
    await Promise.all([...this.running].map((browser) => browser.close()));
  }
}
