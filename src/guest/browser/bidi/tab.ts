import { within } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import type { Box } from "../../../base/geometry.ts";
import type { CookieJar, PageRecord } from "../capabilities.ts";
import type { ChooserInterception, FileChooser, Frame, NavigationStart, TabDriver, WindowBounds } from "../driver.ts";
import { PageFrozen } from "../errors.ts";
import { TabEvents } from "../tab-events.ts";
import type { BidiEvent, Connection } from "./connection.ts";
import { cookieJar } from "./devtools/cookies.ts";
import type { Recording } from "./devtools/recording.ts";
import { recordOf } from "./devtools/records.ts";
import type { Documents } from "./documents.ts";
import { evaluate } from "./evaluate.ts";
import { BidiFrame } from "./frame.ts";
import { outcomeOf } from "./navigation.ts";
import { NetworkEvents } from "./network.ts";

const DRAW_MS = 30_000;
const DRAG_EVENTS = { dragEnter: "dragenter", dragOver: "dragover", drop: "drop", dragCancel: "dragleave" };

/** What a browser's tabs share. */
export interface TabHost {
  readonly connection: Connection;
  readonly documents: Documents;
  readonly recording: Recording;
  openTab(beside: string): Promise<BidiTab>;
}

export class BidiTab extends TabEvents implements TabDriver {
  title = "";
  readonly isContent = true;
  readonly browserName = "Firefox";
  readonly cookies: CookieJar;
  private readonly connection: Connection;
  private readonly documents: Documents;
  private onRecord: ((record: PageRecord) => void) | undefined;
  private readonly network: NetworkEvents;
  /** The address that its own document was last asked from, after any redirects. */
  private requested = "";
  private onNavigation: ((start: NavigationStart) => void) | undefined;
  private onFileChooser: ((chooser: FileChooser | undefined) => void) | undefined;

  constructor(
    private readonly browser: TabHost,
    /** BiDi's id of the tab, and of its top frame. */
    readonly context: string,
    public url: string,
  ) {
    super();
    [this.connection, this.documents, this.cookies] = [
      browser.connection,
      browser.documents,
      cookieJar(browser.connection),
    ];
    this.network = new NetworkEvents(context, (event) => this.emit(event));
  }

  get connected(): boolean {
    return this.connection.open;
  }

  get top(): Frame | undefined {
    return this.documents.frames.get(this.context);
  }

  frames(): Frame[] {
    return [...this.documents.frames.values()].filter(({ context }) => this.documents.topOf(context) === this.context);
  }

  async refresh(): Promise<void> {
    Object.assign(this, await this.connection.send("glovebox:bridge.describe", this.target, { ms: 2000 }));
  }

  async windowBounds(): Promise<WindowBounds> {
    return (await this.connection.send("glovebox:bridge.measure", this.target, { ms: 1000 })).bounds;
  }

  async zoom(ms: number): Promise<number> {
    return (await this.connection.send("glovebox:bridge.measure", this.target, { ms })).zoom;
  }

  async activate(): Promise<void> {
    await this.connection.send("glovebox:bridge.activate", this.target);
  }

  async focus(): Promise<void> {
    await this.connection.send("glovebox:bridge.focus", this.target);
  }

  async close(): Promise<void> {
    await this.connection.send("glovebox:bridge.close", this.target);
  }

  async navigate(url: string, ms: number): Promise<NavigationStart> {
    const { promise: started, resolve } = Promise.withResolvers<NavigationStart>();
    [this.onNavigation, this.requested] = [resolve, URL.parse(url)?.href ?? url];
    await this.connection.send("glovebox:bridge.navigate", { ...this.target, url });
    return within(ms, started, () => {
      throw new PageFrozen(ms);
    });
  }

  async reload(ms: number): Promise<void> {
    await this.connection.send("glovebox:bridge.reload", this.target, { ms });
  }

  goBack(): Promise<boolean> {
    return this.connection.send("glovebox:bridge.traverse", { ...this.target, delta: -1 });
  }

  goForward(): Promise<boolean> {
    return this.connection.send("glovebox:bridge.traverse", { ...this.target, delta: 1 });
  }

  openTab(): Promise<TabDriver> {
    return this.browser.openTab(this.context);
  }

  async printToPdf(): Promise<Uint8Array> {
    const page = { ...this.target, background: true };
    return Buffer.from((await this.connection.send("browsingContext.print", page, { ms: DRAW_MS })).data, "base64");
  }

  async capture([x, y, width, height]: Box): Promise<Uint8Array> {
    const area = { ...this.target, origin: "document", clip: { type: "box", x, y, width, height } } as const;
    const { data } = await this.connection.send("browsingContext.captureScreenshot", area, { ms: DRAW_MS });
    return Buffer.from(data, "base64");
  }

  async runIsolated(frame: Frame, source: string): Promise<void> {
    if (frame instanceof BidiFrame) await frame.run(source);
  }

  record(listener: (record: PageRecord) => void): void {
    this.onRecord = listener;
  }

  readBody(key: string, side: "request" | "response"): Promise<Uint8Array | undefined> {
    return this.browser.recording.readBody(key, side);
  }

  withdraw(on: boolean): Promise<void> {
    return this.browser.recording.set(!on);
  }

  async answerDialog(accept: boolean, userText: string): Promise<void> {
    await this.connection.send("browsingContext.handleUserPrompt", { ...this.target, accept, userText });
  }

  evaluate(js: string, maxLength: number): ReturnType<TabDriver["evaluate"]> {
    return evaluate(this.connection, this.context, js, maxLength);
  }

  async insertText(text: string): Promise<void> {
    await this.connection.send("glovebox:bridge.insertText", { ...this.target, text });
  }

  readonly dragFiles: TabDriver["dragFiles"] = async (stage, point, paths) => {
    await this.connection.send("glovebox:bridge.dragFiles", { ...this.target, type: DRAG_EVENTS[stage], point, paths });
  };

  async interceptFileChooser(): Promise<ChooserInterception> {
    const { promise: opened, resolve } = Promise.withResolvers<FileChooser | undefined>();
    this.onFileChooser = resolve;
    await this.connection.send("glovebox:bridge.interceptChoosers", {});
    const release = () =>
      this.connection.send("glovebox:bridge.releaseChoosers", {}).catch(dropped("releasing file choosers"));
    return { opened, [Symbol.dispose]: () => void release() };
  }

  receive(event: BidiEvent): void {
    this.network.track(event);
    this.track(event);
    const record = this.onRecord && recordOf(event, this.context);
    if (record) this.onRecord?.(record);
    const outcome = outcomeOf(event, this.context, this.requested);
    if (outcome) this.onNavigation?.(outcome);
  }

  private get target(): { context: string } {
    return { context: this.context };
  }

  private track(event: BidiEvent): void {
    switch (event.method) {
      case "network.beforeRequestSent":
        if (event.params.navigation && event.params.context === this.context) this.requested = event.params.request.url;
        return;
      case "glovebox:bridge.changed":
        [this.url, this.title] = [event.params.url, event.params.title];
        return;
      case "glovebox:bridge.moved":
        if (!event.params.frame) this.emit({ type: "navigated", newDocument: event.params.newDocument });
        this.emit({ type: "frameMoved" });
        return;
      case "glovebox:bridge.crashed":
        this.documents.forget(this.context);
        this.emit({ type: "crashed" });
        return;
      case "glovebox:bridge.dialogFound":
      case "browsingContext.userPromptOpened":
        this.emitDialog(event.params, event.params.defaultValue);
        return;
      case "browsingContext.userPromptClosed":
        this.emit({ type: "dialogClosed" });
        return;
      case "glovebox:bridge.chooserOpened": {
        const { takes } = event.params;
        const setFiles = (paths: string[]) => this.connection.send("glovebox:bridge.choose", { paths });
        this.onFileChooser?.(takes && { setFiles, multiple: takes === "several" });
      }
    }
  }
}
