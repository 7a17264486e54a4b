// Rules that fail, delay or answer requests, so that a page's error states can be tried.

import { sleep } from "../../../base/deadline.ts";
import { Failure } from "../../../base/errors.ts";
import type { Rule } from "../../../protocol/devtools.ts";
import type { HeaderList, HeldRequest, Verdict } from "../capabilities.ts";
import { headerOf } from "./headers.ts";

const MAX_RULES = 20;

/** Whether an address has the pattern's parts in order, anywhere in it. `*` parts them, and nothing else is special. */
export function matchesPattern(pattern: string, url: string): boolean {
  let from = 0;
  return pattern.split("*").every((part) => {
    const at = url.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  });
}

/** A made-up answer to another origin is meant to be read. */
function corsHeaders(request: HeldRequest): HeaderList {
  const allowed = {
    origin: headerOf(request.headers, "origin"),
    credentials: headerOf(request.headers, "origin") && "true",
    methods: headerOf(request.headers, "access-control-request-method"),
    headers: headerOf(request.headers, "access-control-request-headers"),
  };
  return Object.entries(allowed).flatMap(([name, value]) => (value ? [[`access-control-allow-${name}`, value]] : []));
}

const typeOf = (body: string) =>
  /^\s*[[{]/.test(body) ? "application/json" : `text/${/^\s*</.test(body) ? "html" : "plain"}; charset=utf-8`;

/** One tab's rules. Of those that match a request, the newest counts. */
export class Rules {
  list: (Rule & { hits: number })[] = [];

  /** It replaces the rule with the same pattern and method. */
  add(rule: Rule): void {
    const others = this.list.filter(({ pattern, method }) => pattern !== rule.pattern || method !== rule.method);
    if (others.length >= MAX_RULES)
      throw new Failure(
        "refused",
        `this tab has ${MAX_RULES} rules, which is the most`,
        'Remove some with action "unroute".',
      );
    this.list = [...others, { ...rule, hits: 0 }];
  }

  /** Without a pattern, all. Returns whether there was any. */
  remove(pattern: string | undefined): boolean {
    const before = this.list.length;
    this.list = this.list.filter((rule) => pattern !== undefined && rule.pattern !== pattern);
    return this.list.length < before;
  }

  readonly decide = async (request: HeldRequest): Promise<Verdict> => {
    const preflightOf =
      request.method === "OPTIONS" ? headerOf(request.headers, "access-control-request-method") : undefined;
    const rule = this.list.findLast(
      ({ pattern, method }) =>
        (!method || method === (preflightOf ?? request.method)) && matchesPattern(pattern, request.url),
    );
    if (!rule) return { type: "pass" };
    const { delay_ms, fail, status, body = "", content_type } = rule;
    // With no-store, Chromium would not end a request whose body the page does not read.
    const uncached: HeaderList = [["cache-control", "no-cache"], ...corsHeaders(request)];
    if (preflightOf) {
      const headers: HeaderList = [...uncached, ["access-control-max-age", "0"]];
      return status || fail ? { type: "answer", status: 204, headers, body: "" } : { type: "pass" };
    }
    rule.hits++;
    if (delay_ms) await sleep(delay_ms);
    if (!status) return { type: fail ? "fail" : "pass" };
    return { type: "answer", status, headers: [["content-type", content_type ?? typeOf(body)], ...uncached], body };
  };
}
