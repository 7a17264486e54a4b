import type { TabEvent } from "../driver.ts";
import type { CdpEvent } from "./connection.ts";

/** These stay open by design, or have no effect on the page. */
const UNAWAITED = ["EventSource", "WebSocket", "Media", "Ping", "Prefetch", "Other", "CSPViolationReport"];

/** Turns a tab's DevTools events about requests and loads into the driver's. */
export class NetworkEvents {
  /** By the id of the request or of the loading frame. `loader` stands for the document that made a request. */
  private readonly pending = new Map<string, { sessionId: string; loader?: string }>();

  constructor(
    private readonly topFrame: string,
    private readonly emit: (event: TabEvent) => void,
  ) {}

  forgetSession(sessionId: string): void {
    for (const [id, request] of this.pending) if (request.sessionId === sessionId) this.end(id);
  }

  track(event: CdpEvent, sessionId: string): void {
    switch (event.method) {
      case "Page.frameStartedLoading":
        this.emit({ type: "sent" });
        if (event.params.frameId === this.topFrame) this.emit({ type: "loadStarted" });
        else this.start(event.params.frameId, Date.now(), sessionId, undefined, true);
        return;
      case "Page.frameStoppedLoading":
      case "Page.frameDetached":
        if (event.params.frameId === this.topFrame) this.emit({ type: "loadEnded" });
        else this.end(event.params.frameId);
        return;
      case "Page.frameNavigated": {
        const { id, loaderId } = event.params.frame;
        if (id !== this.topFrame) return;
        if (event.params.type === "BackForwardCacheRestore") this.emit({ type: "status", status: undefined });
        // No end is reported for the requests of the document that was left.
        for (const [request, { loader }] of this.pending) if (loader && loader !== loaderId) this.end(request);
        return;
      }
      case "Network.requestWillBeSent": {
        const { requestId, loaderId, type = "Other", wallTime } = event.params;
        this.emit({ type: "sent" });
        if (type === "EventSource") this.emit({ type: "channelOpened" });
        // A document's request is covered by its frame's load, and a worker's ends in a session that is not watched.
        if (UNAWAITED.includes(type) || type === "Document" || !loaderId) return;
        this.start(requestId, wallTime * 1000, sessionId, loaderId, type === "Script");
        return;
      }
      case "Network.webSocketCreated":
        this.emit({ type: "channelOpened" });
        return;
      case "Network.webSocketFrameSent":
        this.emit({ type: "sent" });
        return;
      case "Network.responseReceived":
        if (event.params.type === "Document" && event.params.frameId === this.topFrame)
          this.emit({ type: "status", status: event.params.response.status });
        return;
      case "Network.loadingFinished":
      case "Network.loadingFailed":
        this.end(event.params.requestId);
    }
  }

  private start(id: string, at: number, sessionId: string, loader?: string, isScript = false): void {
    this.pending.set(id, { sessionId, loader });
    this.emit({ type: "requestStarted", id, at, isScript });
  }

  private end(id: string): void {
    if (this.pending.delete(id)) this.emit({ type: "requestEnded", id });
  }
}
