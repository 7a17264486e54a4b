import type { Protocol } from "devtools-protocol";
import { Failure } from "../../base/errors.ts";
import type { Box, Point } from "../../base/geometry.ts";
import { agentSource, VISIBILITY_BINDING, WORLD } from "../../injected/agent.ts";
import type { InputKind } from "../../injected/input-watch.ts";
import type { Dialog, TabInfo, WindowInfo } from "../../protocol/desktop.ts";
import type { EventLog } from "../event-log.ts";
import { type DevTools, type DevToolsEvent, PageFrozen, pageCrashed, unlessRefused } from "./devtools.ts";
import { Documents } from "./documents.ts";
import type { Frame } from "./frame.ts";
import { Traffic } from "./traffic.ts";

export const ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
const MAX_TEXT = 500;
const MAX_WATCHED_FRAMES = 30;

const clip = (text: string) => text.slice(0, MAX_TEXT).toWellFormed();

export class DialogOpen extends Failure {
  constructor(dialog: Dialog) {
    super("refused", `a ${dialog.type} dialog is blocking the page`, 'Answer it with browser(action="dialog").', {
      dialog,
    });
  }
}

/** Where a page lies on the screen. `scale` is screen pixels to a CSS pixel. */
export interface View {
  box: Box;
  /** Changes whenever the page may have moved within its window. */
  sizes: string;
  scale: number;
  hoverIsStale: boolean;
}

export interface PageAt {
  tab: Tab;
  view: View;
}

/** A browser tab, with the frames of all its processes. */
export class Tab {
  readonly documents: Documents;
  /** Where the browser's own interface last said that the page lies in its window, and for which sizes. */
  measured: { sizes: string; offset: Point } | undefined;
  readonly targetId: string;
  readonly traffic: Traffic;
  dialog: Dialog | undefined;
  /** What an open prompt offers. */
  defaultAnswer = "";
  crashed = false;
  /** When it came to the front; 0 while it is hidden. */
  shownAt = 0;
  lastShownAt = 0;
  private readonly listeners = new Set<(event: DevToolsEvent) => void>();

  constructor(
    readonly devtools: DevTools,
    readonly number: number,
    public info: Protocol.Target.TargetInfo,
    readonly sessionId: string,
    private readonly events: EventLog,
  ) {
    this.targetId = info.targetId;
    this.documents = new Documents(devtools, number);
    this.traffic = new Traffic(info.targetId);
  }

  get url(): string {
    return clip(this.info.url);
  }

  get title(): string {
    return clip(this.info.title);
  }

  /** The browser draws some of its own interface with pages, and loads others ahead of time. */
  get isContent(): boolean {
    return !this.info.subtype && !/^devtools:|^chrome:\/\/[^/]*\.top-chrome\b/.test(this.info.url);
  }

  get top(): Frame | undefined {
    return this.documents.frames.get(this.targetId);
  }

  async describe(): Promise<TabInfo> {
    // The browser announces a new title late, or not at all.
    const asked = this.devtools.send("Target.getTargetInfo", { targetId: this.targetId }, undefined, 2000);
    this.info = (await asked.catch(() => undefined))?.targetInfo ?? this.info;
    return { tab: this.number, url: this.url, title: this.title };
  }

  /** Turns on a session: the tab's own, or that of a frame in another process. */
  enable(sessionId: string): void {
    const send: DevTools["send"] = (method, params) => this.devtools.send(method, params, sessionId);
    Promise.allSettled([
      send("Page.enable", {}),
      send("Inspector.enable", undefined),
      send("Runtime.enable", undefined),
      send("Runtime.addBinding", { name: VISIBILITY_BINDING, executionContextName: WORLD }),
      send("Page.addScriptToEvaluateOnNewDocument", { source: agentSource(), worldName: WORLD, runImmediately: true }),
      send("Network.enable", { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 }),
      send("Target.setAutoAttach", { ...ATTACH, filter: [{ type: "iframe" }] }),
      send("Runtime.runIfWaitingForDebugger", undefined),
    ]);
  }

  forget(sessionId: string): void {
    this.documents.forget(sessionId);
    this.traffic.forget(sessionId);
  }

  receive(event: DevToolsEvent): void {
    const { sessionId = "" } = event;
    this.documents.track(event, sessionId);
    this.traffic.track(event, sessionId);
    this.track(event, sessionId);
    for (const listener of this.listeners) listener(event);
  }

  listen(listener: (event: DevToolsEvent) => void): Disposable {
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
  }

  busySince(since: number): boolean {
    return !this.dialog && this.traffic.busySince(since);
  }

  /** Runs work that needs the page's thread, which a dialog blocks until it is answered. */
  async unblocked<T>(work: () => Promise<T>): Promise<T> {
    if (this.dialog) throw new DialogOpen(this.dialog);
    if (this.crashed) throw pageCrashed();
    const { promise: blocked, reject } = Promise.withResolvers<never>();
    using _ = this.listen(() => this.dialog && reject(new DialogOpen(this.dialog)));
    return await Promise.race([work(), blocked]);
  }

  /** As `unblocked`, but undefined as soon as a navigation has begun since a time: DevTools holds calls back during one. */
  async unlessLeaving<T>(since: number, work: () => Promise<T>): Promise<T | undefined> {
    const { promise: left, resolve } = Promise.withResolvers<undefined>();
    const check = () => this.traffic.navigatingSince(since) && resolve(undefined);
    using _ = this.listen(check);
    check();
    return await Promise.race([this.unblocked(work), left]);
  }

  /** Whether the page has handled `count` input events of a kind since a time, or clearly will not get them. */
  received(kind: InputKind, since: number, count: number, ms: number): Promise<boolean> {
    const ask = async () => {
      const frames = [...this.documents.frames.values()].slice(0, MAX_WATCHED_FRAMES);
      // The first answer leaves before the page's own listeners run. After a click the page's tasks wait for a frame,
      // and a second call does not.
      const handled = async (frame: Frame) =>
        (await frame.call("received", [kind, since, count], ms)) && frame.call("echo", [], ms);
      const answers = frames.map((frame) => unlessRefused(handled(frame)));
      await Promise.any(answers.map(async (answer) => (await answer) || Promise.reject())).catch(() =>
        Promise.all(answers),
      );
    };
    return this.responds(this.unlessLeaving(since, ask));
  }

  /** Whether the page has drawn its next frame, and with that handled the pointer's motion. */
  painted(): Promise<boolean> {
    return this.responds(this.unblocked(async () => this.top?.call("painted", [], 2000)));
  }

  /** Takes the keyboard from the browser's own interface. */
  async focus(): Promise<void> {
    await this.devtools.send("Page.bringToFront", undefined, this.sessionId).catch(() => {});
  }

  async loaded(): Promise<boolean> {
    const state = await this.top?.call("state", []).catch(() => undefined);
    // A new tab holds an empty document while its first request is out.
    return (
      state?.loaded === true &&
      !this.traffic.loading &&
      (state.url !== "about:blank" || this.info.url === "about:blank")
    );
  }

  async windowBounds(): Promise<Protocol.Browser.Bounds | undefined> {
    const asked = this.devtools.send("Browser.getWindowForTarget", { targetId: this.targetId }, undefined, 1000);
    return (await asked.catch(() => undefined))?.bounds;
  }

  /** Undefined while the page cannot say: it is loading, frozen or blocked. */
  view(window: WindowInfo, ms = 500): Promise<View | undefined> {
    const { top } = this;
    const measure = async (): Promise<View | undefined> => {
      if (!top) return undefined;
      const page = await top.call("state", [], ms);
      const scale = page.pixelRatio;
      const [width, height] = [Math.round(page.width * scale), Math.round(page.height * scale)];
      const spare = Math.round((window.width - width) / 2);
      const metrics = spare > 0 ? await top.send("Page.getLayoutMetrics", undefined, undefined, ms) : undefined;
      const border = metrics ? Math.min(spare, (16 * scale) / (metrics.cssVisualViewport.zoom ?? 1)) : 0;
      const sizes = String([window.width, window.height, width, height]);
      const [left, down] =
        this.measured?.sizes === sizes ? this.measured.offset : [border, window.height - height - border];
      return { box: [window.x + left, window.y + down, width, height], sizes, scale, hoverIsStale: page.hoverIsStale };
    };
    return this.unblocked(measure).catch(() => undefined);
  }

  private responds(answer: Promise<unknown>): Promise<boolean> {
    return answer.then(
      () => true,
      // While a navigation is under way, DevTools holds calls back.
      (cause) => !(cause instanceof PageFrozen) || this.traffic.loading,
    );
  }

  private track(event: DevToolsEvent, sessionId: string): void {
    switch (event.method) {
      case "Runtime.bindingCalled":
        this.shownAt = event.params.payload === "visible" ? Date.now() : 0;
        this.lastShownAt = Math.max(this.lastShownAt, this.shownAt);
        return;
      case "Page.javascriptDialogOpening":
        this.defaultAnswer = event.params.defaultPrompt ?? "";
        this.dialog = { type: event.params.type, message: clip(event.params.message) };
        return;
      case "Page.javascriptDialogClosed":
        this.dialog = undefined;
        return;
      case "Inspector.targetCrashed":
        if (sessionId === this.sessionId) this.crashed = true;
        this.forget(sessionId);
        return;
      case "Page.frameNavigated":
        if (event.params.frame.id !== this.targetId) return;
        this.crashed = false;
        this.noteNavigation();
        return;
      case "Page.navigatedWithinDocument":
        if (event.params.frameId === this.targetId) this.noteNavigation();
    }
  }

  private noteNavigation(): void {
    this.events.add(async () => {
      const { url, title } = await this.describe();
      return this.shownAt ? { kind: "navigation", url, title } : undefined;
    });
  }
}
