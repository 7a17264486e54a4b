import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import { Failure, quote } from "../../base/errors.ts";
import { clientBox } from "../atspi/native-windows.ts";
import { DialogOpen, ProtocolError } from "../browser/errors.ts";
import { type Found, leftOut, scanFrames } from "../browser/page-elements.ts";
import { Placement } from "../browser/placement.ts";
import type { Stack } from "./stack.ts";
import type { Page } from "./trees.ts";

/** A page that has not given its size after this long is taken to be frozen. */
export const VIEW_MS = 2500;
/** The same for a document that has replaced another during the scan. */
const NEW_VIEW_MS = 1000;

/** The elements of the page in a window. Where it cannot be read, the result says why, and leaves it to the pixels. */
export async function scanPage(stack: Stack, page: Page, query: string, tries = 3): Promise<Found> {
  const { layer, tab } = page;
  let { view } = page;
  try {
    return await tab.unblocked(async () => {
      // A document that was being replaced could not say where it lies, and its successor can.
      if (!tab.wasFrozen) view ??= layer.window && (await tab.view(layer.window));
      if (!view || !tab.top)
        throw tab.top && !tab.traffic.loading
          ? new Failure("backend", "the page is frozen", "")
          : new ProtocolError("the page is still loading");
      const found = await scanFrames(Placement.ofTop(tab.top, view), query, stack.holes(layer.id));
      return { ...found, blind: found.blind.flatMap((box) => stack.shown(layer.id, box)) };
    });
  } catch (cause) {
    if (cause instanceof DialogOpen) return leftOut(`The page is not listed: ${cause.message}. ${cause.fix}`);
    if (cause instanceof ProtocolError && tries > 1 && layer.window) {
      // The document was replaced while it was being read.
      logDropped("reading a page", cause);
      await sleep(100);
      return scanPage(stack, { ...page, view: await tab.view(layer.window, NEW_VIEW_MS) }, query, tries - 1);
    }
    const title = quote(tab.title);
    // A search leaves out the pixels of a page that is on its way.
    const outcome =
      query && (tab.traffic.loading || tab.traffic.hasNewCode)
        ? `${title} was not read`
        : `Only the pixels of ${title} were read`;
    const warning = `${outcome}: ${Failure.from(cause).message}.`;
    return {
      elements: [],
      blind: stack.shown(layer.id, view?.box ?? clientBox(layer)),
      warnings: [warning],
      unlisted: true,
    };
  }
}
