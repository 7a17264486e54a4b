import { WORLD } from "../../injected/agent.ts";
import type { DevTools, DevToolsEvent } from "./devtools.ts";
import { Frame } from "./frame.ts";

/** The documents of a tab, in all its processes, by the id of their frame. */
export class Documents {
  readonly frames = new Map<string, Frame>();
  private readonly parents = new Map<string, string>();
  /** The contexts in which the page's own scripts run. */
  readonly mainContexts = new Map<string, string>();
  private count = 0;

  constructor(
    private readonly devtools: DevTools,
    private readonly tabNumber: number,
  ) {}

  childrenOf({ id }: Frame): Frame[] {
    return [...this.frames.values()].filter((frame) => this.parents.get(frame.id) === id);
  }

  parentOf({ id }: Frame): Frame | undefined {
    return this.frames.get(this.parents.get(id) ?? "");
  }

  forget(sessionId: string): void {
    for (const [id, frame] of this.frames) if (frame.sessionId === sessionId) this.frames.delete(id);
  }

  track(event: DevToolsEvent, sessionId: string): void {
    switch (event.method) {
      case "Runtime.executionContextCreated": {
        const { context } = event.params;
        const frameId = context.auxData?.frameId;
        if (context.auxData?.isDefault && frameId) this.mainContexts.set(frameId, context.uniqueId);
        if (context.name !== WORLD || !frameId) return;
        const serial = `${this.tabNumber}.${++this.count}`;
        this.frames.set(frameId, new Frame(this.devtools, frameId, sessionId, context, serial));
        return;
      }
      case "Runtime.executionContextDestroyed":
        for (const [id, { context }] of this.frames) {
          if (context.uniqueId === event.params.executionContextUniqueId) this.frames.delete(id);
        }
        return;
      case "Runtime.executionContextsCleared":
        this.forget(sessionId);
        return;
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
    }
  }
}
