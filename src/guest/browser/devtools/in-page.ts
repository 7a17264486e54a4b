import { until } from "../../../base/deadline.ts";
import { logDropped } from "../../../base/debug.ts";
import { Failure } from "../../../base/errors.ts";
import type { InjectedApi } from "../../../injected/api.ts";
import type { PageNode } from "../../../injected/devtools/naming.ts";
import type { NamedElement } from "../../../protocol/devtools.ts";
import type { Frame } from "../driver.ts";
import { ProtocolError } from "../errors.ts";
import { pageKey } from "../page-elements.ts";
import type { Tab } from "../tab.ts";

const DOCUMENT_MS = 3000;
const CALL_MS = 10_000;
const MAX_FRAMES = 20;

/** Runs work on a tab's own document, which a dialog may block and a navigation replace. */
export async function withTop<T>(tab: Tab, work: (top: Frame) => Promise<T>): Promise<T> {
  const fix = "Wait until it has loaded, and try again.";
  const run = async () => {
    const top = await until(() => tab.top, { ms: DOCUMENT_MS });
    if (!top) throw new Failure("backend", "the page is still loading", fix);
    return work(top);
  };
  return tab.unblocked(run).catch((cause) => {
    if (!(cause instanceof ProtocolError)) throw cause;
    logDropped("calling a page", cause);
    throw new Failure("backend", `the browser could not do that in this page: ${cause.message.split("\n")[0]}`, fix);
  });
}

export const inTop = <Name extends keyof InjectedApi>(tab: Tab, name: Name, args: Parameters<InjectedApi[Name]>) =>
  withTop(tab, (top) => top.call(name, args, CALL_MS));

/** The results for the tab's own document and then for each frame that is shown. A frame that fails adds a warning. */
export function inEachFrame<T>(tab: Tab, warnings: string[], work: (frame: Frame) => Promise<T>): Promise<T[]> {
  let frames = 0;
  const inChild = async (parent: Frame, child: Frame): Promise<T[]> => {
    try {
      const owner = await child.ownerElement();
      if (child.isPdfViewer || (owner !== undefined && !(await parent.call("isShown", [owner])))) return [];
      if (++frames <= MAX_FRAMES) return await visit(child);
      warnings.push(`Only ${MAX_FRAMES} of the page's frames were read.`);
    } catch (cause) {
      logDropped("reading a frame", cause);
      warnings.push("A frame could not be read, so nothing in it is listed.");
    }
    return [];
  };
  const visit = async (frame: Frame): Promise<T[]> => {
    const own = await work(frame);
    return [own, ...(await Promise.all(frame.children().map((child) => inChild(frame, child)))).flat()];
  };
  return withTop(tab, visit);
}

/** Gives an element of a frame the key by which it is found again. */
export function withKey<Node extends PageNode>(
  frame: Frame,
  { number, ...node }: Node,
): Omit<Node, "number"> & Pick<NamedElement, "key"> {
  return { ...node, key: pageKey(frame, number) };
}
