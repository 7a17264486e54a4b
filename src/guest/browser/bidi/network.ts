import type { TabEvent } from "../driver.ts";
import type { BidiEvent } from "./connection.ts";

/** Requests for these stay open by design, have no effect on the page, or are covered by their frame's load. */
const UNAWAITED_DESTINATIONS = ["audio", "video", "track", "report", "document", "iframe", "frame"];
const UNAWAITED_INITIATORS = ["beacon", "ping"];

/** Turns a tab's events about requests and loads into the driver's. */
export class NetworkEvents {
  /** The ids of the requests and of the loading frames. */
  private readonly pending = new Set<string>();
  /** Whether the load that is under way has had a response. One from the cache of whole pages has none. */
  private answered = false;
  private loading = false;

  constructor(
    private readonly context: string,
    private readonly emit: (event: TabEvent) => void,
  ) {}

  track(event: BidiEvent): void {
    switch (event.method) {
      case "glovebox:bridge.loadStarted":
        this.emit({ type: "sent" });
        this.loading ||= event.params.frame === undefined;
        this.answered &&= event.params.frame !== undefined;
        if (event.params.frame) this.start(`frame ${event.params.frame}`, Date.now(), true);
        else this.emit({ type: "loadStarted" });
        return;
      case "glovebox:bridge.promptClosed":
        // The load that a sign-in held up goes on, and is the work of whatever closed that.
        if (this.loading) this.emit({ type: "loadStarted" });
        return;
      case "glovebox:bridge.loadEnded":
        this.loading &&= event.params.frame !== undefined;
        if (event.params.frame) this.end(`frame ${event.params.frame}`);
        else this.emit({ type: "loadEnded" });
        return;
      case "glovebox:bridge.moved":
        if (event.params.frame || !event.params.newDocument) return;
        if (!this.answered) this.emit({ type: "status", status: undefined });
        // No end may be reported for the requests of the document that was left.
        for (const id of this.pending) this.end(id);
        return;
      case "network.beforeRequestSent": {
        const { request, navigation, timestamp } = event.params;
        this.emit({ type: "sent" });
        const staysOpen = request.headers.some(
          ({ name, value }) => /^(accept|upgrade)$/i.test(name) && /^(text\/event-stream|websocket)$/.test(value.value),
        );
        if (staysOpen) this.emit({ type: "channelOpened" });
        const isUnawaited =
          UNAWAITED_DESTINATIONS.includes(request.destination) ||
          UNAWAITED_INITIATORS.includes(request.initiatorType ?? "");
        if (!navigation && !staysOpen && !isUnawaited)
          this.start(request.request, timestamp, request.destination === "script");
        return;
      }
      case "network.responseStarted":
        if (!event.params.navigation || event.params.context !== this.context) return;
        this.answered = true;
        this.emit({ type: "status", status: event.params.response.status });
        return;
      case "network.responseCompleted":
      case "network.fetchError":
        this.end(event.params.request.request);
    }
  }

  private start(id: string, at: number, isScript: boolean): void {
    this.pending.add(id);
    this.emit({ type: "requestStarted", id, at, isScript });
  }

  private end(id: string): void {
    if (this.pending.delete(id)) this.emit({ type: "requestEnded", id });
  }
}
