// What the guest's methods for debugging a page take and return.
import * as z from "zod/mini";
import { foundElement } from "./elements.ts";
import { box, bytes, count, warnings } from "./shapes.ts";

/** Without a number, the tab in front. */
export interface InTab {
  tab?: number;
}

/** Which of a tab's records to list. `all` adds those of its earlier pages, and `since` is an earlier `cursor`. */
export interface RecordFilter extends InTab {
  query: string;
  all: boolean;
  since: number;
  /** How many of the newest matches to pass over. */
  offset: number;
}

/** `total` counts the matches, and `dropped` the records that a full buffer has lost. */
const listing = { total: count, cursor: count, dropped: count, warnings };

/** The gravest first. */
export const MESSAGE_LEVELS = ["error", "warning", "info", "debug"] as const;
export type MessageLevel = (typeof MESSAGE_LEVELS)[number];

const message = z.object({
  level: z.enum(MESSAGE_LEVELS),
  text: z.string(),
  count: z.optional(count),
  from: z.optional(z.string()),
  /** Address, line and column. */
  at: z.optional(z.string()),
  /** The code on that line. */
  source: z.optional(z.string()),
  /** The callers. */
  stack: z.optional(z.array(z.string())),
});
export type ListedMessage = z.infer<typeof message>;
export const messageList = z.object({ messages: z.array(message), ...listing });

const request = z.object({
  id: count,
  method: z.string(),
  url: z.string(),
  status: z.optional(z.int()),
  error: z.optional(z.string()),
  bytes: z.optional(count),
  ms: z.optional(count),
  pending: z.optional(z.boolean()),
  cached: z.optional(z.boolean()),
});
export type ListedRequest = z.infer<typeof request>;

/** What is done to the requests that match `pattern`. With `status` they are answered. */
const rule = z.object({
  pattern: z.string(),
  method: z.optional(z.string()),
  delay_ms: z.optional(count),
  fail: z.optional(z.boolean()),
  status: z.optional(z.int()),
});
export type Rule = z.infer<typeof rule> & { body?: string; content_type?: string };
export const ruleList = z.object({ rules: z.array(z.extend(rule, { hits: count })) });

/** `hidden` counts the assets that loaded well, and are left out. */
export const requestList = z.object({ requests: z.array(request), hidden: count, ...listing, ...ruleList.shape });

const headers = z.record(z.string(), z.string());
export const requestDetail = z.extend(request, {
  request_headers: headers,
  response_headers: z.optional(headers),
  request_body: z.optional(z.string()),
  response_body: z.optional(z.string()),
  warnings,
});

export const NETWORKS = ["normal", "offline", "slow_3g", "slow_4g", "fast_4g"] as const;
export const COLOR_SCHEMES = ["light", "dark"] as const;

/** `width` and `height` are in CSS pixels, and come together. */
export const emulation = z.partial(
  z.object({
    width: count,
    height: count,
    mobile: z.boolean(),
    pixel_ratio: z.number(),
    color_scheme: z.enum(COLOR_SCHEMES),
    reduced_motion: z.boolean(),
    locale: z.string(),
    timezone: z.string(),
    network: z.enum(NETWORKS),
  }),
);
export type Emulation = z.infer<typeof emulation>;

/** Those of Chromium's DevTools. */
export const THROTTLING = {
  slow_3g: { latencyMs: 2000, downBytesPerS: 50_000, upBytesPerS: 50_000 },
  slow_4g: { latencyMs: 562.5, downBytesPerS: 180_000, upBytesPerS: 84_375 },
  fast_4g: { latencyMs: 165, downBytesPerS: 1_012_500, upBytesPerS: 168_750 },
};

export const SAME_SITE = ["strict", "lax", "none"] as const;

const cookie = z.object({
  name: z.string(),
  value: z.string(),
  /** With a leading dot where it also goes to subdomains. */
  domain: z.string(),
  path: z.string(),
  /** Seconds since 1970. A session's cookie has none. */
  expires: z.optional(z.number()),
  http_only: z.optional(z.boolean()),
  secure: z.optional(z.boolean()),
  same_site: z.optional(z.enum(SAME_SITE)),
});
export type Cookie = z.infer<typeof cookie>;

export const STORES = ["cookies", "local", "session", "indexeddb"] as const;
export type Store = (typeof STORES)[number];

export interface StorageRequest extends InTab, Partial<Cookie> {
  action: "list" | "set" | "clear";
  store?: Store;
}

const stored = z.extend(z.partial(cookie), { store: z.enum(STORES), name: z.string(), length: z.optional(count) });
export type Stored = z.infer<typeof stored>;
export const storageReply = z.object({
  origin: z.string(),
  items: z.array(stored),
  cleared: z.optional(count),
  warnings,
});

/** An element that a result names. The front end has the supervisor give it an id. */
const named = z.extend(z.pick(foundElement, { key: true, type: true, label: true, box: true }), {
  selector: z.string(),
});
export type NamedElement = z.infer<typeof named>;

export const inspected = z.object({
  total: count,
  elements: z.array(
    z.extend(named, { html: z.string(), styles: z.optional(z.record(z.string(), z.nullable(z.string()))) }),
  ),
  warnings,
});

export const overflowing = z.object({
  viewport_width: z.number(),
  page_width: z.number(),
  total: count,
  /** `by` is how many CSS pixels of it lie beyond the viewport's side. */
  elements: z.array(z.extend(named, { by: z.number() })),
  warnings,
});

/** Null where the browser does not measure it, or it has not happened. */
const measure = z.nullable(z.number());
const timings = z.object({
  ttfb_ms: measure,
  fcp_ms: measure,
  lcp_ms: measure,
  load_ms: measure,
  cls: measure,
  long_tasks: measure,
  longest_task_ms: measure,
});

const fault = z.object({
  rule: z.string(),
  impact: z.string(),
  help: z.string(),
  count,
  elements: z.array(z.extend(named, { detail: z.optional(z.string()) })),
});
export type AccessibilityFault = z.infer<typeof fault>;

export const audited = z.object({
  timings: z.optional(timings),
  lcp_element: z.optional(named),
  shifted: z.optional(z.array(named)),
  faults: z.optional(z.array(fault)),
  warnings,
});

/** A PNG of `area` of a page whose size is `page`, both in CSS pixels. Or else the `region` of the screen to take. */
export const pagePicture = z.object({
  region: z.optional(box),
  bytes: z.optional(bytes),
  area: z.optional(box),
  page: z.optional(z.tuple([count, count])),
  warnings,
});

/**
 * One line for each kind of uncaught error and failed request. `omitted` counts the lines past the limit, and `gap`
 * says why there may have been more.
 */
export const pageErrors = z.object({ lines: z.array(z.string()), omitted: count, gap: z.optional(z.string()) });
