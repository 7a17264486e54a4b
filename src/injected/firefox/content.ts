// Runs in each of Firefox's page processes, with Firefox's privileges. It does for the injected script what no script
// in a page may do, and BiDi has no command for.
import type { Point } from "../../base/geometry.ts";
import type { InjectedApi } from "../api.ts";
import { type BrowsingContext, gecko } from "./gecko.ts";

const { Services, Cu } = gecko;

type PageWindow = Window & typeof globalThis;
/** An element, with what only privileged code sees of it. */
type Privileged = Element & {
  openOrClosedShadowRoot?: (ShadowRoot & { isUAWidget(): boolean }) | null;
  browsingContext?: BrowsingContext | null;
  mozSetFileArray?(files: File[]): void;
};

export interface ContentCall {
  id: number;
  /** The id of the document's window. */
  window: number;
  name: keyof ContentApi;
  args: unknown[];
}

export interface ContentReply {
  id: number;
  result?: unknown;
  error?: string;
}

/** The event with which the injected script is asked for its functions. Its name is secret, so no page hears it. */
let apiEvent = "";

function injected(window: PageWindow): InjectedApi {
  const detail = Cu.cloneInto<{ api?: InjectedApi }>({}, window);
  window.dispatchEvent(new window.CustomEvent(apiEvent, { detail }));
  const { api } = Cu.waiveXrays(detail);
  if (!api) throw new Error("the page has been left");
  return api;
}

function elementOf(window: PageWindow, number: number): Privileged {
  const element = injected(window).elementByNumber(number);
  if (!element) throw new Error("the element has gone");
  return Cu.unwaiveXrays(element);
}

/** A scope with the page's rights and no more. With `wantXrays`, it sees nothing that the page's scripts have changed. */
const sandboxIn = (window: PageWindow, wantXrays: boolean) =>
  Cu.Sandbox(window, { sandboxPrototype: window, wantXrays });

/** The shadow roots in and below a node, without those of Firefox's own controls. */
function* rootsIn(node: ParentNode & Pick<Privileged, "openOrClosedShadowRoot">): Generator<ShadowRoot> {
  for (const element of [node, ...node.querySelectorAll<Privileged>("*")]) {
    const root = element.openOrClosedShadowRoot;
    if (!root || root.isUAWidget() || root.host.localName === "use") continue;
    yield root;
    yield* rootsIn(root);
  }
}

const api = {
  /** Starts main-world/listener-probe.ts, with the function that Chromium's DevTools give it. */
  exposeListeners(window: PageWindow, probe: string): void {
    const sandbox = sandboxIn(window, false);
    const listenersOf = (target: EventTarget) => {
      const types = Services.els.getListenerInfoFor(target).flatMap((one) => (one.inSystemEventGroup ? [] : one.type));
      return Cu.cloneInto({ ...Object.groupBy(types, (type) => type) }, sandbox);
    };
    sandbox.getEventListeners = Cu.exportFunction(listenersOf, sandbox);
    const report = (error: unknown) => Services.cpmm.sendAsyncMessage("glovebox:probeFailed", String(error));
    sandbox.report = Cu.exportFunction(report, sandbox);
    Cu.evalInSandbox(`${probe}.then(report)`, sandbox);
  },

  /** Hands over an element's closed shadow root and those within it, or all of the document's. False where there are none. */
  exposeClosedRoots(window: PageWindow, host: number | undefined): boolean {
    const from = host === undefined ? window.document : elementOf(window, host);
    if ("openOrClosedShadowRoot" in from && from.openOrClosedShadowRoot?.mode !== "closed") return false;
    const closed = [...rootsIn(from)].filter(({ mode }) => mode === "closed");
    const { adoptClosedRoot } = injected(window);
    for (const root of closed) adoptClosedRoot(root);
    return closed.length > 0;
  },

  frameOwner(window: PageWindow, frame: number): number | undefined {
    const owner = gecko.BrowsingContext.get(frame)?.embedderElement;
    return owner ? injected(window).numberOf(owner) : undefined;
  },

  /** Events that are dispatched from here are trusted. */
  setFiles(window: PageWindow, number: number, files: File[]): void {
    const input = elementOf(window, number);
    input.mozSetFileArray?.(files);
    input.dispatchEvent(new window.Event("input", { bubbles: true, composed: true }));
    input.dispatchEvent(new window.Event("change", { bubbles: true }));
  },

  /** Sends one event of a drag of files. Where a frame lies at the point, it gives that frame and the point in it instead. */
  drag(window: PageWindow, type: string, [x, y]: Point, files: File[]): { frame: number; point: Point } | undefined {
    let target: Privileged | null = window.document.elementFromPoint(x, y);
    for (let root = target?.openOrClosedShadowRoot; root && !root.isUAWidget(); root = target?.openOrClosedShadowRoot) {
      const inner = root.elementFromPoint(x, y);
      if (!inner || inner === target) break;
      target = inner;
    }
    if (!target) return undefined;
    if (target.browsingContext) {
      const { left, top } = target.getBoundingClientRect();
      return { frame: target.browsingContext.id, point: [x - left - target.clientLeft, y - top - target.clientTop] };
    }
    // Made with the page's rights, since a page may not read what privileged code has put in one.
    const sandbox = sandboxIn(window, true);
    sandbox.files = Cu.cloneInto(files, sandbox);
    const fill = "const data = new DataTransfer(); for (const file of files) data.items.add(file); data";
    const dataTransfer = Cu.evalInSandbox<DataTransfer>(fill, sandbox);
    const event = { dataTransfer, clientX: x, clientY: y, bubbles: true, cancelable: true, composed: true };
    target.dispatchEvent(new window.DragEvent(type, event));
    return undefined;
  },
};

export type ContentApi = typeof api;

export function start(event: string): void {
  apiEvent = event;
  Services.cpmm.addMessageListener<ContentCall>("glovebox:call", ({ data: { id, window, name, args } }) => {
    const reply: ContentReply = { id };
    try {
      const page = gecko.WindowGlobalChild.getByInnerWindowId(window)?.contentWindow;
      if (!page) throw new Error("the page has been left");
      reply.result = Reflect.apply(api[name], undefined, [page, ...args]);
    } catch (cause) {
      reply.error = String(cause);
    }
    Services.cpmm.sendAsyncMessage("glovebox:reply", reply);
  });
}
