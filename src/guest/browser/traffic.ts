import type { DevToolsEvent } from "./devtools.ts";

/** These stay open by design, or have no effect on the page. */
const UNAWAITED = ["EventSource", "WebSocket", "Media", "Ping", "Prefetch", "Other", "CSPViolationReport"];

/** A tab's requests and frame loads that are under way. */
export class Traffic {
  /** Whether the tab's own document is loading. */
  loading = false;
  /** The HTTP status of the last document. */
  status: number | undefined;
  /** When the last request or load began, or a WebSocket last sent. */
  lastAt = 0;
  private readonly pending = new Map<string, { at: number; sessionId: string; loader?: string }>();

  constructor(private readonly topFrame: string) {}

  busySince(since: number): boolean {
    return [...this.pending.values()].some(({ at }) => at >= since);
  }

  navigatingSince(since: number): boolean {
    return (this.pending.get(this.topFrame)?.at ?? 0) >= since;
  }

  forget(sessionId: string): void {
    for (const [id, work] of this.pending) if (work.sessionId === sessionId) this.pending.delete(id);
  }

  track(event: DevToolsEvent, sessionId: string): void {
    switch (event.method) {
      case "Page.frameStartedLoading":
        if (event.params.frameId === this.topFrame) this.loading = true;
        this.lastAt = Date.now();
        this.pending.set(event.params.frameId, { at: this.lastAt, sessionId });
        return;
      case "Page.frameStoppedLoading":
      case "Page.frameDetached":
        if (event.params.frameId === this.topFrame) this.loading = false;
        this.pending.delete(event.params.frameId);
        return;
      case "Page.frameNavigated": {
        const { id, loaderId } = event.params.frame;
        if (id !== this.topFrame) return;
        if (event.params.type === "BackForwardCacheRestore") this.status = undefined;
        for (const [key, { loader }] of this.pending) if (loader && loader !== loaderId) this.pending.delete(key);
        return;
      }
      case "Network.requestWillBeSent": {
        const { requestId, loaderId, type = "Other", wallTime } = event.params;
        this.lastAt = Date.now();
        // A document's request is covered by its frame's load, and a worker's ends in a session that is not watched.
        if (UNAWAITED.includes(type) || type === "Document" || !loaderId) return;
        this.pending.set(requestId, { at: wallTime * 1000, sessionId, loader: loaderId });
        return;
      }
      case "Network.webSocketFrameSent":
        this.lastAt = Date.now();
        return;
      case "Network.responseReceived":
        if (event.params.type === "Document" && event.params.frameId === this.topFrame)
          this.status = event.params.response.status;
        return;
      case "Network.loadingFinished":
      case "Network.loadingFailed":
        this.pending.delete(event.params.requestId);
    }
  }
}
