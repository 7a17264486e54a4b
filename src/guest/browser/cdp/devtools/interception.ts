import { STATUS_CODES } from "node:http";
import type { Protocol } from "devtools-protocol";
import { dropped } from "../../../../base/debug.ts";
import type { HeldRequest, Verdict } from "../../capabilities.ts";
import { headerList } from "./requests.ts";
import type { Session, Sessions } from "./sessions.ts";

type Decide = (request: HeldRequest) => Promise<Verdict>;

/** Holds a tab's requests for a verdict. Without rules the Fetch domain is off, and no request waits for glovebox. */
export class Interception {
  private decide: Decide | undefined;

  constructor(private readonly sessions: Sessions) {}

  async set(decide: Decide | undefined): Promise<void> {
    const changes = Boolean(decide) !== Boolean(this.decide);
    this.decide = decide;
    if (changes) await this.sessions.each("intercepting requests", (session) => this.apply(session));
  }

  async setUp(session: Session): Promise<void> {
    if (this.decide) await this.apply(session);
  }

  held(event: Protocol.Fetch.RequestPausedEvent, session: Session): void {
    this.answer(event, session).catch(dropped("answering a held request"));
  }

  private apply({ send }: Session): Promise<unknown> {
    return Promise.all([
      this.decide ? send("Fetch.enable", {}) : send("Fetch.disable", undefined),
      // What the page's memory cache answers is never held.
      send("Network.setCacheDisabled", { cacheDisabled: this.decide !== undefined }),
    ]);
  }

  private async answer({ requestId, request }: Protocol.Fetch.RequestPausedEvent, { send }: Session): Promise<unknown> {
    const verdict = await this.decide?.({
      method: request.method,
      url: request.url,
      headers: headerList(request.headers),
    });
    if (verdict?.type === "fail") return send("Fetch.failRequest", { requestId, errorReason: "ConnectionFailed" });
    if (verdict?.type !== "answer") return send("Fetch.continueRequest", { requestId });
    return send("Fetch.fulfillRequest", {
      requestId,
      responseCode: verdict.status,
      // The browser refuses a status that it has no phrase for.
      responsePhrase: STATUS_CODES[verdict.status] ?? "Unknown",
      responseHeaders: verdict.headers.map(([name, value]) => ({ name, value })),
      body: Buffer.from(verdict.body).toString("base64"),
    });
  }
}
