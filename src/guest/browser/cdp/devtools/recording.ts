import type { PageRecord } from "../../capabilities.ts";
import type { CdpEvent } from "../connection.ts";
import type { Documents } from "../documents.ts";
import { REPORT_BINDING, WORLD } from "../scripts.ts";
import { messageRecord } from "./messages.ts";
import { Requests } from "./requests.ts";
import type { Session, Sessions } from "./sessions.ts";

/** What the browser keeps of bodies, for each process of a tab. */
const KEEP_BODIES = { maxTotalBufferSize: 20_000_000, maxResourceBufferSize: 4_000_000, maxPostDataSize: 16_000 };
/** A size of 0 would mean the default. Setting the sizes also empties the buffer. */
const KEEP_NONE = { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 };
/** A page that a dialog blocks answers only once that has closed. */
const WHENEVER = { ms: Number.POSITIVE_INFINITY };

/**
 * Turns on the domains that report a tab's documents, messages and requests. A page can notice only Runtime, since the
 * browser then describes whatever is logged. So that one is off while a person has control.
 */
export class Recording {
  readonly requests: Requests;
  listener: ((record: PageRecord) => void) | undefined;
  private withdrawn = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly documents: Documents,
    private readonly topFrame: string,
  ) {
    this.requests = new Requests(topFrame, (record) => this.listener?.(record));
  }

  setUp(session: Session): Promise<unknown> {
    return this.withdrawn ? session.send("Network.enable", KEEP_NONE) : this.start(session);
  }

  withdraw(on: boolean): Promise<void> {
    this.withdrawn = on;
    return this.sessions.each("handing a page over", (session) => (on ? this.stop(session) : this.resume(session)));
  }

  track(event: CdpEvent, session: Session): void {
    if (event.method === "Page.frameNavigated" && event.params.frame.id === this.topFrame)
      this.listener?.({ type: "page", id: event.params.frame.loaderId });
    if (this.withdrawn) return;
    this.requests.track(event, session);
    const record = messageRecord(event, session, (context) =>
      this.documents.originOf(session.id, context, this.topFrame),
    );
    if (record) this.listener?.(record);
  }

  private start({ send, kind }: Session): Promise<unknown> {
    return Promise.all([
      send("Runtime.enable", undefined, WHENEVER),
      kind !== "worker" && send("Runtime.addBinding", { name: REPORT_BINDING, executionContextName: WORLD }, WHENEVER),
      send("Log.enable", undefined, WHENEVER),
      send("Network.enable", KEEP_BODIES, WHENEVER),
    ]);
  }

  /** Network stays on, since the end of a request is the cue to save a fresh login's cookies. */
  private stop({ send }: Session): Promise<unknown> {
    return Promise.all([
      send("Runtime.disable", undefined),
      send("Log.disable", undefined),
      send("Network.enable", KEEP_NONE),
    ]);
  }

  /** A domain that is turned on first replays what the browser has kept, so that is discarded. */
  private resume(session: Session): Promise<unknown> {
    const { send, id } = session;
    return Promise.all([
      send("Runtime.discardConsoleEntries", undefined, WHENEVER),
      send("Log.clear", undefined, WHENEVER),
      this.documents.relist(id, this.start(session)),
    ]);
  }
}
