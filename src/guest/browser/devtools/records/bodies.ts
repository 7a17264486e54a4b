import { isUtf8 } from "node:buffer";
import { within } from "../../../../base/deadline.ts";
import { dropped } from "../../../../base/debug.ts";
import type { Tab } from "../../tab.ts";
import { headerOf } from "../headers.ts";
import type { Request } from "./records.ts";

const READ_MS = 3000;

export type Side = "request" | "response";

function answersWithBody({ status = 0, method, kind, responseHeaders }: Request): boolean {
  const isEmpty = status < 200 || status === 204 || headerOf(responseHeaders, "content-length") === "0";
  const isRedirect = status >= 300 && status < 400 && status !== 304;
  return !isEmpty && !isRedirect && method !== "HEAD" && kind !== "preflight";
}

/** Whether the response has yet to arrive whole, or never will. */
export const isUnfinished = (request: Request): boolean =>
  (request.ms === undefined || Boolean(request.error)) && (!request.status || answersWithBody(request));

/** Whether there is a body to ask for. */
export const hasBody = (request: Request, side: Side): boolean =>
  side === "request" ? request.hasBody : answersWithBody(request) && !isUnfinished(request);

/** Undefined where it is not to be had any more. */
export async function bodyOf(tab: Tab, request: Request, side: Side): Promise<Uint8Array | undefined> {
  const kept = side === "request" ? request.body : request.responseBody;
  if (kept || request.cutOff) return kept;
  const read = tab.unblocked(async () => tab.driver.readBody?.(request.key, side));
  const body = await within(READ_MS, read.catch(dropped("reading a body")));
  // Chromium has an empty one for what the page has read as a Blob.
  return body?.length ? body : undefined;
}

/** Undefined for bytes that are not text. */
export const textOf = (body: Uint8Array): string | undefined =>
  isUtf8(body) && !body.includes(0) ? new TextDecoder().decode(body) : undefined;
