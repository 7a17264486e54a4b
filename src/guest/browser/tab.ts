import { until, within } from "../../base/deadline.ts";
import { dropped, logDropped } from "../../base/debug.ts";
import type { Point } from "../../base/geometry.ts";
import { FROZEN_MS, PAGE_MS } from "../../base/timeouts.ts";
import type { Arrival } from "../../injected/input/arrival.ts";
import type { InputKind } from "../../injected/input/received.ts";
import type { Viewport } from "../../injected/input/viewport.ts";
import type { Dialog, TabInfo, WindowInfo } from "../../protocol/desktop.ts";
import type { EventLog } from "../event-log.ts";
import type { TabDevtools } from "./devtools/tab-devtools.ts";
import type { BrowserPrompt, Frame, TabDriver, TabEvent } from "./driver.ts";
import { DialogOpen, PageFrozen, pageCrashed, unlessRefused } from "./errors.ts";
import { Traffic } from "./traffic.ts";
import { type Measurement, statedSize, type View, viewAt } from "./view.ts";

const MAX_TEXT = 500;
const MAX_WATCHED_FRAMES = 30;
const REVIVING_MS = 1000;
/** The widest border that a browser draws around its page, in its own scaled pixels. */
const MAX_BORDER = 16;

const clip = (text: string) => text.slice(0, MAX_TEXT).toWellFormed();

export interface PageAt {
  tab: Tab;
  view: View;
}

/** A browser tab's state, and the waits on its page, for any driver. */
export class Tab {
  readonly traffic = new Traffic();
  /** Where the browser's accessibility tree last said that the page lies in its window. */
  measured: Measurement | undefined;
  dialog: Dialog | undefined;
  /** Set while `dialog` is the browser's own, and not the page's. */
  browserPrompt: BrowserPrompt | undefined;
  /** The text with which an open prompt is filled in. */
  defaultAnswer = "";
  crashed = false;
  /** When a new document last took the place of a crashed one. */
  revivedAt = 0;
  private focusedAt = 0;
  /** It may lie on a workspace that the agent may not use, and so is in no result. */
  withheld = false;
  /** When it came to the front; 0 while it is hidden. */
  shownAt = 0;
  lastShownAt = 0;
  /** Whether its document has had any motion of the pointer. */
  hasSeenPointer = false;
  /** Called when a dialog opens. */
  private readonly onDialog = new Set<(dialog: Dialog) => void>();
  private lastViewport: Viewport | undefined;
  /** The document that did not answer when it was last measured. */
  private frozen: Frame | undefined;
  /** The documents that are known to be on the screen. */
  private readonly drawn = new WeakSet<Frame>();

  constructor(
    readonly driver: TabDriver,
    readonly number: number,
    private readonly events: EventLog,
    readonly devtools: TabDevtools,
  ) {
    // The first listener, so that the others see the state that an event has led to.
    driver.listen((event) => this.track(event));
  }

  get url(): string {
    return clip(this.driver.url);
  }

  get title(): string {
    return clip(this.driver.title);
  }

  get isContent(): boolean {
    return this.driver.isContent;
  }

  get top(): Frame | undefined {
    return this.driver.top;
  }

  async describe(): Promise<TabInfo> {
    // The browser announces a new title late, or not at all.
    await this.driver.refresh().catch(dropped("reading a tab's title"));
    return { tab: this.number, url: this.url, title: this.title };
  }

  busySince(since: number): boolean {
    return !this.dialog && this.traffic.busySince(since);
  }

  /** Runs work that needs the page's thread. It rejects as soon as a dialog blocks that thread. */
  async unblocked<T>(work: () => Promise<T>): Promise<T> {
    if (this.dialog) throw new DialogOpen(this.dialog);
    if (this.crashed) throw pageCrashed();
    const { promise: blocked, reject } = Promise.withResolvers<never>();
    // Deferred, so that an answer which came just before the dialog, in the same read, is not lost.
    const block = (dialog: Dialog) => setImmediate(reject, new DialogOpen(dialog));
    this.onDialog.add(block);
    try {
      return await Promise.race([work(), blocked]);
    } finally {
      this.onDialog.delete(block);
    }
  }

  /** It counts as a dialog: it takes all input, and `print()` blocks the page's thread until it has closed. */
  async showPrompt(prompt: BrowserPrompt): Promise<void> {
    const dialog = prompt.dialog ?? { type: "print", message: "The print preview is open." };
    this.browserPrompt = prompt;
    this.openDialog(dialog);
    await prompt.closed;
    if (this.browserPrompt === prompt) this.browserPrompt = undefined;
    if (this.dialog === dialog) this.dialog = undefined;
  }

  /** As `unblocked`, but undefined once a navigation has begun since a time: a browser holds calls back during one. */
  async unlessLeaving<T>(since: number, work: () => Promise<T>): Promise<T | undefined> {
    const { promise: left, resolve } = Promise.withResolvers<undefined>();
    const check = () => this.traffic.navigatingSince(since) && resolve(undefined);
    using _ = this.driver.listen(check);
    check();
    return await Promise.race([this.unblocked(work), left]);
  }

  /** Waits until the page has handled `count` input events since a time, or will not get them. False if it is frozen. */
  received(kind: InputKind, since: number, count: number, ms: number): Promise<boolean> {
    // The first answer leaves before the page's own listeners run. After a click the page's tasks wait for a frame,
    // and a second call does not.
    const handled = async (frame: Frame) =>
      (await frame.call("received", [kind, since, count], ms)) && frame.call("listenersEnded", [], ms);
    const ask = () => {
      const frames = this.driver.frames().slice(0, MAX_WATCHED_FRAMES);
      return firstTrueOrAll(frames.map((frame) => unlessRefused("waiting for input to arrive", handled(frame))));
    };
    return this.responds(this.unlessLeaving(since, ask));
  }

  /** Waits until the page has drawn its next frame, and with that handled the pointer's motion. False if it is frozen. */
  painted(): Promise<boolean> {
    return this.responds(this.unblocked(async () => this.top?.call("painted", [], PAGE_MS.paintCall)));
  }

  /**
   * Moves the pointer with `move`, and waits until the page has seen that and drawn a frame. Undefined where the motion
   * went elsewhere, as to a bubble of the browser's, or the page is blocked or frozen.
   */
  async seesArrive(move: () => void): Promise<Arrival | undefined> {
    const since = Date.now();
    const { promise: arrived, resolve } = Promise.withResolvers<Arrival>();
    using _ = this.driver.listen((event) => event.type === "pointerArrived" && event.at >= since && resolve(event));
    move();
    if (this.dialog) return undefined;
    // A busy page gets the motion late, but before it draws again.
    return await within(PAGE_MS.inputGap, arrived, () => Promise.race([arrived, this.painted().then(() => undefined)]));
  }

  /** Waits until a new document is on the screen, since the browser drops input until then. */
  async firstPaint(): Promise<void> {
    const { top } = this;
    if (!top || this.drawn.has(top)) return;
    this.drawn.add(top);
    // A slow style sheet or a busy machine puts that off for longer than one call waits.
    for (const end = Date.now() + PAGE_MS.slowFirstPaint; this.top === top && !this.dialog && Date.now() < end; ) {
      const asked = this.unblocked(() => top.call("painted", [], PAGE_MS.paintCall));
      const isLate = await asked.then(
        (onScreen) => !onScreen && this.shownAt > 0,
        (cause) => {
          logDropped("waiting for a first paint", cause);
          return cause instanceof PageFrozen && !this.isFrozenBy(cause);
        },
      );
      if (!isLate) return;
    }
  }

  /** Whether the only input since a time was one click, whose `requests` the page has answered with nothing left pending. */
  async idle(since: number, requests: number, ms: number): Promise<boolean> {
    const asked = this.unblocked(async () => this.top?.call("idle", [since, requests], ms));
    return (await asked.catch(dropped("asking whether a page is idle"))) === true;
  }

  /** Whether an error says that the page is frozen. While a navigation is under way, calls are only held back. */
  isFrozenBy(cause: unknown): boolean {
    return cause instanceof PageFrozen && !this.traffic.loading;
  }

  /** Takes the keyboard focus from the browser's own interface. */
  async focus(): Promise<void> {
    this.focusedAt = Date.now();
    await this.driver.focus().catch(dropped("focusing a page"));
  }

  /** Whether its crashed page's Reload button has brought it back a moment ago. The browser may still drop input. */
  get isReviving(): boolean {
    return this.revivedAt > this.focusedAt && Date.now() - this.revivedAt < REVIVING_MS;
  }

  /** Finishes a load by a crashed page's Reload button. That takes the keyboard focus with it, and keys would go nowhere. */
  async focusIfRevived(): Promise<void> {
    if (this.revivedAt <= this.focusedAt) return;
    await until(() => this.dialog !== undefined || this.loaded(), { ms: FROZEN_MS.page });
    await this.focus();
    await this.painted();
  }

  async loaded(): Promise<boolean> {
    const state = await this.top?.call("loadState", []).catch(dropped("asking whether a page has loaded"));
    // A new tab holds an empty document while its first request is out.
    return (
      state?.loaded === true && !this.traffic.loading && (state.url !== "about:blank" || this.url === "about:blank")
    );
  }

  /** Undefined while the page cannot say: it is loading, frozen or blocked. */
  view(window: WindowInfo, ms = 500): Promise<View | undefined> {
    const { top } = this;
    const measure = async (): Promise<View | undefined> => {
      if (!top) return undefined;
      await this.devtools.followWindow(window);
      const viewport = await top.call("viewport", [], ms);
      this.frozen = undefined;
      this.noteViewport(top, viewport);
      return (
        this.lastView(window) ?? viewAt(window, viewport, { offset: await this.estimateOffset(window, viewport, ms) })
      );
    };
    return this.unblocked(measure).catch((cause) => {
      this.frozen = this.isFrozenBy(cause) ? top : undefined;
      return dropped("measuring a page")(cause);
    });
  }

  /** Whether the last `view` found this very document frozen. */
  get wasFrozen(): boolean {
    return this.frozen !== undefined && this.frozen === this.top;
  }

  /** The view by the size that the page last gave, if its place for that size has been measured. It may be outdated. */
  lastView(window: WindowInfo): View | undefined {
    const { lastViewport, measured } = this;
    const { stage, emulation } = this.devtools;
    if (stage)
      return lastViewport && stage.isFor(window) ? viewAt(window, lastViewport, stage.place(emulation)) : undefined;
    const view = lastViewport && measured && viewAt(window, lastViewport, measured);
    return view?.sizes === measured?.sizes ? view : undefined;
  }

  /** Whether a view's place needs no new measuring. DevTools moves and scales a device without the page's knowing. */
  isPlaced(view: View): boolean {
    return this.devtools.stage !== undefined || (this.measured?.sizes === view.sizes && !this.measured.drawn);
  }

  /** Takes note of what the tab's own document has said of itself. */
  noteViewport(top: Frame, viewport: Viewport): void {
    this.lastViewport = viewport;
    if (viewport.onScreen) this.drawn.add(top);
  }

  /** Takes the page to fill the bottom of its window, within an even border. */
  private async estimateOffset(window: WindowInfo, viewport: Viewport, ms: number): Promise<Point> {
    const [width, height] = statedSize(viewport);
    const spare = Math.round((window.width - width) / 2);
    const border = spare > 0 ? Math.min(spare, (MAX_BORDER * viewport.pixelRatio) / (await this.driver.zoom(ms))) : 0;
    return [border, window.height - height - border];
  }

  private responds(answer: Promise<unknown>): Promise<boolean> {
    return answer.then(
      () => true,
      (cause) => {
        logDropped("waiting for a page", cause);
        return !this.isFrozenBy(cause);
      },
    );
  }

  private openDialog(dialog: Dialog): void {
    this.dialog = dialog;
    for (const block of this.onDialog) block(dialog);
  }

  private track(event: TabEvent): void {
    this.traffic.track(event);
    switch (event.type) {
      case "visibility":
        this.shownAt = event.visible ? Date.now() : 0;
        this.lastShownAt = Math.max(this.lastShownAt, this.shownAt);
        return;
      case "pointerArrived":
        this.hasSeenPointer = true;
        return;
      case "dialogOpened":
        this.defaultAnswer = event.defaultAnswer;
        this.openDialog({ type: event.dialog.type, message: clip(event.dialog.message) });
        return;
      case "dialogClosed":
        this.dialog = undefined;
        return;
      case "crashed":
        this.crashed = true;
        return;
      case "navigated":
        if (event.newDocument && this.crashed) this.revivedAt = Date.now();
        if (event.newDocument) [this.crashed, this.hasSeenPointer] = [false, false];
        this.events.add(async () => {
          const { url, title } = await this.describe();
          return this.shownAt && !this.withheld ? { kind: "navigation", url, title } : undefined;
        }, this);
    }
  }
}

/** Resolves at the first true answer. Without one it waits for all, and rejects if any did. */
function firstTrueOrAll(answers: Promise<boolean | undefined>[]): Promise<unknown> {
  return new Promise((resolve) => {
    for (const answer of answers) answer.then((yes) => yes && resolve(true), dropped("waiting for a frame"));
    Promise.allSettled(answers).then(() => resolve(Promise.all(answers)));
  });
}
