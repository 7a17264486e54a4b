import { within } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import type {
  ChooserInterception,
  FileChooser,
  Frame,
  NavigationStart,
  TabDriver,
  TabEvent,
  WindowBounds,
} from "../driver.ts";
import { PageFrozen } from "../errors.ts";
import type { BidiEvent, Connection } from "./connection.ts";
import type { Documents } from "./documents.ts";
import { evaluate } from "./evaluate.ts";
import { outcomeOf } from "./navigation.ts";
import { NetworkEvents } from "./network.ts";

const DRAG_EVENTS = { dragEnter: "dragenter", dragOver: "dragover", drop: "drop", dragCancel: "dragleave" };

export class BidiTab implements TabDriver {
  title = "";
  readonly isContent = true;
  private readonly network: NetworkEvents;
  private readonly listeners = new Set<(event: TabEvent) => void>();
  private onNavigation: ((start: NavigationStart) => void) | undefined;
  private onFileChooser: ((chooser: FileChooser | undefined) => void) | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly documents: Documents,
    /** BiDi's id of the tab, and of its top frame. */
    readonly context: string,
    public url: string,
  ) {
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

  listen(listener: (event: TabEvent) => void): Disposable {
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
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
    this.onNavigation = resolve;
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

  emit(event: TabEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  receive(event: BidiEvent): void {
    this.network.track(event);
    this.track(event);
    const outcome = outcomeOf(event, this.context);
    if (outcome) this.onNavigation?.(outcome);
  }

  private get target(): { context: string } {
    return { context: this.context };
  }

  private track(event: BidiEvent): void {
    switch (event.method) {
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
      case "browsingContext.userPromptOpened": {
        const { type, message, defaultValue = "" } = event.params;
        this.emit({ type: "dialogOpened", dialog: { type, message }, defaultAnswer: defaultValue });
        return;
      }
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
