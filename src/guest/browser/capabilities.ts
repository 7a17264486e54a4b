// What a tab's driver may offer beyond driver.ts. Each member is optional: a tool that needs a missing one refuses, and
// names the browser. A driver only translates. Buffers, masking, patterns and files are in devtools/.
import type { Box } from "../../base/geometry.ts";
import type { Cookie, Emulation, MessageLevel } from "../../protocol/devtools.ts";

/** `Tab` and `Frame` are the `TabDriver` and `Frame` of driver.ts, which imports this file. */
export interface TabCapabilities<Tab, Frame> {
  /** As a refusal names it, such as "Firefox". */
  readonly browserName: string;
  /** As `goBack`. False where there is no later page. */
  goForward(): Promise<boolean>;
  /** Opens an empty tab in the same browser, and resolves once `DriverHost.tabOpened` has had it. */
  openTab(): Promise<Tab>;
  /** The page as it would be printed, with its backgrounds. */
  printToPdf(): Promise<Uint8Array>;
  /**
   * A PNG of an area of the tab's own document, in CSS pixels from that document's corner, in view or not. `scale` is
   * the image pixels wanted for each device pixel. A driver may ignore it.
   */
  capture(area: Box, scale: number): Promise<Uint8Array>;
  /** Runs a script beside the injected one, out of the page's reach and whatever its content security policy. */
  runIsolated(frame: Frame, source: string): Promise<void>;

  /** Reports what the tab's frames and workers log and request. It is called once, as the tab opens. */
  record(listener: (record: PageRecord) => void): void;
  /** A body of a recorded request, decompressed. Undefined where the browser no longer has it. */
  readBody(key: string, side: "request" | "response"): Promise<Uint8Array | undefined>;
  /** Fetches a source map with the tab's cookies, unseen by its page. Undefined where that fails, or it is too large. */
  load(url: string, maxBytes: number): Promise<Uint8Array | undefined>;
  /**
   * While `on`, a person has control: the driver turns off whatever a page could notice of `record`, and has the browser
   * keep no bodies. It may be called as the tab opens. Records of that time are discarded whether or not it is offered.
   */
  withdraw(on: boolean): Promise<void>;

  /** Holds each request until `decide` has resolved. Undefined ends that, and lets the held ones go. */
  intercept(decide: ((request: HeldRequest) => Promise<Verdict>) | undefined): Promise<void>;
  /**
   * Replaces all that is emulated; `{}` ends it. A page with a size is drawn in the top left corner of its usual place,
   * at `fit` times that size. It rejects with a `Failure` that names any setting which the browser lacks.
   */
  emulate(emulation: Emulation, fit: number): Promise<void>;
  readonly cookies: CookieJar;
}

/** In the order sent. A name may repeat. */
export type HeaderList = [name: string, value: string][];

/** Lines and columns count from 1. */
export interface SourcePlace {
  url: string;
  line?: number;
  column?: number;
  /** The function's. */
  name?: string;
}

/** Every `at` is when it happened, not when it was reported, as `Date.now()` counts. */
export interface PageMessage {
  at: number;
  level: MessageLevel;
  text: string;
  /** The innermost call first. */
  stack: SourcePlace[];
  /** Set for an exception or a rejection that nothing caught. */
  uncaught?: boolean;
  /** By which a later `handled` names a rejection. */
  key?: string;
  /** Missing for the tab's own document. */
  from?: "frame" | "worker" | "browser";
}

export interface SentRequest {
  /** Unique in its tab. Each hop of a redirect has its own. */
  key: string;
  /** The key of the hop that was redirected to this one. */
  redirectOf?: string;
  at: number;
  method: string;
  url: string;
  /** `asset` is a script, style, image, font or medium. `browser` is the browser's own, as for a tab's icon. */
  kind: "document" | "fetch" | "asset" | "socket" | "preflight" | "browser";
  headers: HeaderList;
  hasBody: boolean;
  /** Where it came with the event. Otherwise `readBody` is asked. */
  body?: Uint8Array;
  /** For a navigation of the tab itself: the id of the `page` record that follows if it succeeds. */
  opensPage?: string;
}

/** What is learnt of a request after it was sent. Each field replaces what was known. */
export interface RequestProgress {
  /** As they really went out, with cookies. */
  headers?: HeaderList;
  status?: number;
  statusText?: string;
  responseHeaders?: HeaderList;
  /** Such as "http/1.1" or "h2". */
  protocol?: string;
  cached?: boolean;
  /** How long after `at` the response began, and how long after it the request ended or failed. */
  waitMs?: number;
  ms?: number;
  /** As transferred. */
  bytes?: number;
  /** Why it failed, in the browser's words. */
  error?: string;
  /** The page or a navigation gave it up, which is no fault. */
  cancelled?: boolean;
}

export type PageRecord =
  /** The tab shows another document. One that comes back from the back-forward cache has its old id. */
  | { type: "page"; id: string }
  | { type: "message"; message: PageMessage }
  /** A rejection that was reported as uncaught has got a handler after all. */
  | { type: "handled"; key: string }
  | { type: "request"; request: SentRequest }
  | { type: "progress"; key: string; progress: RequestProgress };

export type HeldRequest = Pick<SentRequest, "method" | "url" | "headers">;

export type Verdict = { type: "pass" | "fail" } | { type: "answer"; status: number; headers: HeaderList; body: string };

export interface CookieJar {
  /** Those of every site. */
  all(): Promise<Cookie[]>;
  /** Sets it as a response from `url` would. The browser may drop it without a word. */
  set(url: string, cookie: Pick<Cookie, "name" | "value"> & Partial<Cookie>): Promise<void>;
  /** Takes one that `all` gave. */
  remove(cookie: Cookie): Promise<void>;
}
