import { basename } from "node:path";
import type { Readable, Writable } from "node:stream";
import { within } from "../../base/deadline.ts";
import { signalProcess } from "../../base/system/processes.ts";
import type { Child } from "../children.ts";
import type { EventLog } from "../event-log.ts";
import { DevTools, type DevToolsEvent } from "./devtools.ts";
import { ATTACH, Tab } from "./tab.ts";

const CLOSE_MS = 4000;
const SAVE_COOKIES_MS = 100;

/** One running browser: its tabs and downloads, as its DevTools pipe reports them. */
export class Browser {
  readonly tabs = new Set<Tab>();
  readonly devtools: DevTools | undefined;
  private readonly sessions = new Map<string, Tab>();
  private readonly downloads = new Map<
    string,
    { name: string; state: "started" | "completed" | "failed"; at: number }
  >();
  private saving: NodeJS.Timeout | undefined;

  constructor(
    readonly child: Child,
    readonly profile: string,
    private readonly eventLog: EventLog,
    private readonly nextTabNumber: () => number,
  ) {
    const [, , , commands, events] = child.process.stdio;
    if (!commands || !events) return;
    const devtools = new DevTools(commands as Writable, events as Readable, (event) => this.receive(devtools, event));
    this.devtools = devtools;
    child.exited.then(() => devtools.close());
    Promise.allSettled([
      devtools.send("Target.setAutoAttach", { ...ATTACH, filter: [{ type: "page" }] }),
      devtools.send("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }] }),
      devtools.send("Browser.setDownloadBehavior", { behavior: "default", eventsEnabled: true }),
    ]);
  }

  downloadingSince(since: number): boolean {
    return [...this.downloads.values()].some(({ at }) => at >= since);
  }

  async close(): Promise<void> {
    if (this.devtools) this.devtools.send("Browser.close", undefined).catch(() => {});
    else if (this.child.process.exitCode === null) signalProcess(this.child.pid, "SIGINT");
    await within(CLOSE_MS, this.child.exited);
  }

  private receive(devtools: DevTools, event: DevToolsEvent): void {
    const owner = this.sessions.get(event.sessionId ?? "");
    switch (event.method) {
      case "Target.attachedToTarget": {
        const { sessionId, targetInfo } = event.params;
        const tab = owner ?? new Tab(devtools, this.nextTabNumber(), targetInfo, sessionId, this.eventLog);
        if (!owner && tab.isContent && this.tabs.size > 0) {
          this.eventLog.add(() => (this.tabs.has(tab) ? { kind: "tab", tab: tab.number, url: tab.url } : undefined));
        }
        this.tabs.add(tab);
        this.sessions.set(sessionId, tab);
        tab.enable(sessionId);
        return;
      }
      case "Target.detachedFromTarget": {
        const { sessionId } = event.params;
        const tab = this.sessions.get(sessionId);
        tab?.forget(sessionId);
        for (const [id, holder] of this.sessions) {
          if (id === sessionId || (holder === tab && tab.sessionId === sessionId)) this.sessions.delete(id);
        }
        if (tab?.sessionId === sessionId) this.tabs.delete(tab);
        return;
      }
      case "Target.targetInfoChanged":
        for (const tab of this.tabs)
          if (tab.targetId === event.params.targetInfo.targetId) tab.info = event.params.targetInfo;
        return;
      case "Browser.downloadWillBegin": {
        const download = { name: event.params.suggestedFilename, state: "started" as const, at: Date.now() };
        this.downloads.set(event.params.guid, download);
        this.eventLog.add(() =>
          download.state === "started" ? { kind: "download", name: download.name, state: "started" } : undefined,
        );
        return;
      }
      case "Browser.downloadProgress": {
        const { guid, state, filePath } = event.params;
        const download = this.downloads.get(guid);
        if (!download || state === "inProgress") return;
        this.downloads.delete(guid);
        download.state = state === "completed" ? "completed" : "failed";
        this.eventLog.add(() => ({
          kind: "download",
          name: filePath ? basename(filePath) : download.name,
          state: download.state,
        }));
        return;
      }
      case "Network.loadingFinished":
      case "Page.frameStoppedLoading":
        this.saveCookiesSoon(devtools);
    }
    owner?.receive(event);
  }

  /** Cookies reach the disk every 30 s, or after a deletion. Deleting none keeps a fresh login through a crash. */
  private saveCookiesSoon(devtools: DevTools): void {
    this.saving ??= setTimeout(() => {
      this.saving = undefined;
      const [tab] = this.tabs;
      const none = { origin: "https://glovebox.invalid", storageTypes: "cookies" };
      devtools.send("Storage.clearDataForOrigin", none, tab?.sessionId).catch(() => {});
    }, SAVE_COOKIES_MS);
  }
}
