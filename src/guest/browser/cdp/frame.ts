import type { Protocol } from "devtools-protocol";
import { dropped, logDropped } from "../../../base/debug.ts";
import { FROZEN_MS } from "../../../base/timeouts.ts";
import type { InjectedApi } from "../../../injected/api.ts";
import type { Frame, PdfText } from "../driver.ts";
import { ProtocolError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import { readPdf } from "./pdf-viewer.ts";
import { CALL_INJECTED, START_PROBE } from "./scripts.ts";

/** DevTools cannot send a message that is nested much deeper. */
const DESCRIBED_DEPTH = 40;
const RUN_MS = 10_000;

/** A tab's frames. Each map's key is a frame's id. */
export interface FrameTree {
  readonly frames: ReadonlyMap<string, CdpFrame>;
  readonly parents: ReadonlyMap<string, string>;
  /** The unique ids of the contexts in which the page's own scripts run. */
  readonly mainContexts: ReadonlyMap<string, string>;
  readonly pdfViewers: ReadonlySet<string>;
}

/** A reference to an object in the page, which keeps that object alive until it is disposed of. */
interface Handle extends Disposable {
  objectId: string;
}

/** One document, reached through the isolated world in which the injected script runs. */
export class CdpFrame implements Frame {
  private owner: number | undefined;
  private hasProbe = false;

  constructor(
    private readonly connection: Connection,
    private readonly tree: FrameTree,
    private readonly id: string,
    readonly sessionId: string,
    readonly context: Protocol.Runtime.ExecutionContextDescription,
    readonly serial: string,
  ) {}

  get parent(): CdpFrame | undefined {
    return this.tree.frames.get(this.tree.parents.get(this.id) ?? "");
  }

  children(): CdpFrame[] {
    return [...this.tree.frames.values()].filter(({ id }) => this.tree.parents.get(id) === this.id);
  }

  get isPdfViewer(): boolean {
    return this.tree.pdfViewers.has(this.id);
  }

  readPdf(): Promise<PdfText> {
    return readPdf(this.send, this.tree.mainContexts.get(this.id) ?? "");
  }

  readonly call: Frame["call"] = async (name, args, ms) => {
    const values = args.map((value) => ({ value }));
    return (await this.invoke(name, values, { ms })).value;
  };

  async renderCount(ms: number): Promise<number | undefined> {
    // The metrics are not read in turn with other commands, so the two cannot be sent together.
    await this.call("updateLayout", [], ms);
    const { metrics } = await this.send("Performance.getMetrics", undefined, { ms });
    const [styles, layouts] = ["RecalcStyleCount", "LayoutCount"].map((name) =>
      metrics.find((one) => one.name === name),
    );
    return styles && layouts && styles.value + layouts.value;
  }

  async ownerElement(): Promise<number | undefined> {
    const { parent } = this;
    if (this.owner !== undefined || !parent) return this.owner;
    const { backendNodeId } = await parent.send("DOM.getFrameOwner", { frameId: this.id });
    using element = await parent.handleOfNode(backendNodeId);
    this.owner = (await parent.invoke("numberOf", [{ objectId: element.objectId }])).value;
    return this.owner;
  }

  exposeListeners(): void {
    const uniqueContextId = this.tree.mainContexts.get(this.id);
    if (this.hasProbe || !uniqueContextId) return;
    this.hasProbe = true;
    const start = {
      expression: START_PROBE,
      uniqueContextId,
      includeCommandLineAPI: true,
      silent: true,
      awaitPromise: true,
    };
    // Commands run in order, so the next call finds the probe in place. This one is answered only if the probe fails.
    this.send("Runtime.evaluate", start, { ms: Number.POSITIVE_INFINITY, label: "listenerProbe" }).then(
      ({ result, exceptionDetails }) => logDropped("probing for listeners", exceptionDetails?.text ?? result.value),
      // It is refused when its document goes, which is how it normally ends.
      (cause) => cause instanceof ProtocolError || logDropped("probing for listeners", cause),
    );
  }

  async exposeClosedRoot(host: number): Promise<boolean> {
    using element = await this.handleOfElement(host);
    const described = element && (await this.send("DOM.describeNode", { objectId: element.objectId, pierce: true }));
    const closed = described?.node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === "closed");
    return closed !== undefined && this.adoptClosedRoots(closed.backendNodeId);
  }

  async exposeAllClosedRoots(ms?: number): Promise<boolean> {
    const { objectId = "" } = await this.invoke("document", [], { returnByValue: false, ms });
    using _document = this.handle(objectId);
    // Markup is several times quicker to get than a description of each node, and few pages have such a root.
    const { outerHTML } = await this.send("DOM.getOuterHTML", { objectId, includeShadowDOM: true }, { ms });
    if (!outerHTML.includes('shadowrootmode="closed"')) return false;
    const { node } = await this.send("DOM.describeNode", { objectId }, { ms });
    return this.adoptClosedRoots(node.backendNodeId, ms);
  }

  async setFiles(input: number, files: string[]): Promise<void> {
    using element = await this.handleOfElement(input);
    await this.send("DOM.setFileInputFiles", { files, objectId: element?.objectId });
  }

  async run(expression: string): Promise<void> {
    const script = { expression, uniqueContextId: this.context.uniqueId, silent: true };
    const { exceptionDetails } = await this.send("Runtime.evaluate", script, { ms: RUN_MS });
    if (exceptionDetails) throw new ProtocolError(exceptionDetails.exception?.description ?? exceptionDetails.text);
  }

  private readonly send: Connection["send"] = (method, params, { ms = FROZEN_MS.page, label } = {}) =>
    this.connection.send(method, params, { sessionId: this.sessionId, ms, label });

  /** Hands over the closed shadow roots in and below a node, without those of its frames. */
  private async adoptClosedRoots(backendNodeId: number, ms?: number): Promise<boolean> {
    const request = { backendNodeId, depth: DESCRIBED_DEPTH, pierce: true };
    const { node: top } = await this.send("DOM.describeNode", request, { ms });
    const adopt = async (id: number) => {
      using root = await this.handleOfNode(id);
      await this.invoke("adoptClosedRoot", [{ objectId: root.objectId }], { ms });
      return true;
    };
    const adopted: Promise<boolean>[] = [];
    const visit = (node: Protocol.DOM.Node) => {
      if (node.shadowRootType === "user-agent") return;
      if (node !== top && node.childNodeCount && !node.children) {
        adopted.push(this.adoptClosedRoots(node.backendNodeId, ms));
        return;
      }
      if (node.shadowRootType === "closed") adopted.push(adopt(node.backendNodeId));
      for (const child of [...(node.shadowRoots ?? []), ...(node.children ?? [])]) visit(child);
    };
    visit(top);
    return (await Promise.all(adopted)).includes(true);
  }

  private async handleOfElement(number: number): Promise<Handle | undefined> {
    const { objectId } = await this.invoke("elementByNumber", [{ value: number }], { returnByValue: false });
    return objectId ? this.handle(objectId) : undefined;
  }

  private async handleOfNode(backendNodeId: number): Promise<Handle> {
    const { object } = await this.send("DOM.resolveNode", { backendNodeId, executionContextId: this.context.id });
    return this.handle(object.objectId ?? "");
  }

  private handle(objectId: string): Handle {
    const release = () => this.send("Runtime.releaseObject", { objectId }).catch(dropped("releasing a page's object"));
    return { objectId, [Symbol.dispose]: () => void release() };
  }

  private async invoke(
    name: keyof InjectedApi,
    args: Protocol.Runtime.CallArgument[],
    { ms, returnByValue = true }: { ms?: number; returnByValue?: boolean } = {},
  ): Promise<Protocol.Runtime.RemoteObject> {
    const call = {
      functionDeclaration: CALL_INJECTED,
      uniqueContextId: this.context.uniqueId,
      arguments: [{ value: name }, ...args],
      awaitPromise: true,
      returnByValue,
    };
    const { result, exceptionDetails } = await this.send("Runtime.callFunctionOn", call, { ms, label: name });
    if (exceptionDetails) throw new ProtocolError(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result;
  }
}
