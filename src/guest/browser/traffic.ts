import type { TabEvent } from "./driver.ts";

/** After this long with no new script, one that is still out is taken to hang, as an advertiser's may. */
const SCRIPT_MS = 10_000;
/** What code that was fetched on demand draws may be held back for this long, as React does against flicker. */
const CODE_SHOWS_MS = 500;
/** The requests that begin this long after a click on a link are taken for its router's, and are waited for so long. */
const ROUTE_MS = { earliest: -20, latest: 500, limit: 5000 };
const KEPT_SENDS = 100;

/** A tab's requests and loads that are under way. Times are as `Date.now()` gives them. */
export class Traffic {
  /** Whether the tab's own document is loading. */
  loading = false;
  /** Whether a load has begun, and the document that it will replace is still there. */
  leaving = false;
  /** The HTTP status of the last document. */
  status: number | undefined;
  /** When the last requests and loads began, or a WebSocket sent. */
  private readonly sentAt: number[] = [];
  /** When the load that is under way began. */
  private loadStartedAt: number | undefined;
  private loadEndedAt = 0;
  private scriptAt = 0;
  /** When a link was clicked that has not changed the address yet. */
  private linkClickedAt = 0;
  /** Whether its document has a WebSocket, an event stream or a worker. */
  private hasChannel = false;
  /** When each request began, by its id. */
  private readonly pending = new Map<string, { at: number; isScript?: boolean }>();

  /** How many requests, loads and WebSocket messages have left since a time. */
  sentSince(since: number): number {
    const first = this.sentAt.findIndex((at) => at >= since);
    if (first === 0 && this.sentAt.length === KEPT_SENDS) return Number.MAX_SAFE_INTEGER;
    return first < 0 ? 0 : this.sentAt.length - first;
  }

  /** Whether the page can get news at any moment: from a stream or worker, or as the answer to a request that a server holds. */
  get mayGetPush(): boolean {
    return this.hasChannel || this.pending.size > 0;
  }

  busySince(since: number): boolean {
    const gotCode = this.scriptAt >= since && this.loadEndedAt < since && Date.now() - this.scriptAt < CODE_SHOWS_MS;
    return gotCode || this.navigatingSince(since) || this.pending.values().some(({ at }) => at >= since);
  }

  /** Whether a script was asked for, or came, a moment ago. An app fetches the code of each part that it first shows. */
  get hasNewCode(): boolean {
    return Date.now() - this.scriptAt < SCRIPT_MS;
  }

  get isFetchingCode(): boolean {
    return this.hasNewCode && this.pending.values().some(({ isScript }) => isScript);
  }

  /** Whether an app's router is fetching the page behind a link. It will then replace this one, with no load. */
  get isRouting(): boolean {
    const { linkClickedAt } = this;
    const isRouters = (ms: number) => ms >= ROUTE_MS.earliest && ms <= ROUTE_MS.latest;
    return (
      Date.now() - linkClickedAt < ROUTE_MS.limit &&
      this.pending.values().some(({ at }) => isRouters(at - linkClickedAt))
    );
  }

  /** Whether what was read from a time on may be of a half-loaded document. A load can end before the reading does. */
  loadingSince(since: number): boolean {
    return this.loading || this.loadEndedAt > since;
  }

  navigatingSince(since: number): boolean {
    return this.loadStartedAt !== undefined && this.loadStartedAt >= since;
  }

  track(event: TabEvent): void {
    switch (event.type) {
      case "loadStarted":
        [this.loading, this.leaving, this.loadStartedAt] = [true, true, Date.now()];
        return;
      case "linkClicked":
        this.linkClickedAt = event.at;
        return;
      case "navigated":
        [this.leaving, this.linkClickedAt] = [false, 0];
        if (event.newDocument) this.hasChannel = false;
        return;
      case "channelOpened":
        this.hasChannel = true;
        return;
      case "loadEnded":
        [this.loading, this.leaving, this.loadStartedAt] = [false, false, undefined];
        this.loadEndedAt = Date.now();
        return;
      case "crashed":
        this.loadStartedAt = undefined;
        return;
      case "requestStarted":
        this.pending.set(event.id, event);
        if (event.isScript) this.scriptAt = Date.now();
        return;
      case "requestEnded":
        if (this.pending.get(event.id)?.isScript) this.scriptAt = Date.now();
        this.pending.delete(event.id);
        return;
      case "sent":
        if (this.sentAt.push(Date.now()) > KEPT_SENDS) this.sentAt.shift();
        return;
      case "status":
        this.status = event.status;
    }
  }
}
