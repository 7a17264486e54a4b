import { join } from "node:path";
import type { InTab, MessageLevel, RecordFilter, Rule } from "../../protocol/devtools.ts";
import type { Call } from "../call.ts";
import { estimateTokens, fitItems, pageOfText } from "../tokens.ts";

/** Well below what a result may take: the newest records mostly answer the question, and the rest can be asked for. */
const LIST_TOKENS = 4000;
const BODY_TOKENS = 4000;
const HEADER_TOKENS = 3000;

export const BODY_PARTS = ["request_body", "response_body"] as const;

/** The browser's own headers, which no page can set. */
const ROUTINE = /^(sec-(ch|fetch)-|:|(accept-encoding|connection|host|priority)$)/;
const withoutRoutine = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !ROUTINE.test(name)));

/** The newest of a list's items that fit, and how to get the older ones. */
function fitNewest<Item>(items: Item[], total: number, offset: number) {
  const fitting = fitItems(items.toReversed(), LIST_TOKENS).length || Math.min(1, items.length);
  const truncated = offset + fitting < total;
  return {
    shown: items.slice(items.length - fitting),
    more: truncated ? { truncated, total, next_offset: offset + fitting } : {},
  };
}

/** What a page has logged and requested, and the rules on its requests. */
export class Records {
  constructor(private readonly call: Call) {}

  async console({ level, query, all, since, offset, tab }: RecordFilter & { level: MessageLevel }) {
    const { messages, total, cursor, dropped } = await this.call.ask("messages", {
      level,
      query,
      all,
      since,
      offset,
      tab,
    });
    const { shown, more } = fitNewest(messages, total, offset);
    return { messages: shown, cursor, dropped: dropped || undefined, ...more };
  }

  async requests({ query, all, since, offset, tab }: RecordFilter) {
    const { requests, total, cursor, dropped, hidden, rules } = await this.call.ask("requests", {
      query,
      all,
      since,
      offset,
      tab,
    });
    const { shown, more } = fitNewest(requests, total, offset);
    const counts = { hidden: hidden || undefined, dropped: dropped || undefined };
    return { requests: shown, cursor, ...counts, ...more, rules: rules.length ? rules : undefined };
  }

  /** The first page has the headers and the start of both bodies. `offset` counts on through the two, the request's first. */
  async request(id: number, { offset, all }: Pick<RecordFilter, "offset" | "all">) {
    const {
      warnings: _,
      request_body,
      response_body,
      request_headers,
      response_headers,
      ...summary
    } = await this.call.ask("request", { id });
    const sent = pageOfText(request_body ?? "", offset, BODY_TOKENS);
    const left = BODY_TOKENS - estimateTokens(sent.text);
    const received = pageOfText(response_body ?? "", Math.max(0, offset - sent.length), sent.truncated ? 0 : left);
    const next_offset =
      sent.next_offset ?? (received.next_offset === undefined ? undefined : sent.length + received.next_offset);
    // The answer is what is mostly wanted, so a long upload does not push all of it off the first page.
    const answer =
      sent.truncated && offset === 0 ? pageOfText(response_body ?? "", 0, BODY_TOKENS / 2).text : received.text;
    const headers = {
      request_headers: this.fitHeaders(all ? request_headers : withoutRoutine(request_headers)),
      response_headers: response_headers && this.fitHeaders(response_headers),
    };
    return {
      ...(offset ? { id } : { request: summary, ...headers }),
      request_body: sent.text || undefined,
      response_body: answer || undefined,
      ...(next_offset !== undefined && { truncated: true, length: sent.length + received.length, next_offset }),
    };
  }

  /** One body alone, paged by itself. */
  async body(id: number, part: (typeof BODY_PARTS)[number], offset: number) {
    const detail = await this.call.ask("request", { id, only: part === "request_body" ? "request" : "response" });
    // A warning has said why there is none, and "" would claim that it is empty.
    if (detail[part] === undefined && detail.warnings.length) return {};
    const { text, truncated, ...rest } = pageOfText(detail[part] ?? "", offset, BODY_TOKENS);
    return { [part]: text, ...(truncated && { truncated, ...rest }) };
  }

  async har({ query, all, since, tab }: Omit<RecordFilter, "offset">) {
    const { name, size, count } = await this.call.ask("har", { query, all, since, tab });
    return { path: join((await this.call.hello()).files_dir, name), bytes: size, count };
  }

  async route(add: Rule, { tab }: InTab) {
    return (await this.call.act("route", { add, tab })).reply;
  }

  async unroute(pattern: string | undefined, { tab }: InTab) {
    return (await this.call.act("route", { pattern, tab })).reply;
  }

  private fitHeaders(headers: Record<string, string>): Record<string, string> {
    const all = Object.entries(headers);
    const fitting = fitItems(all, HEADER_TOKENS);
    if (fitting.length < all.length)
      this.call.warnings.push("Some headers were left out for their length. A HAR file has them.");
    return Object.fromEntries(fitting);
  }
}
