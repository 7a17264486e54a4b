import type { Protocol } from "devtools-protocol";
import { Recent } from "../../../../base/recent.ts";
import type { HeaderList, PageRecord, RequestProgress, SentRequest } from "../../capabilities.ts";
import { unlessRefused } from "../../errors.ts";
import type { CdpEvent } from "../connection.ts";
import type { Session } from "./sessions.ts";

const FOLLOWED = 2000;
const KINDS: Record<string, SentRequest["kind"]> = {
  Document: "document",
  XHR: "fetch",
  Fetch: "fetch",
  Ping: "fetch",
  EventSource: "fetch",
  Preflight: "preflight",
};

/** DevTools joins the values of a repeated header with line breaks. */
export const headerList = (headers: Protocol.Network.Headers): HeaderList =>
  Object.entries(headers).flatMap(([name, values]) =>
    values.split("\n").map((value): [string, string] => [name, value]),
  );

/**
 * The network service's account of a chain's requests or responses, which has the cookies. It may come before or after
 * the page's, names no hop, and is missing for a hop that a cache answered. So the two are paired in their order.
 */
interface Wire {
  accounts: RequestProgress[];
  /** The keys of the hops that are known to have been on the wire, and have no account yet. */
  waiting: string[];
}

/** One request through all its redirects. */
interface Chain {
  session: Session;
  hops: number;
  /** When the last hop began, in seconds by the clock of the events. */
  began?: number;
  /** Whether it is known if the last hop was on the wire. */
  isDecided: boolean;
  requests: Wire;
  responses: Wire;
}

/** Turns DevTools' events about requests into records, and reads their bodies. */
export class Requests {
  private readonly chains = new Recent<Chain>(FOLLOWED);

  constructor(
    private readonly topFrame: string,
    private readonly emit: (record: PageRecord) => void,
  ) {}

  async readBody(key: string, side: "request" | "response"): Promise<Uint8Array | undefined> {
    const [hop, requestId = ""] = key.split(" ");
    const chain = this.chains.get(requestId);
    // The browser keeps only the last hop's.
    if (!chain || Number(hop) !== chain.hops - 1) return undefined;
    const { send } = chain.session;
    const read = async (): Promise<Uint8Array> => {
      if (side === "request") {
        const { postData, base64Encoded } = await send("Network.getRequestPostData", { requestId });
        return Buffer.from(postData, base64Encoded ? "base64" : "utf8");
      }
      const { body, base64Encoded } = await send("Network.getResponseBody", { requestId });
      return Buffer.from(body, base64Encoded ? "base64" : "utf8");
    };
    return unlessRefused("reading a body", read());
  }

  track(event: CdpEvent, session: Session): void {
    switch (event.method) {
      case "Network.requestWillBeSent":
        this.sent(event.params, session);
        return;
      case "Network.requestWillBeSentExtraInfo": {
        const { requestId, headers } = event.params;
        this.pair(this.chainOf(requestId, session).requests, { headers: headerList(headers) });
        return;
      }
      case "Network.responseReceivedExtraInfo": {
        const { requestId, headers, statusCode: status } = event.params;
        this.pair(this.chainOf(requestId, session).responses, { status, responseHeaders: headerList(headers) });
        return;
      }
      case "Network.requestServedFromCache":
        this.progress(event.params.requestId, session, () => ({ cached: true }));
        return;
      case "Network.responseReceived": {
        const { requestId, response, timestamp } = event.params;
        this.progress(requestId, session, (waitMs) => ({ ...responseOf(response), waitMs }), timestamp);
        this.decide(requestId, event.params.hasExtraInfo);
        return;
      }
      case "Network.loadingFinished": {
        const { requestId, encodedDataLength, timestamp } = event.params;
        this.progress(requestId, session, (ms) => ({ ms, bytes: Math.max(0, encodedDataLength) }), timestamp);
        return;
      }
      case "Network.loadingFailed": {
        const { requestId, timestamp, canceled: cancelled } = event.params;
        this.progress(requestId, session, (ms) => ({ ms, error: reasonOf(event.params), cancelled }), timestamp);
        this.decide(requestId, true);
        return;
      }
      default:
        this.trackSocket(event, session);
    }
  }

  /** Only a WebSocket's opening is recorded. */
  private trackSocket(event: CdpEvent, session: Session): void {
    switch (event.method) {
      case "Network.webSocketCreated": {
        const { requestId, url } = event.params;
        this.announce(requestId, session, {
          at: Date.now(),
          method: "GET",
          url,
          kind: "socket",
          headers: [],
          hasBody: false,
        });
        return;
      }
      case "Network.webSocketWillSendHandshakeRequest": {
        const { requestId, request, timestamp } = event.params;
        this.chainOf(requestId, session).began = timestamp;
        this.progress(requestId, session, () => ({ headers: headerList(request.headers) }));
        return;
      }
      case "Network.webSocketHandshakeResponseReceived": {
        const { requestId, response, timestamp } = event.params;
        const answer = { status: response.status, responseHeaders: headerList(response.headers) };
        this.progress(requestId, session, (ms) => ({ ...answer, ms }), timestamp);
        return;
      }
      case "Network.webSocketFrameError": {
        const { requestId, errorMessage, timestamp } = event.params;
        this.progress(requestId, session, (ms) => ({ error: errorMessage || "the WebSocket failed", ms }), timestamp);
      }
    }
  }

  private sent(params: Protocol.Network.RequestWillBeSentEvent, session: Session): void {
    const { requestId, request, redirectResponse, timestamp, type = "Other", initiator } = params;
    if (/^(data|blob|chrome[\w-]*|devtools):/.test(request.url)) return;
    // Only the first hop has none. A redirect of a request that was not recorded is not recorded either.
    if (Boolean(redirectResponse) !== Boolean(this.chains.get(requestId)?.hops)) return;
    if (redirectResponse) {
      const ended = { ...responseOf(redirectResponse), bytes: redirectResponse.encodedDataLength };
      this.progress(requestId, session, (ms) => ({ ...ended, ms, waitMs: ms }), timestamp);
      this.decide(requestId, params.redirectHasExtraInfo);
    }
    // A file's or a blob's part comes without its bytes.
    const parts = request.postDataEntries?.map(({ bytes }) => bytes);
    const isWhole = parts?.length && parts.every((part) => part !== undefined);
    const isIcon =
      type === "Other" && initiator.type === "other" && /^image\//.test(request.headers.Accept ?? "image/");
    const sent = {
      at: params.wallTime * 1000,
      method: request.method,
      url: request.url,
      kind: KINDS[type] ?? (isIcon && params.loaderId ? "browser" : "asset"),
      headers: headerList(request.headers),
      hasBody: request.hasPostData === true,
      body: isWhole ? Buffer.concat(parts.map((part) => Buffer.from(part ?? "", "base64"))) : undefined,
      opensPage: type === "Document" && params.frameId === this.topFrame ? params.loaderId : undefined,
    } as const;
    this.announce(requestId, session, sent, timestamp);
  }

  private announce(id: string, session: Session, request: Omit<SentRequest, "key">, began?: number): void {
    const chain = Object.assign(this.chainOf(id, session), { began, isDecided: false });
    const index = chain.hops++;
    const redirectOf = index ? `${index - 1} ${id}` : undefined;
    this.emit({ type: "request", request: { ...request, key: `${index} ${id}`, redirectOf } });
  }

  /** Follows the page's own account of the last hop, so that the wire's replaces it. */
  private decide(id: string, wasOnWire: boolean): void {
    const chain = this.chains.get(id);
    if (!chain?.hops || chain.isDecided) return;
    chain.isDecided = true;
    for (const wire of wasOnWire ? [chain.requests, chain.responses] : []) {
      wire.waiting.push(`${chain.hops - 1} ${id}`);
      this.pair(wire);
    }
  }

  private pair({ accounts, waiting }: Wire, arrived?: RequestProgress): void {
    if (arrived) accounts.push(arrived);
    const [[progress], [key]] = [accounts, waiting];
    if (!progress || !key) return;
    accounts.shift();
    waiting.shift();
    this.emit({ type: "progress", key, progress });
  }

  /** `describe` is given the milliseconds from the hop's start to `timestamp`. */
  private progress(id: string, session: Session, describe: (ms: number) => RequestProgress, timestamp = 0): void {
    const chain = this.chains.get(id);
    if (!chain?.hops) return;
    // A frame's or a worker's first request begins in its parent's session, and its body arrives in its own.
    chain.session = session;
    const progress = describe(Math.max(0, (timestamp - (chain.began ?? timestamp)) * 1000));
    this.emit({ type: "progress", key: `${chain.hops - 1} ${id}`, progress });
  }

  private chainOf(id: string, session: Session): Chain {
    const wire = (): Wire => ({ accounts: [], waiting: [] });
    return (
      this.chains.get(id) ??
      this.chains.set(id, { session, hops: 0, isDecided: false, requests: wire(), responses: wire() })
    );
  }
}

const responseOf = (response: Protocol.Network.Response): RequestProgress => ({
  status: response.status,
  statusText: response.statusText,
  responseHeaders: headerList(response.headers),
  protocol: response.protocol,
  ...((response.fromDiskCache || response.fromPrefetchCache) && { cached: true }),
});

function reasonOf({ errorText, corsErrorStatus, blockedReason }: Protocol.Network.LoadingFailedEvent): string {
  if (corsErrorStatus) return `CORS ${corsErrorStatus.corsError} ${corsErrorStatus.failedParameter}`.trim();
  return blockedReason ? `blocked: ${blockedReason}` : errorText;
}
