import type { Protocol } from "devtools-protocol";
import { dropped } from "../../../base/debug.ts";
import type { Box } from "../../../base/geometry.ts";
import type { Emulation } from "../../../protocol/devtools.ts";
import type { CookieJar, HeldRequest, PageRecord, Verdict } from "../capabilities.ts";
import type { ChooserInterception, FileChooser, Frame, NavigationStart, TabDriver, WindowBounds } from "../driver.ts";
import { unlessRefused } from "../errors.ts";
import { TabEvents } from "../tab-events.ts";
import type { CdpEvent, Connection } from "./connection.ts";
import { cookieJar } from "./devtools/cookies.ts";
import { Emulator } from "./devtools/emulation.ts";
import { Interception } from "./devtools/interception.ts";
import { loadResource } from "./devtools/load.ts";
import { Recording } from "./devtools/recording.ts";
import { type SessionKind, Sessions } from "./devtools/sessions.ts";
import { Documents } from "./documents.ts";
import { evaluate } from "./evaluate.ts";
import { CdpFrame } from "./frame.ts";
import { NetworkEvents } from "./network.ts";
import { REPORT_BINDING, START_INJECTED, WORLD } from "./scripts.ts";

/** New targets wait until they are set up, so that the injected script runs before the page's own. */
export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
const ATTACHED_IN_TAB = [{ type: "iframe" }, { type: "worker" }, { type: "service_worker" }];
/** For a PDF or a picture of a long page. */
const DRAW_MS = 30_000;

export class CdpTab extends TabEvents implements TabDriver {
  readonly cookies: CookieJar;
  private readonly sessions: Sessions;
  private readonly recording: Recording;
  private readonly emulator: Emulator;
  private readonly interception: Interception;
  private readonly documents: Documents;
  private readonly network: NetworkEvents;
  private onFileChooser: ((chooser: FileChooser | undefined) => void) | undefined;
  /** Also the id of its top frame. */
  private readonly targetId: string;

  constructor(
    private readonly connection: Connection,
    public info: Protocol.Target.TargetInfo,
    readonly sessionId: string,
    nextFrameSerial: () => string,
    readonly openTab: () => Promise<TabDriver>,
  ) {
    super();
    this.targetId = info.targetId;
    this.documents = new Documents(connection, nextFrameSerial);
    this.network = new NetworkEvents(info.targetId, (event) => this.emit(event));
    this.sessions = new Sessions(connection);
    this.recording = new Recording(this.sessions, this.documents, info.targetId);
    this.emulator = new Emulator(this.sessions);
    this.interception = new Interception(this.sessions);
    this.cookies = cookieJar(this.send);
  }

  get url(): string {
    return this.info.url;
  }

  get title(): string {
    return this.info.title;
  }

  get isContent(): boolean {
    return !this.info.subtype && !/^devtools:|^chrome:\/\/[^/]*\.top-chrome\b/.test(this.info.url);
  }

  get connected(): boolean {
    return this.connection.open;
  }

  get top(): Frame | undefined {
    return this.documents.frames.get(this.targetId);
  }

  frames(): Frame[] {
    return [...this.documents.frames.values()];
  }

  async refresh(): Promise<void> {
    const { targetId } = this;
    this.info = (await this.connection.send("Target.getTargetInfo", { targetId }, { ms: 2000 })).targetInfo;
  }

  async windowBounds(): Promise<WindowBounds> {
    const asked = this.connection.send("Browser.getWindowForTarget", { targetId: this.targetId }, { ms: 1000 });
    const window = await unlessRefused("asking for a tab's window", asked);
    if (window) return { ...window.bounds, id: window.windowId };
    // Electron lacks that command, so its page is asked.
    const expression = "({ left: screenX, top: screenY, width: outerWidth, height: outerHeight })";
    return (await this.send("Runtime.evaluate", { expression, returnByValue: true }, { ms: 1000 })).result.value ?? {};
  }

  async zoom(ms: number): Promise<number> {
    return (await this.send("Page.getLayoutMetrics", undefined, { ms })).cssVisualViewport.zoom ?? 1;
  }

  async activate(): Promise<void> {
    await this.connection.send("Target.activateTarget", { targetId: this.targetId });
  }

  async focus(): Promise<void> {
    await this.send("Page.bringToFront", undefined);
  }

  async close(): Promise<void> {
    await this.connection.send("Target.closeTarget", { targetId: this.targetId });
  }

  async navigate(url: string, ms: number): Promise<NavigationStart> {
    const { errorText, isDownload } = await this.send("Page.navigate", { url }, { ms });
    if (isDownload) return { outcome: "download" };
    // An HTTP error with no body still is the server's answer.
    if (!errorText || errorText === "net::ERR_HTTP_RESPONSE_CODE_FAILURE") return { outcome: "started" };
    if (errorText === "net::ERR_INVALID_AUTH_CREDENTIALS")
      return { outcome: "failed", reason: errorText, shows: "signIn" };
    const isCertificate = /^net::ERR_CERT(IFICATE)?_/.test(errorText);
    return { outcome: "failed", reason: errorText, shows: isCertificate ? "certificateWarning" : undefined };
  }

  async reload(ms: number): Promise<void> {
    await this.send("Page.reload", {}, { ms });
  }

  goBack(): Promise<boolean> {
    return this.goBy(-1);
  }

  goForward(): Promise<boolean> {
    return this.goBy(1);
  }

  async printToPdf(): Promise<Uint8Array> {
    const options = { printBackground: true, preferCSSPageSize: true };
    return Buffer.from((await this.send("Page.printToPDF", options, { ms: DRAW_MS })).data, "base64");
  }

  async capture([x, y, width, height]: Box, scale: number): Promise<Uint8Array> {
    // The clip is in pixels that the user's zoom has not scaled.
    const zoom = await this.zoom(DRAW_MS);
    const clip = { x: x * zoom, y: y * zoom, width: width * zoom, height: height * zoom, scale };
    const options = { clip, captureBeyondViewport: true, optimizeForSpeed: true };
    return Buffer.from((await this.send("Page.captureScreenshot", options, { ms: DRAW_MS })).data, "base64");
  }

  async runIsolated(frame: Frame, source: string): Promise<void> {
    if (!(frame instanceof CdpFrame)) throw new Error("the frame is another driver's");
    await frame.run(source);
  }

  record(listener: (record: PageRecord) => void): void {
    this.recording.listener = listener;
  }

  readBody(key: string, side: "request" | "response"): Promise<Uint8Array | undefined> {
    return this.recording.requests.readBody(key, side);
  }

  load(url: string, maxBytes: number): Promise<Uint8Array | undefined> {
    return loadResource(this.send, this.targetId, url, maxBytes);
  }

  async withdraw(on: boolean): Promise<void> {
    await this.recording.withdraw(on);
    // The injected script could report nothing meanwhile.
    const visible = on ? undefined : await this.top?.call("isVisible", []);
    if (visible !== undefined) this.emit({ type: "visibility", visible });
  }

  intercept(decide: ((request: HeldRequest) => Promise<Verdict>) | undefined): Promise<void> {
    return this.interception.set(decide);
  }

  emulate(emulation: Emulation, fit: number): Promise<void> {
    const version = async () => /\d+/.exec((await this.connection.send("Browser.getVersion", undefined)).product)?.[0];
    return this.emulator.set(emulation, fit, async () => (await version()) ?? "");
  }

  async answerDialog(accept: boolean, promptText: string): Promise<void> {
    await this.send("Page.handleJavaScriptDialog", { accept, promptText });
  }

  evaluate(js: string, maxLength: number): ReturnType<TabDriver["evaluate"]> {
    return evaluate(this.send, js, maxLength);
  }

  async insertText(text: string): Promise<void> {
    await this.send("Input.insertText", { text });
  }

  readonly dragFiles: TabDriver["dragFiles"] = async (type, [x, y], files) => {
    // Copy, link and move, as a file manager offers.
    await this.send("Input.dispatchDragEvent", {
      type,
      x,
      y,
      data: { items: [], files, dragOperationsMask: 1 | 2 | 16 },
    });
  };

  async interceptFileChooser(): Promise<ChooserInterception> {
    const sessions = [...new Set([...this.documents.frames.values()].map(({ sessionId }) => sessionId))];
    const intercept = (enabled: boolean) =>
      Promise.all(
        sessions.map((sessionId) =>
          this.connection
            .send("Page.setInterceptFileChooserDialog", { enabled }, { sessionId, ms: 2000 })
            .catch(dropped("intercepting file choosers")),
        ),
      );
    const { promise: opened, resolve } = Promise.withResolvers<FileChooser | undefined>();
    this.onFileChooser = resolve;
    await intercept(true);
    // The end is not awaited: the page may answer its new file with a dialog.
    return { opened, [Symbol.dispose]: () => void intercept(false) };
  }

  /** Sets up a session: the tab's own, or that of a worker or of a frame in another process. */
  attachSession(sessionId: string, kind: SessionKind): void {
    const session = this.sessions.add(sessionId, kind);
    const { send } = session;
    const inject = { source: START_INJECTED, worldName: WORLD, runImmediately: true };
    const hasDocuments = kind !== "worker";
    if (!hasDocuments) this.emit({ type: "channelOpened" });
    const commands = [
      ...(hasDocuments ? [send("Page.enable", {}), send("Inspector.enable", undefined)] : []),
      ...(kind === "page" ? [send("Performance.enable", {})] : []),
      this.recording.setUp(session),
      ...(hasDocuments ? [send("Page.addScriptToEvaluateOnNewDocument", inject)] : []),
      this.emulator.setUp(session),
      this.interception.setUp(session),
      send("Target.setAutoAttach", { ...AUTO_ATTACH, filter: ATTACHED_IN_TAB }),
      send("Runtime.runIfWaitingForDebugger", undefined),
    ];
    for (const sent of commands) sent.catch(dropped(`setting up a ${kind}`));
  }

  detachSession(sessionId: string): void {
    this.sessions.delete(sessionId);
    this.forgetSession(sessionId);
  }

  receive(event: CdpEvent): void {
    const { sessionId = "" } = event;
    const session = this.sessions.get(sessionId);
    if (!session) return;
    if (event.method === "Fetch.requestPaused") this.interception.held(event.params, session);
    this.recording.track(event, session);
    if (session.kind === "worker") return;
    this.documents.track(event, sessionId);
    this.network.track(event, sessionId);
    this.track(event, sessionId);
    const moved = /^Page\.(frameNavigated|navigatedWithinDocument|frameStoppedLoading)$/.test(event.method);
    if (moved && sessionId === this.sessionId) this.emit({ type: "frameMoved" });
  }

  private forgetSession(sessionId: string): void {
    this.documents.forgetSession(sessionId);
    this.network.forgetSession(sessionId);
  }

  private async goBy(steps: number): Promise<boolean> {
    const { currentIndex, entries } = await this.send("Page.getNavigationHistory", undefined);
    const entry = entries[currentIndex + steps];
    if (entry) await this.send("Page.navigateToHistoryEntry", { entryId: entry.id });
    return entry !== undefined;
  }

  private readonly send: Connection["send"] = (method, params, options) =>
    this.connection.send(method, params, { sessionId: this.sessionId, ...options });

  private track(event: CdpEvent, sessionId: string): void {
    switch (event.method) {
      case "Runtime.bindingCalled":
        if (event.params.name === REPORT_BINDING) this.emit(JSON.parse(event.params.payload));
        return;
      case "Page.javascriptDialogOpening":
        this.emitDialog(event.params, event.params.defaultPrompt);
        return;
      case "Page.javascriptDialogClosed":
        this.emit({ type: "dialogClosed" });
        return;
      case "Page.fileChooserOpened": {
        const { backendNodeId, mode } = event.params;
        const setFiles = async (files: string[]) =>
          void (await this.send("DOM.setFileInputFiles", { files, backendNodeId }, { sessionId }));
        this.onFileChooser?.(backendNodeId ? { setFiles, multiple: mode === "selectMultiple" } : undefined);
        return;
      }
      case "Inspector.targetCrashed":
        this.forgetSession(sessionId);
        if (sessionId === this.sessionId) this.emit({ type: "crashed" });
        return;
      case "Page.frameNavigated":
        if (event.params.frame.id === this.targetId) this.emit({ type: "navigated", newDocument: true });
        return;
      case "Page.navigatedWithinDocument":
        if (event.params.frameId === this.targetId) this.emit({ type: "navigated", newDocument: false });
    }
  }
}
