// Tells whether a page takes files that are dropped on an element. guest/browser/upload.ts drops them.
import { PAGE_MS } from "../../base/timeouts.ts";
import { elementByNumber } from "../dom/numbers.ts";
import { closest } from "../dom/tree.ts";
import { nextTask, waitFor } from "../dom/wait.ts";
import { controlType } from "../listing/listed.ts";

/** The last real event of each type. Once it has been dispatched, it says whether the page took it. */
const last = new Map<string, Event>();

function note(event: Event): void {
  if (event.isTrusted) last.set(event.type, event);
}

/** Whether a drag of a file over an element is accepted, by it or by one around it. */
function acceptsDrag(element: Element): boolean {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([], "file"));
  const send = (type: string) =>
    !element.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  send("dragenter");
  const accepted = send("dragover");
  send("dragleave");
  return accepted;
}

/**
 * Who takes a drop on an element: `zone`, a part of the page; `page`, the whole of it, which many pages do only to keep
 * the browser from opening the file; or nobody. `clickable` says that a click on it may open a chooser instead.
 */
export function dropTarget(number: number): { taker: "zone" | "page" | undefined; clickable: boolean } {
  const element = elementByNumber(number);
  if (!element) return { taker: undefined, clickable: false };
  last.clear();
  for (const type of ["dragover", "drop"]) addEventListener(type, note, true);
  const taker = acceptsDrag(element) ? (acceptsDrag(document.body ?? element) ? "page" : "zone") : undefined;
  const clickable =
    closest(element, (one) => controlType(one) !== undefined || one.localName === "label") !== undefined;
  return { taker, clickable: clickable || getComputedStyle(element).cursor === "pointer" };
}

/** Whether the page has taken the real drag's last event of this type. */
export async function tookDrag(type: "dragover" | "drop"): Promise<boolean> {
  await waitFor(() => last.has(type), PAGE_MS.lateClick);
  await nextTask();
  return last.get(type)?.defaultPrevented ?? false;
}
