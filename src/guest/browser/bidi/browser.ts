import { existsSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { basename, dirname } from "node:path";
import type { BrowsingContext } from "webdriver-bidi-protocol";
import { sleep } from "../../../base/deadline.ts";
import { dropped, logDropped } from "../../../base/debug.ts";
import { LAUNCH_MS } from "../../../base/timeouts.ts";
import type { PageReport } from "../../../injected/main.ts";
import type { BrowserDriver, Driver, DriverHost } from "../driver.ts";
import { openBridge } from "./bootstrap.ts";
import { type BidiEvent, Connection } from "./connection.ts";
import { cookieStore } from "./cookie-store.ts";
import { Recording } from "./devtools/recording.ts";
import { Documents } from "./documents.ts";
import { BidiTab, type TabHost } from "./tab.ts";

/** Whole modules, since an event that an older Firefox lacks could not be subscribed to by name. */
const EVENTS: [string, ...string[]] = ["browsingContext", "script", "network"];

/** Firefox opens the socket as it reads its arguments, and so at about the same time as its first window. */
const SOCKET_MS = 5000;

/** Drives a Firefox that was started with `--start-debugger-server`, through WebDriver BiDi. */
export const bidiDriver: Driver = (child, host) => {
  const { debugSocket } = host;
  if (!debugSocket) return undefined;
  const stop = new AbortController();
  const giveUp = (why: string) => stop.abort(new Error(why));
  child.exited.then(() => giveUp("it has ended"));
  sleep(LAUNCH_MS.window).then(() => giveUp("its DevTools did not answer"));
  host.windowShown
    .then(() => sleep(SOCKET_MS))
    .then(() => existsSync(debugSocket) || giveUp("it opened no DevTools socket, which a policy may forbid"));
  const connecting = openBridge(debugSocket, stop.signal)
    .finally(() => rmSync(dirname(debugSocket), { recursive: true, force: true }))
    .then((socket) => new BidiBrowser(socket, host).start());
  const cookies = cookieStore(async () => (await connecting).connection);
  return { ready: connecting, cookies, quit: async () => (await connecting).quit() };
};

class BidiBrowser implements BrowserDriver, TabHost {
  readonly connection: Connection;
  readonly documents: Documents;
  readonly recording: Recording;
  /** By the id of their browsing context. */
  private readonly tabs = new Map<string, BidiTab>();
  /** What a document last said before its tab was announced. */
  private readonly early = new Map<string, PageReport>();
  private onPromptClosed: (() => void) | undefined;

  constructor(
    socket: Socket,
    private readonly host: DriverHost,
  ) {
    this.connection = new Connection(socket, (event) => this.receive(event));
    this.recording = new Recording(this.connection);
    this.documents = new Documents(
      this.connection,
      () => host.nextFrameSerial(),
      (context, report) => this.report(context, report),
    );
  }

  async start(): Promise<this> {
    await this.connection.send("glovebox:bridge.begin", {}, { ms: LAUNCH_MS.window });
    // First, so that a tab that opens under a person's control can turn it off.
    this.recording.set(true).catch(dropped("recording a browser's pages"));
    await Promise.all([
      this.connection.send("session.subscribe", { events: EVENTS }, { ms: LAUNCH_MS.window }),
      this.documents.injectFromNowOn(),
    ]);
    const adopt = (info: BrowsingContext.Info, parent: string | null) => {
      this.receive({ method: "browsingContext.contextCreated", params: { ...info, parent } });
      this.documents.inject(info.context);
      for (const child of info.children ?? []) adopt(child, info.context);
    };
    for (const info of (await this.connection.send("browsingContext.getTree", {}, { ms: LAUNCH_MS.window })).contexts)
      adopt(info, null);
    return this;
  }

  async quit(): Promise<void> {
    await this.connection.send("glovebox:bridge.quit", {});
  }

  async openTab(referenceContext: string): Promise<BidiTab> {
    const type = "tab" as BrowsingContext.CreateType;
    const { context } = await this.connection.send("browsingContext.create", { type, referenceContext });
    return this.open({ context, url: "about:blank" });
  }

  private report(context: string, report: PageReport): void {
    const tab = this.tabs.get(this.documents.topOf(context));
    if (tab) tab.emit(report);
    else if (report.type === "visibility") this.early.set(context, report);
  }

  private open({ context, url }: { context: string; url: string }): BidiTab {
    const known = this.tabs.get(context);
    if (known) return known;
    const tab = new BidiTab(this, context, url);
    this.tabs.set(context, tab);
    this.host.tabOpened(tab);
    const report = this.early.get(context);
    if (report) tab.emit(report);
    this.early.delete(context);
    // It is refused for a page in no tab, such as the print preview's or the sidebar's.
    this.connection.send("glovebox:bridge.watch", { context }, { ms: LAUNCH_MS.window }).catch((cause) => {
      logDropped("watching a tab", cause);
      this.close(context);
    });
    return tab;
  }

  private close(context: string): void {
    const tab = this.tabs.get(context);
    this.tabs.delete(context);
    this.early.delete(context);
    if (tab) this.host.tabClosed(tab);
  }

  private receive(event: BidiEvent): void {
    this.documents.track(event);
    switch (event.method) {
      case "browsingContext.contextCreated":
        if (!event.params.parent) this.open(event.params);
        return;
      case "browsingContext.contextDestroyed":
        this.close(event.params.context);
        return;
      case "glovebox:bridge.downloadStarted":
        this.host.downloadStarted(event.params.id, basename(event.params.path));
        for (const tab of this.tabs.values()) tab.receive(event);
        return;
      case "script.realmCreated":
        // A worker's event does not name its tab.
        if (event.params.type.endsWith("worker"))
          for (const tab of this.tabs.values()) tab.emit({ type: "channelOpened" });
        return;
      case "glovebox:bridge.probeFailed":
        logDropped("probing for listeners", event.params.error);
        return;
      case "glovebox:bridge.downloadEnded":
        this.host.downloadEnded(event.params.id, event.params.state, event.params.path);
        return;
      case "glovebox:bridge.promptOpened": {
        const { promise: closed, resolve } = Promise.withResolvers<void>();
        this.onPromptClosed?.();
        this.onPromptClosed = resolve;
        const cancel = async () => void (await this.connection.send("glovebox:bridge.cancelPrompt", {}));
        this.host.promptOpened({ closed, cancel, dialog: event.params });
        return;
      }
      case "glovebox:bridge.promptClosed":
        this.onPromptClosed?.();
        for (const tab of this.tabs.values()) tab.receive(event);
        return;
      case "glovebox:bridge.chooserOpened":
        for (const tab of this.tabs.values()) tab.receive(event);
        return;
    }
    const source = event.method === "log.entryAdded" ? event.params.source : event.params;
    const context = "context" in source ? source.context : undefined;
    if (context) this.tabs.get(this.documents.topOf(context))?.receive(event);
  }
}
