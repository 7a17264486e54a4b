import { logDropped } from "../../../base/debug.ts";
import type { CdpEvent, Connection } from "./connection.ts";
import { CdpFrame, type FrameTree } from "./frame.ts";
import { PDF_VIEWER } from "./pdf-viewer.ts";
import { WORLD } from "./scripts.ts";

/** Keeps track of a tab's documents, in all its processes. */
export class Documents implements FrameTree {
  readonly frames = new Map<string, CdpFrame>();
  readonly parents = new Map<string, string>();
  readonly mainContexts = new Map<string, string>();
  readonly pdfViewers = new Set<string>();
  /** By a frame's id, the session and the number of the context that its own scripts run in. */
  private readonly mainNumbers = new Map<string, string>();
  /** The frames that `relist` has yet to hear of again. */
  private readonly unconfirmed = new Set<CdpFrame>();

  constructor(
    private readonly connection: Connection,
    private readonly nextSerial: () => string,
  ) {}

  forgetSession(sessionId: string): void {
    for (const [id, frame] of this.frames) if (frame.sessionId === sessionId) this.frames.delete(id);
  }

  /** Forgets a session's documents that went while Runtime was off. Those that are left are announced by `enabling` it. */
  async relist(sessionId: string, enabling: Promise<unknown>): Promise<void> {
    const known = [...this.frames].filter(([, frame]) => frame.sessionId === sessionId);
    for (const [, frame] of known) this.unconfirmed.add(frame);
    await enabling;
    for (const [id, frame] of known)
      if (this.unconfirmed.delete(frame) && this.frames.get(id) === frame) this.frames.delete(id);
  }

  /** Whose scripts run in a context. Undefined stands for those of the frame `top`. */
  originOf(sessionId: string, context: number | undefined, top: string): "injected" | "frame" | undefined {
    if (this.frames.values().some((frame) => frame.sessionId === sessionId && frame.context.id === context))
      return "injected";
    return context === undefined || this.mainNumbers.get(top) === `${sessionId} ${context}` ? undefined : "frame";
  }

  track(event: CdpEvent, sessionId: string): void {
    switch (event.method) {
      case "Runtime.executionContextCreated": {
        const { context } = event.params;
        const frameId = context.auxData?.frameId;
        if (context.auxData?.isDefault && frameId) {
          this.mainContexts.set(frameId, context.uniqueId);
          this.mainNumbers.set(frameId, `${sessionId} ${context.id}`);
          if (context.origin === PDF_VIEWER) this.pdfViewers.add(frameId);
          else this.pdfViewers.delete(frameId);
        }
        if (context.name !== WORLD || !frameId) return;
        const known = this.frames.get(frameId);
        if (known?.context.uniqueId === context.uniqueId && this.unconfirmed.delete(known)) return;
        this.frames.set(frameId, new CdpFrame(this.connection, this, frameId, sessionId, context, this.nextSerial()));
        return;
      }
      case "Runtime.executionContextDestroyed":
        for (const [id, { context }] of this.frames) {
          if (context.uniqueId === event.params.executionContextUniqueId) this.frames.delete(id);
        }
        return;
      case "Runtime.executionContextsCleared":
        this.forgetSession(sessionId);
        return;
      case "Runtime.exceptionThrown": {
        // An error in one of the injected script's listeners has no caller, and the page does not hear of it either.
        const { executionContextId, exception, text } = event.params.exceptionDetails;
        if (this.originOf(sessionId, executionContextId, "") === "injected")
          logDropped("running the injected script", exception?.description ?? text);
        return;
      }
      case "Page.frameAttached":
        this.parents.set(event.params.frameId, event.params.parentFrameId);
        return;
      case "Page.frameNavigated":
        if (event.params.frame.parentId) this.parents.set(event.params.frame.id, event.params.frame.parentId);
        return;
      case "Page.frameDetached":
        // A swap moves the frame to another process, under the same parent.
        if (event.params.reason === "swap") return;
        this.parents.delete(event.params.frameId);
        this.mainContexts.delete(event.params.frameId);
        this.mainNumbers.delete(event.params.frameId);
        this.pdfViewers.delete(event.params.frameId);
    }
  }
}
