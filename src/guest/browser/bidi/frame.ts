import type { Script } from "webdriver-bidi-protocol";
import { dropped } from "../../../base/debug.ts";
import { FROZEN_MS } from "../../../base/timeouts.ts";
import type { Frame, PdfText } from "../driver.ts";
import { ProtocolError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import { readPdf } from "./pdf-viewer.ts";
import { CALL_INJECTED, SANDBOX, START_PROBE, type Started } from "./scripts.ts";
import { textOf } from "./values.ts";

const RUN_MS = 10_000;

/** A browser's frames. Each map's key is a browsing context's id. */
export interface FrameTree {
  readonly frames: ReadonlyMap<string, BidiFrame>;
  readonly parents: ReadonlyMap<string, string>;
  /** Set from when a page asks for a dialog until that is reported. */
  readonly dialogOpening: Promise<unknown> | undefined;
}

/** One document, reached through the sandbox in which the injected script runs. */
export class BidiFrame implements Frame {
  private owner: number | undefined;
  private probe: Promise<unknown> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly tree: FrameTree,
    readonly context: string,
    readonly realm: string,
    readonly serial: string,
    private readonly started: Started,
  ) {}

  get isPdfViewer(): boolean {
    return this.started.isPdfViewer;
  }

  get parent(): BidiFrame | undefined {
    return this.tree.frames.get(this.tree.parents.get(this.context) ?? "");
  }

  children(): BidiFrame[] {
    return [...this.tree.frames.values()].filter(({ context }) => this.tree.parents.get(context) === this.context);
  }

  readPdf(): Promise<PdfText> {
    return readPdf(this.connection, this.context);
  }

  readonly call: Frame["call"] = async (name, args, ms = FROZEN_MS.page) => {
    // Each is in a list of its own, where `undefined` survives as a missing item.
    const wrapped = args.map((value) => (value === undefined ? [] : [value]));
    const values = [this.started.token, name, JSON.stringify(wrapped)].map(
      (value): Script.LocalValue => ({ type: "string", value }),
    );
    const call = {
      functionDeclaration: CALL_INJECTED,
      // Not the realm: Firefox would ask every document for that one, and wait for those that are frozen.
      target: { context: this.context, sandbox: SANDBOX },
      arguments: values,
      awaitPromise: true,
    };
    const json = textOf(await this.connection.send("script.callFunction", call, { ms, label: name }));
    // A page goes on answering under its own dialog, which takes a while to open.
    await this.tree.dialogOpening;
    return json === undefined ? undefined : JSON.parse(json);
  };

  /** Runs a script in the injected script's sandbox. */
  async run(source: string): Promise<void> {
    const call = {
      expression: `${source}\n;0`,
      target: { context: this.context, sandbox: SANDBOX },
      awaitPromise: false,
    };
    textOf(await this.send("script.evaluate", call, { ms: RUN_MS }));
  }

  async ownerElement(): Promise<number | undefined> {
    this.owner ??= await this.send("glovebox:bridge.frameOwner", { context: this.context });
    return this.owner;
  }

  /** The bridge's commands reach a page sooner than BiDi's, so the next call finds the probe in place. */
  exposeListeners(): void {
    this.probe ??= this.send("glovebox:bridge.exposeListeners", { context: this.context, probe: START_PROBE }).catch(
      dropped("probing for listeners"),
    );
  }

  exposeClosedRoot(host: number): Promise<boolean> {
    return this.send("glovebox:bridge.exposeClosedRoots", { context: this.context, host });
  }

  exposeAllClosedRoots(ms?: number): Promise<boolean> {
    return this.send("glovebox:bridge.exposeClosedRoots", { context: this.context }, { ms });
  }

  async setFiles(input: number, paths: string[]): Promise<void> {
    await this.send("glovebox:bridge.setFiles", { context: this.context, input, paths });
  }

  /** For commands that name the browsing context, which the next document takes over. */
  private readonly send: Connection["send"] = (method, params, { ms = FROZEN_MS.page } = {}) =>
    this.tree.frames.get(this.context) === this
      ? this.connection.send(method, params, { ms })
      : Promise.reject(new ProtocolError("the page has been left"));
}
