import type { Script } from "webdriver-bidi-protocol";
import { within } from "../../../base/deadline.ts";
import { dropped } from "../../../base/debug.ts";
import { LAUNCH_MS } from "../../../base/timeouts.ts";
import type { PageReport } from "../../../injected/main.ts";
import type { BidiEvent, Connection } from "./connection.ts";
import { BidiFrame, type FrameTree } from "./frame.ts";
import { IS_STARTED, SANDBOX, START_INJECTED, type Started } from "./scripts.ts";

const DIALOG_MS = 5000;

type Report = PageReport | Started;

const START = {
  functionDeclaration: START_INJECTED,
  arguments: [{ type: "channel", value: { channel: SANDBOX } }] satisfies Script.ChannelValue[],
};

/** Starts the injected script in each of a browser's documents, and keeps track of them. */
export class Documents implements FrameTree {
  readonly frames = new Map<string, BidiFrame>();
  readonly parents = new Map<string, string>();
  dialogOpening: Promise<unknown> | undefined;
  private onDialogOpened: (() => void) | undefined;
  /** By realm, the reports of a new tab's document, whose context has no id yet. */
  private readonly unplaced = new Map<string, Report[]>();

  constructor(
    private readonly connection: Connection,
    private readonly nextSerial: () => string,
    private readonly onReport: (context: string, report: PageReport) => void,
  ) {}

  async injectFromNowOn(): Promise<void> {
    await this.connection.send("script.addPreloadScript", { ...START, sandbox: SANDBOX }, { ms: LAUNCH_MS.window });
  }

  /** For a document that no preload script runs in: one that was there first, or has come back from the cache. */
  inject(context: string): void {
    const call = { target: { context, sandbox: SANDBOX }, awaitPromise: false };
    const start = async () => {
      const asked = await this.connection.send("script.evaluate", { ...call, expression: IS_STARTED });
      const isStarted = asked.type === "success" && asked.result.type === "boolean" && asked.result.value;
      if (isStarted) this.receive(asked.realm, context, []);
      else await this.connection.send("script.callFunction", { ...call, ...START });
    };
    start().catch(dropped("starting the injected script"));
  }

  /** The context of the tab that a context lies in. */
  topOf(context: string): string {
    const parent = this.parents.get(context);
    return parent ? this.topOf(parent) : context;
  }

  /** Forgets the documents of a context, and of those in it. */
  forget(context: string): void {
    this.frames.delete(context);
    for (const [child, parent] of this.parents) if (parent === context) this.forget(child);
    this.parents.delete(context);
  }

  track(event: BidiEvent): void {
    switch (event.method) {
      case "browsingContext.contextCreated":
        if (event.params.parent) this.parents.set(event.params.context, event.params.parent);
        return;
      case "browsingContext.contextDestroyed":
        this.forget(event.params.context);
        return;
      case "glovebox:bridge.dialogRequested": {
        const { promise: opened, resolve } = Promise.withResolvers<void>();
        this.onDialogOpened?.();
        [this.dialogOpening, this.onDialogOpened] = [within(DIALOG_MS, opened), resolve];
        return;
      }
      case "browsingContext.userPromptOpened":
      case "glovebox:bridge.promptOpened":
        this.onDialogOpened?.();
        return;
      case "script.realmCreated":
        if (event.params.type !== "window") return;
        if (event.params.sandbox) this.receive(event.params.realm, event.params.context, []);
        else this.inject(event.params.context);
        return;
      case "script.realmDestroyed":
        this.unplaced.delete(event.params.realm);
        for (const [context, { realm }] of this.frames) if (realm === event.params.realm) this.frames.delete(context);
        return;
      case "script.message": {
        const { source, data } = event.params;
        if (data.type === "string") this.receive(source.realm, source.context, [JSON.parse(data.value)]);
      }
    }
  }

  private receive(realm: string, context: string | null | undefined, reports: Report[]): void {
    const all = [...(this.unplaced.get(realm) ?? []), ...reports];
    if (!context) {
      this.unplaced.set(realm, all);
      return;
    }
    this.unplaced.delete(realm);
    for (const report of all) {
      if (report.type === "started")
        this.frames.set(context, new BidiFrame(this.connection, this, context, realm, this.nextSerial(), report));
      // A document that is being left says that it is hidden, maybe after the next one has said that it is shown.
      else if (this.frames.get(context)?.realm === realm) this.onReport(context, report);
    }
  }
}
