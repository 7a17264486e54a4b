// The main process's side of content.ts.
import type { Point } from "../../base/geometry.ts";
import type { ContentApi, ContentCall, ContentReply } from "./content.ts";
import { type BrowsingContext, gecko } from "./gecko.ts";
import { contextById } from "./tabs.ts";

const { Services } = gecko;

type Arguments<Name extends keyof ContentApi> =
  Parameters<ContentApi[Name]> extends [unknown, ...infer Rest] ? Rest : never;

/** A page's process may not open files, and is handed only these. BiDi's `input.setFiles` needs that protection off. */
const openFiles = (paths: string[]) => Promise.all(paths.map((path) => gecko.File.createFromFileName(path)));

export interface ContentEvents {
  /** The first error of a document's listener probe. */
  probeFailed: { error: string };
}

export class ContentCalls {
  private readonly pending = new Map<number, (reply: ContentReply) => void>();
  private lastId = 0;

  constructor(contentScript: string, emit: (name: "probeFailed", params: ContentEvents["probeFailed"]) => void) {
    Services.ppmm.addMessageListener<string>("glovebox:probeFailed", ({ data }) =>
      emit("probeFailed", { error: data }),
    );
    Services.ppmm.addMessageListener<ContentReply>("glovebox:reply", ({ data }) => this.pending.get(data.id)?.(data));
    Services.ppmm.loadProcessScript(`data:text/javascript,${encodeURIComponent(contentScript)}`, true);
  }

  readonly commands = {
    exposeListeners: ({ context, probe }: { context: string; probe: string }) =>
      this.call(contextById(context), "exposeListeners", [probe]),
    exposeClosedRoots: ({ context, host }: { context: string; host?: number }) =>
      this.call(contextById(context), "exposeClosedRoots", [host]),
    frameOwner: ({ context }: { context: string }) => {
      const { parent, id } = contextById(context);
      return parent ? this.call(parent, "frameOwner", [id]) : undefined;
    },
    setFiles: async ({ context, input, paths }: { context: string; input: number; paths: string[] }) =>
      this.call(contextById(context), "setFiles", [input, await openFiles(paths)]),
    dragFiles: async (drag: { context: string; type: string; point: Point; paths: string[] }) => {
      const files = await openFiles(drag.paths);
      let [context, point]: [BrowsingContext | null, Point] = [contextById(drag.context), drag.point];
      while (context) {
        const inner: ReturnType<ContentApi["drag"]> = await this.call(context, "drag", [drag.type, point, files]);
        if (!inner) return;
        [context, point] = [gecko.BrowsingContext.get(inner.frame), inner.point];
      }
    },
  };

  private async call<Name extends keyof ContentApi>(
    { currentWindowGlobal: global }: BrowsingContext,
    name: Name,
    args: Arguments<Name>,
  ): Promise<ReturnType<ContentApi[Name]>> {
    const { ppmm } = Services;
    const all = Array.from({ length: ppmm.childCount }, (_, index) => ppmm.getChildAt(index));
    // The first is the main process itself, which shows Firefox's own pages.
    const process = global?.osPid === -1 ? all[0] : all.find(({ osPid }) => osPid === global?.osPid);
    if (!global || !process) throw new Error("the page has closed");
    const call: ContentCall = { id: ++this.lastId, window: global.innerWindowId, name, args };
    const reply = await new Promise<ContentReply>((resolve) => {
      this.pending.set(call.id, resolve);
      process.sendAsyncMessage("glovebox:call", call);
    }).finally(() => this.pending.delete(call.id));
    if (reply.error) throw new Error(reply.error);
    return reply.result as ReturnType<ContentApi[Name]>;
  }
}
