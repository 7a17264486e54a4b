import { Readable, Writable } from "node:stream";
import type { Protocol } from "devtools-protocol";
import { until } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { LAUNCH_MS } from "../../../base/timeouts.ts";
import type { BrowserDriver, Driver, DriverHost } from "../driver.ts";
import { ProtocolError } from "../errors.ts";
import { type CdpEvent, Connection } from "./connection.ts";
import { cookieStore } from "./cookie-store.ts";
import { AUTO_ATTACH, CdpTab } from "./tab.ts";

const SAVE_COOKIES_MS = 100;
const OPEN_TAB_MS = 5000;
const PRINT_PREVIEW = "chrome://print/";

/** Drives a browser that was started with `--remote-debugging-pipe`, on file descriptors 3 and 4. */
export const cdpDriver: Driver = (child, host) => {
  const [, , , commands, events] = child.process.stdio;
  if (!(commands instanceof Writable && events instanceof Readable)) return undefined;
  return new CdpBrowser(commands, events, child.exited, host);
};

class CdpBrowser implements BrowserDriver {
  private readonly connection: Connection;
  /** By session id. A tab has its own session, and one for each worker and each frame in another process. */
  private readonly tabs = new Map<string, CdpTab>();
  /** By target id, what to call when a print preview has closed. */
  private readonly previews = new Map<string, () => void>();
  private saving: NodeJS.Timeout | undefined;

  constructor(
    commands: Writable,
    events: Readable,
    exited: Promise<unknown>,
    private readonly host: DriverHost,
  ) {
    const connection = new Connection(commands, events, (event) => this.receive(event));
    this.connection = connection;
    exited.then(() => connection.close());
    for (const sent of [
      connection.send("Target.setAutoAttach", {
        ...AUTO_ATTACH,
        filter: [{ type: "page" }, { type: "shared_worker" }],
      }),
      connection.send("Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }, { type: "other" }] }),
      connection.send("Browser.setDownloadBehavior", { behavior: "default", eventsEnabled: true }),
    ])
      sent.catch(dropped("connecting to a browser"));
  }

  get cookies() {
    return cookieStore(this.connection);
  }

  ping(): Promise<unknown> {
    return this.connection.send("Browser.getVersion", undefined, { ms: LAUNCH_MS.window });
  }

  async quit(): Promise<void> {
    await this.connection.send("Browser.close", undefined);
  }

  private receive(event: CdpEvent): void {
    const owner = this.tabs.get(event.sessionId ?? "");
    switch (event.method) {
      case "Target.attachedToTarget":
        this.attach(event.params, owner);
        return;
      case "Target.detachedFromTarget":
        this.detach(event.params.sessionId);
        return;
      // A shared or service worker that starts again keeps its session, and waits as a new one does.
      case "Inspector.targetReloadedAfterCrash":
        this.letRun(event.sessionId);
        return;
      case "Target.targetDestroyed":
        this.previews.get(event.params.targetId)?.();
        this.previews.delete(event.params.targetId);
        return;
      case "Target.targetCreated":
      case "Target.targetInfoChanged":
        this.notePrintPreview(event.params.targetInfo);
        for (const tab of this.tabs.values())
          if (tab.info.targetId === event.params.targetInfo.targetId) tab.info = event.params.targetInfo;
        return;
      case "Browser.downloadWillBegin":
        this.host.downloadStarted(event.params.guid, event.params.suggestedFilename);
        return;
      case "Browser.downloadProgress": {
        const { guid, state, filePath } = event.params;
        if (state !== "inProgress") this.host.downloadEnded(guid, state === "completed" ? state : "failed", filePath);
        return;
      }
      case "Network.loadingFinished":
      case "Page.frameStoppedLoading":
        this.saveCookiesSoon();
    }
    owner?.receive(event);
  }

  /** A session that is announced within a tab's session belongs to one of that tab's frames or workers. */
  private attach({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent, owner: CdpTab | undefined): void {
    if (this.previews.has(targetInfo.targetId)) return;
    if (targetInfo.type === "shared_worker") {
      this.attachSharedWorker(sessionId, targetInfo.url);
      return;
    }
    const nextSerial = () => this.host.nextFrameSerial();
    const tab = owner ?? new CdpTab(this.connection, targetInfo, sessionId, nextSerial, () => this.openTab());
    this.tabs.set(sessionId, tab);
    if (!owner) this.host.tabOpened(tab);
    tab.attachSession(sessionId, !owner ? "page" : targetInfo.type === "iframe" ? "frame" : "worker");
  }

  /** It belongs to no tab, and is counted to the newest one of its origin. */
  private attachSharedWorker(sessionId: string, url: string): void {
    const originOf = (address: string) => URL.parse(address)?.origin;
    const tab = [...new Set(this.tabs.values())].findLast((one) => originOf(one.url) === originOf(url));
    if (tab) {
      this.tabs.set(sessionId, tab);
      tab.attachSession(sessionId, "worker");
    } else this.letRun(sessionId);
  }

  private letRun(sessionId: string | undefined): void {
    this.connection
      .send("Runtime.runIfWaitingForDebugger", undefined, { sessionId })
      .catch(dropped("starting a worker"));
  }

  private async openTab(): Promise<CdpTab> {
    const { targetId } = await this.connection.send("Target.createTarget", { url: "about:blank" });
    const tab = await until(() => this.tabs.values().find(({ info }) => info.targetId === targetId), {
      ms: OPEN_TAB_MS,
    });
    if (!tab) throw new ProtocolError("the new tab did not open");
    return tab;
  }

  /** The preview is a page of its own that is no tab, and so is not attached to. */
  private notePrintPreview({ targetId, url }: Protocol.Target.TargetInfo): void {
    if (url !== PRINT_PREVIEW || this.previews.has(targetId)) return;
    if (this.tabs.values().some(({ info }) => info.targetId === targetId)) return;
    const { promise: closed, resolve } = Promise.withResolvers<void>();
    this.previews.set(targetId, resolve);
    this.host.promptOpened({ closed, cancel: () => this.cancelPrintPreview(targetId) });
  }

  /** Sends what its Cancel button sends, since `Target.closeTarget` leaves it open. */
  private async cancelPrintPreview(targetId: string): Promise<void> {
    const { sessionId } = await this.connection.send("Target.attachToTarget", { targetId, flatten: true });
    const expression = `chrome.send("closePrintPreviewDialog"); chrome.send("dialogClose")`;
    await this.connection.send("Runtime.evaluate", { expression }, { sessionId });
  }

  private detach(sessionId: string): void {
    const tab = this.tabs.get(sessionId);
    tab?.detachSession(sessionId);
    this.tabs.delete(sessionId);
    if (tab?.sessionId !== sessionId) return;
    for (const [id, owner] of this.tabs) if (owner === tab) this.tabs.delete(id);
    this.host.tabClosed(tab);
  }

  /** Cookies reach the disk every 30 s, or after a deletion. Deleting none keeps a fresh login through a crash. */
  private saveCookiesSoon(): void {
    this.saving ??= setTimeout(() => {
      this.saving = undefined;
      const [tab] = this.tabs.values();
      const none = { origin: "https://glovebox.invalid", storageTypes: "cookies" };
      this.connection
        .send("Storage.clearDataForOrigin", none, { sessionId: tab?.sessionId })
        .catch(dropped("saving cookies"));
    }, SAVE_COOKIES_MS);
  }
}
