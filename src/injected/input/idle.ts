// Tells when a page has answered a click and has nothing of it left to do, so that no quiet period need be waited out.
import { listen } from "../dom/listen.ts";
import { nothingScheduled, takeIds } from "../dom/scheduled.ts";
import { hasShadowRoots, isAnimating } from "../dom/tree.ts";
import { queuedTasks } from "../dom/wait.ts";
import { lastChangeAt, OBSERVER_PAUSE_MS, watchMutations } from "./mutations.ts";

/** A page that has changed this shortly before a click may be changing by itself. */
const RECENT_CHANGE_MS = 100;

/** The last press. It has `ids` only where its effects can be followed. */
let click: { at: number; ids?: number[] } | undefined;
let earlierInputAt = 0;
/** The time of the last change that came before a click, or in answer to one. */
let knownChangeAt = 0;
/** The responses to the requests that the page's scripts have made since the last press. */
let responses = { since: 0, count: 0, lastAt: 0 };

function noteResponses(entries: PerformanceEntry[]): void {
  for (const { initiatorType, startTime, responseEnd } of entries as PerformanceResourceTiming[]) {
    if (startTime < responses.since || !/^(fetch|xmlhttprequest)$/.test(initiatorType)) continue;
    responses.count++;
    responses.lastAt = Math.max(responses.lastAt, responseEnd);
  }
}
const responseObserver = new PerformanceObserver((list) => noteResponses(list.getEntries()));

/** When the document last changed; 0 once that is accounted for. */
const changedAt = () => (lastChangeAt() > knownChangeAt ? lastChangeAt() : 0);

function accountForChanges(): void {
  knownChangeAt = lastChangeAt();
  watchMutations();
}

export function watchForIdle(): void {
  if (window !== top) return;
  responseObserver.observe({ type: "resource" });
  listen("keydown", () => (earlierInputAt = Date.now()));
  listen("pointerdown", ({ button, target }) => {
    earlierInputAt = Math.max(earlierInputAt, click?.at ?? 0);
    click = { at: Date.now() };
    // These can open a window of the browser's, which the page knows nothing of.
    const mayOpenPopup = button !== 0 || (target instanceof Element && target.closest("select, input, label"));
    const now = performance.now();
    if (mayOpenPopup || hasShadowRoots() || now - changedAt() < RECENT_CHANGE_MS) return;
    responses = { since: now, count: 0, lastAt: 0 };
    click.ids = takeIds();
    accountForChanges();
  });
}

/**
 * Whether the only input since a time was one click, which changed the document and left nothing pending. The browser
 * has seen it send `requests`. Each must have been a script's, and the change must have come after their responses.
 */
export async function idle(since: number, requests: number): Promise<boolean> {
  const { at = 0, ids } = click ?? {};
  if (!ids || at < since || earlierInputAt >= since) return false;
  // A response's callbacks run a few tasks after the browser has reported it.
  if (requests > 0) await queuedTasks(OBSERVER_PAUSE_MS);
  noteResponses(responseObserver.takeRecords());
  const hasAnswered = responses.count === requests && changedAt() > 0 && changedAt() >= responses.lastAt;
  if (!hasAnswered || !nothingScheduled(ids, [0, 0, 0])) return false;
  accountForChanges();
  // Observers run with the next frame, and a framework's sliced work before any background task.
  await new Promise(requestAnimationFrame);
  await scheduler.postTask(() => {}, { priority: "background" });
  return !changedAt() && !isAnimating() && document.hasFocus() && nothingScheduled(ids, [1, 2, 1]);
}
