import { Failure, quote } from "../../../../base/errors.ts";
import { shorten } from "../../../../base/text.ts";
import type { ListedRequest } from "../../../../protocol/devtools.ts";
import type { GuestParams, GuestReply } from "../../../../protocol/methods.ts";
import type { HeaderList } from "../../capabilities.ts";
import type { Tab } from "../../tab.ts";
import { headerOf } from "../headers.ts";
import { bodyOf, hasBody, isUnfinished, type Side, textOf } from "./bodies.ts";
import { hasFailed, KEPT, type Request } from "./records.ts";
import { includesText, newest } from "./wording.ts";

const SLOW_MS = 1000;
const SLOW_ASSETS = 3;
const LISTED_URL = 300;
const MAX_BODY = 4_000_000;

export const errorOf = ({ cutOff, cancelled, error, status }: Request): string | undefined => {
  if (cutOff) return "not followed: a person took control";
  // A browser also cancels what it has an answer to, such as a download.
  return cancelled ? (status ? undefined : "cancelled") : error;
};

/** Chromium takes in such an answer only as the page reads it, which a page that wants just the status never does. */
const awaitsReading = ({ kind, responseHeaders }: Request) =>
  kind === "fetch" && /no-store/i.test(headerOf(responseHeaders, "cache-control") ?? "");

/** A request that is under way has the time that it has taken so far. */
function summaryOf(request: Request, isLeft: boolean): ListedRequest {
  const { id, method, url, status, bytes, ms, at, cached } = request;
  // No end is reported for the requests of a document that was left.
  const error = errorOf(request) ?? (ms === undefined && isLeft && !status ? "cancelled" : undefined);
  const pending = (ms === undefined && !error && !isLeft) || undefined;
  const soFar = awaitsReading(request) ? request.waitMs : Math.max(0, Date.now() - at);
  const taken = pending ? soFar : ms;
  return { id, method, url, status, error, bytes, ms: taken && Math.round(taken), pending, cached };
}

/** Without the assets that have loaded well, but for the slowest few: on a slow network all are slow. */
function withoutRoutine(requests: Request[]): Request[] {
  const msOf = ({ ms, at }: Request) => ms ?? Date.now() - at;
  const own = requests.filter(({ kind }) => kind !== "browser");
  const routine = own
    .filter((one) => /asset|preflight/.test(one.kind) && !hasFailed(one))
    .sort((a, b) => msOf(b) - msOf(a));
  const hidden = new Set(routine.filter((one, rank) => rank >= SLOW_ASSETS || msOf(one) < SLOW_MS));
  return own.filter((one) => !hidden.has(one));
}

/** The requests of the page, or with `all` or `since` of the tab, whose method, address, status or error has `query`. */
export function chooseRequests(tab: Tab, { all, query, since = 0 }: { all: boolean; query: string; since?: number }) {
  tab.devtools.require("record", "list requests");
  const { requests } = tab.devtools.records;
  const page = all || since ? undefined : tab.devtools.records.page;
  const chosen = requests.items
    .filter((one) => one.changed > since && (page === undefined || one.page === page))
    .filter(({ method, url, status = "", error = "" }) => includesText(`${method} ${url} ${status} ${error}`, query));
  const dropped = requests.dropped(page, since);
  const warnings = dropped
    ? [`A tab keeps its last ${KEPT.requests} requests, so ${dropped} older ones were dropped.`]
    : [];
  if (!since) warnings.push(...tab.devtools.records.loadWarnings(tab.url));
  return { chosen, dropped, warnings };
}

export function listRequests(tab: Tab, filter: GuestParams<"requests">): GuestReply<"requests"> {
  const { records, rules } = tab.devtools;
  const { chosen, ...lost } = chooseRequests(tab, filter);
  const shown = filter.all || filter.query ? chosen : withoutRoutine(chosen);
  const requests = newest(shown, filter.offset).map((one) => ({
    ...summaryOf(one, one.page !== records.page),
    url: shorten(one.url, LISTED_URL),
  }));
  const { cursor } = records;
  records.listedUpTo = cursor;
  return { requests, total: shown.length, hidden: chosen.length - shown.length, cursor, rules: rules.list, ...lost };
}

/** Repeated headers are joined with line breaks. */
const headerMap = (headers: HeaderList) =>
  Object.fromEntries(
    [...Map.groupBy(headers, ([name]) => name.toLowerCase())].map(([name, same]) => [
      name,
      same.map(([, value]) => value).join("\n"),
    ]),
  );

export async function describeRequest(
  tabs: Tab[],
  { id, only }: GuestParams<"request">,
): Promise<GuestReply<"request">> {
  const find = (tab: Tab) => tab.devtools.records.requests.items.find((one) => one.id === id);
  const tab = tabs.find(find);
  const request = tab && find(tab);
  if (!tab || !request) {
    const fix = `List them without \`id\`. An open tab keeps its last ${KEPT.requests}.`;
    throw new Failure("not-found", `there is no request ${id}`, fix);
  }
  const warnings: string[] = [];
  const read = async (side: Side) => {
    if (only && only !== side) return undefined;
    // Beside an `error`, that goes without saying.
    if (side === "response" && isUnfinished(request) && (only || !errorOf(request)))
      warnings.push("The response's body is not to be had: it has not arrived whole, or the page has not read it.");
    if (!hasBody(request, side)) return undefined;
    const body = await bodyOf(tab, request, side);
    const text = body && textOf(body);
    if (!body)
      warnings.push(
        `The ${side}'s body is not to be had: it is empty, too large or a Blob, or its page was left or is blocked.`,
      );
    else if (text === undefined)
      warnings.push(`The ${side}'s body is ${body.length} bytes that are not text. A HAR file has them.`);
    else if (text.length > MAX_BODY)
      warnings.push(`Only the first ${MAX_BODY} characters of the ${side}'s body were read.`);
    return text?.slice(0, MAX_BODY);
  };
  const [request_body, response_body] = await Promise.all([read("request"), read("response")]);
  return {
    ...summaryOf(request, request.page !== tab.devtools.records.page),
    request_headers: headerMap(request.headers),
    response_headers: request.responseHeaders && headerMap(request.responseHeaders),
    ...{ request_body, response_body, warnings },
  };
}

export async function changeRules(tab: Tab, { add, pattern }: GuestParams<"route">): Promise<GuestReply<"route">> {
  const { devtools } = tab;
  devtools.require("intercept", "fail, delay or answer requests");
  if (add) devtools.rules.add(add);
  else if (!devtools.rules.remove(pattern) && pattern !== undefined) {
    const patterns = devtools.rules.list.map((rule) => rule.pattern);
    throw new Failure("not-found", `no rule has the pattern ${quote(pattern)}`, "Leave `pattern` out to remove all.", {
      patterns,
    });
  }
  await devtools.applyRules();
  return { rules: devtools.rules.list };
}
