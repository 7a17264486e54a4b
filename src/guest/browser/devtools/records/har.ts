// A tab's requests in the HTTP Archive format, version 1.2.
import { VERSION } from "../../../../base/version.ts";
import type { HeaderList } from "../../capabilities.ts";
import type { Tab } from "../../tab.ts";
import { headerOf } from "../headers.ts";
import { bodyOf, hasBody, type Side, textOf } from "./bodies.ts";
import { errorOf } from "./network.ts";
import type { Request } from "./records.ts";

const MAX_BODY_BYTES = 50_000_000;
const READ_MS = 30_000;

const pairs = (list: HeaderList = []) => list.map(([name, value]) => ({ name, value }));

function contentOf(body: Uint8Array | undefined) {
  const text = body && textOf(body);
  return !body || text !== undefined ? { text } : { text: Buffer.from(body).toString("base64"), encoding: "base64" };
}

function harEntry(request: Request, sent: Uint8Array | undefined, received: Uint8Array | undefined) {
  const { method, url, headers, responseHeaders, status = 0, statusText = "", ms = 0, protocol = "" } = request;
  const wait = Math.min(request.waitMs ?? ms, ms);
  const common = { httpVersion: protocol, cookies: [], headersSize: -1 };
  return {
    startedDateTime: new Date(request.at).toISOString(),
    time: ms,
    request: {
      ...{ method, url, ...common },
      headers: pairs(headers),
      queryString: pairs([...(URL.parse(url)?.searchParams ?? [])]),
      postData: sent && { mimeType: headerOf(headers, "content-type") ?? "", ...contentOf(sent) },
      bodySize: sent?.length ?? (request.hasBody ? -1 : 0),
    },
    response: {
      ...{ status, statusText, ...common },
      headers: pairs(responseHeaders),
      content: {
        size: received?.length ?? 0,
        mimeType: headerOf(responseHeaders, "content-type") ?? "",
        ...contentOf(received),
      },
      redirectURL: headerOf(responseHeaders, "location") ?? "",
      bodySize: -1,
      _transferSize: request.bytes,
      _error: errorOf(request),
    },
    cache: {},
    timings: { send: 0, wait, receive: ms - wait },
  };
}

export async function toHar(tab: Tab, requests: Request[], signal: AbortSignal) {
  const end = performance.now() + READ_MS;
  let [room, missing] = [MAX_BODY_BYTES, 0];
  const read = async (request: Request, side: Side) => {
    if (!hasBody(request, side)) return undefined;
    const body = room > 0 && performance.now() < end ? await bodyOf(tab, request, side) : undefined;
    room -= body?.length ?? 0;
    if (!body) missing++;
    return body;
  };
  const entries = [];
  for (const request of requests) {
    signal.throwIfAborted();
    entries.push(harEntry(request, await read(request, "request"), await read(request, "response")));
  }
  const lost = `${missing} bodies are missing: the browser no longer had them, or they passed ${MAX_BODY_BYTES / 1e6} MB in all.`;
  const log = { version: "1.2", creator: { name: "glovebox", version: VERSION }, entries };
  return { json: JSON.stringify({ log }, null, 1), warnings: missing ? [lost] : [] };
}
