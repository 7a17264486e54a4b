// Turns a tab's BiDi events into records.
import type { Network } from "webdriver-bidi-protocol";
import type { HeaderList, PageRecord, RequestProgress, SentRequest } from "../../capabilities.ts";
import type { BidiEvent } from "../connection.ts";
import { bytesOf } from "../values.ts";
import { messageOf } from "./messages.ts";

const headerList = (headers: Network.Header[]): HeaderList =>
  headers.map(({ name, value }) => [name, bytesOf(value).toString()]);

const keyOf = (hop: number, { request }: Network.RequestData) => `${hop} ${request}`;

function kindOf({ request, navigation }: Network.BaseParameters): SentRequest["kind"] {
  const has = (name: string) => request.headers.some((header) => header.name.toLowerCase() === name);
  if (navigation || /^(document|i?frame)$/.test(request.destination)) return "document";
  if (has("sec-websocket-key")) return "socket";
  if (request.method === "OPTIONS" && has("access-control-request-method")) return "preflight";
  if (request.url.endsWith("/favicon.ico")) return "browser";
  return request.destination ? "asset" : "fetch";
}

/** The milliseconds from a request's start to an event. */
const elapsed = ({ request: { timings }, timestamp }: Network.BaseParameters) =>
  timings.requestTime ? Math.max(0, timestamp - timings.timeOrigin - timings.requestTime) : 0;

const responseOf = ({ status, statusText, headers, protocol, fromCache }: Network.ResponseData): RequestProgress => ({
  ...{ status, statusText, protocol },
  responseHeaders: headerList(headers),
  cached: fromCache || undefined,
});

export function recordOf(event: BidiEvent, tabContext: string): PageRecord | undefined {
  const progress = ({ redirectCount, request }: Network.BaseParameters, progress: RequestProgress): PageRecord => ({
    type: "progress",
    key: keyOf(redirectCount, request),
    progress,
  });
  switch (event.method) {
    case "browsingContext.navigationCommitted":
      return event.params.context === tabContext ? { type: "page", id: event.params.navigation ?? "" } : undefined;
    case "log.entryAdded":
      return { type: "message", message: messageOf(event.params, tabContext) };
    case "network.beforeRequestSent": {
      const { request, redirectCount, navigation, context, timestamp } = event.params;
      if (/^(data|blob|chrome|resource|about|moz-[\w-]+):/.test(request.url)) return undefined;
      const sent: SentRequest = {
        key: keyOf(redirectCount, request),
        redirectOf: redirectCount ? keyOf(redirectCount - 1, request) : undefined,
        at: timestamp,
        method: request.method,
        url: request.url,
        kind: kindOf(event.params),
        headers: headerList(request.headers),
        hasBody: Boolean(request.bodySize),
        opensPage: (context === tabContext && navigation) || undefined,
      };
      return { type: "request", request: sent };
    }
    case "network.responseStarted":
      return progress(event.params, { ...responseOf(event.params.response), waitMs: elapsed(event.params) });
    case "network.responseCompleted": {
      const { response } = event.params;
      return progress(event.params, {
        ...responseOf(response),
        ms: elapsed(event.params),
        bytes: response.bytesReceived,
      });
    }
    case "network.fetchError": {
      const error = event.params.errorText;
      return progress(event.params, { ms: elapsed(event.params), error, cancelled: error.startsWith("NS_BINDING_") });
    }
    default:
      return undefined;
  }
}
