import { shorten } from "../../../../base/text.ts";
import type { HeaderList, PageMessage, PageRecord, RequestProgress, SentRequest } from "../../capabilities.ts";
import type { Takeovers } from "../takeovers.ts";
import { maskHeaders, maskUrl } from "./masking.ts";

/** For each tab. Errors have a buffer of their own, so that a flood of other messages cannot push them out. */
export const KEPT = { errors: 500, messages: 1000, requests: 1000 };
const MAX_TEXT = 2000;
const MAX_URL = 4000;
const MAX_STACK = 8;
const MAX_HEADERS = 100;
const MAX_KEPT_BODY = 64_000;

interface Entry {
  /** Rises with each record of the instance. */
  id: number;
  /** The document that the tab showed. */
  page: string;
}

export type Message = PageMessage & Entry & { handled?: boolean };
export type Request = SentRequest &
  RequestProgress &
  Entry & {
    /** When it last changed, on the scale of the ids. */
    changed: number;
    responseBody?: Uint8Array;
    /** A person took control before it ended. */
    cutOff?: boolean;
  };

/** Keeps the newest entries, and counts the others by their page. */
class Ring<Item extends Entry> {
  readonly items: Item[] = [];
  private readonly lost = new Map<string, number>();
  private lostInAll = 0;
  private lastLost = 0;

  constructor(private readonly capacity: number) {}

  /** Returns the entry that had to go. */
  add(item: Item): Item | undefined {
    const oldest = this.items.push(item) > this.capacity ? this.items.shift() : undefined;
    if (!oldest) return undefined;
    [this.lostInAll, this.lastLost] = [this.lostInAll + 1, oldest.id];
    this.lost.set(oldest.page, (this.lost.get(oldest.page) ?? 0) + 1);
    const [first = ""] = this.lost.keys();
    if (this.lost.size > this.capacity) this.lost.delete(first);
    return oldest;
  }

  /** Without a page, of all pages. It is 0 for a reader who has seen all that was lost, by the cursor `since`. */
  dropped(page: string | undefined, since = 0): number {
    if (since >= this.lastLost) return 0;
    return page === undefined ? this.lostInAll : (this.lost.get(page) ?? 0);
  }
}

/** A copy, since a slice would keep the whole of a huge string alive. */
const clip = (text: string, length: number) =>
  text.length > length ? Buffer.from(shorten(text, length)).toString() : text;

const keptHeaders = (headers: HeaderList): HeaderList =>
  maskHeaders(headers.slice(0, MAX_HEADERS)).map(([name, value]) => [clip(name, MAX_TEXT), clip(value, MAX_TEXT)]);

/** A failure that the page's author would want to hear of. */
export const hasFailed = ({ kind, status = 0, error, cancelled }: Request): boolean =>
  kind !== "browser" && (status >= 400 || (error !== undefined && !cancelled));

/** What one tab has logged and requested, except while a person had control. */
export class Records {
  readonly errors = new Ring<Message>(KEPT.errors);
  readonly others = new Ring<Message>(KEPT.messages);
  readonly requests = new Ring<Request>(KEPT.requests);
  page = "";
  /** The highest id or change so far. */
  cursor = 0;
  /** The cursor that the last list of requests gave. */
  listedUpTo = 0;
  /** When the latest error or failed request began that a full buffer has dropped. */
  faultLostAt = 0;
  private readonly byKey = new Map<string, Request>();

  constructor(
    private readonly takeovers: Takeovers,
    private readonly nextId: () => number,
    /** The browser forgets a body when its page is left, so those of failed requests are read at once. */
    private readonly readBody: (key: string) => Promise<Uint8Array | undefined>,
  ) {}

  messages(): Message[] {
    return [...this.errors.items, ...this.others.items].filter(({ handled }) => !handled).sort((a, b) => a.id - b.id);
  }

  /** Says so where the page loaded before recording began, or while a person had control. */
  loadWarnings(url: string): string[] {
    const { requests, page } = this;
    const sawLoad = requests.dropped(page) || requests.items.some((one) => one.opensPage && one.page === page);
    return sawLoad || !/^https?:/.test(url) ? [] : ["This page's load was not recorded. Reload it to list all."];
  }

  /** The answers to the requests that are under way will be the person's. */
  cutOff(): void {
    for (const request of this.requests.items) if (request.ms === undefined) request.cutOff = true;
    this.byKey.clear();
  }

  add(record: PageRecord): void {
    switch (record.type) {
      case "page":
        this.page = record.id;
        for (const request of this.requests.items) if (request.opensPage === record.id) request.page = record.id;
        return;
      case "message":
        if (!this.takeovers.hides(record.message.at)) this.addMessage(record.message);
        return;
      case "handled":
        for (const error of this.errors.items) if (error.key === record.key) error.handled = true;
        return;
      case "request":
        if (!this.takeovers.hides(record.request.at)) this.addRequest(record.request);
        return;
      case "progress":
        this.update(record.key, record.progress);
    }
  }

  private entry(): Entry {
    this.cursor = this.nextId();
    return { id: this.cursor, page: this.page };
  }

  private addMessage(message: PageMessage): void {
    const stack = message.stack
      .slice(0, MAX_STACK)
      .map((place) => ({ ...place, url: clip(maskUrl(place.url), MAX_URL), name: clip(place.name ?? "", 100) }));
    const ring = message.level === "error" ? this.errors : this.others;
    const lost = ring.add({ ...message, text: clip(message.text, MAX_TEXT), stack, ...this.entry() });
    if (lost?.uncaught) this.faultLostAt = lost.at;
  }

  private addRequest(sent: SentRequest): void {
    // A redirect may carry on what a person has sent.
    if (sent.redirectOf !== undefined && !this.byKey.has(sent.redirectOf)) return;
    const body = sent.body && sent.body.length <= MAX_KEPT_BODY ? sent.body : undefined;
    const kept = { url: clip(maskUrl(sent.url), MAX_URL), headers: keptHeaders(sent.headers), body };
    const request = { ...sent, ...kept, ...this.entry(), changed: this.cursor };
    this.byKey.set(request.key, request);
    const lost = this.requests.add(request);
    if (!lost) return;
    this.byKey.delete(lost.key);
    if (hasFailed(lost)) this.faultLostAt = lost.at;
  }

  private update(key: string, { headers, responseHeaders, ...progress }: RequestProgress): void {
    const request = this.byKey.get(key);
    if (!request) return;
    Object.assign(request, progress);
    if (headers) request.headers = keptHeaders(headers);
    if (responseHeaders) request.responseHeaders = keptHeaders(responseHeaders);
    if (progress.ms === undefined) return;
    // One that a list showed as pending is new again once it has ended.
    if (request.changed <= this.listedUpTo) request.changed = this.entry().id;
    if (!hasFailed(request) || request.error) return;
    this.readBody(key).then((body) => {
      if (body && body.length <= MAX_KEPT_BODY) request.responseBody = body;
    });
  }
}
