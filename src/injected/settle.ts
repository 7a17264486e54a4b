import type { Listen } from "./listen.ts";
import type { Tree } from "./tree.ts";

/**
 * Tells when a page has answered a click and has nothing of it left to do, so that no quiet window need be waited out.
 * A document numbers its timers and callbacks in sequence, across worlds, so a gap shows one that the page has set.
 */
export function pageCalm(tree: Tree, on: Listen) {
  /** A page that has changed this shortly before a click may be changing by itself. */
  const RESTLESS_MS = 100;
  const DEAF_MS = 30;
  let click: { at: number; numbers?: number[] } | undefined;
  let earlierInputAt = 0;
  /** When the document last changed; 0 once that is accounted for. */
  let changedAt = 0;

  const watch = () =>
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  // It rests after each change, so that a busy page pays little for it.
  const observer = new MutationObserver(() => {
    changedAt = Date.now();
    observer.disconnect();
    scheduler.postTask(watch, { delay: DEAF_MS });
  });
  if (window === top) watch();

  function takeNumbers(): number[] {
    const nothing = () => {};
    const [timer, frame, idle] = [setTimeout(nothing), requestAnimationFrame(nothing), requestIdleCallback(nothing)];
    clearTimeout(timer);
    cancelAnimationFrame(frame);
    cancelIdleCallback(idle);
    return [Number(timer), frame, idle];
  }

  /** `own` is how many of each this script has taken meanwhile. */
  const nothingSet = (before: number[], own: number[]) =>
    takeNumbers().every((number, at) => number === (before[at] ?? 0) + (own[at] ?? 0) + 1);

  on("keydown", () => (earlierInputAt = Date.now()));
  on("pointerdown", (event) => {
    earlierInputAt = Math.max(earlierInputAt, click?.at ?? 0);
    click = { at: Date.now() };
    // These can open a window of the browser's, which the page knows nothing of.
    const opens = (event as PointerEvent).button !== 0 || (event.target as Element).closest?.("select, input, label");
    if (opens || window !== top || tree.shadowed() || click.at - changedAt < RESTLESS_MS) return;
    [click.numbers, changedAt] = [takeNumbers(), 0];
    watch();
  });

  /** Whether the only input since a time was one click, which changed the document and left nothing pending. */
  return async (since: number): Promise<boolean> => {
    const { at = 0, numbers } = click ?? {};
    if (!numbers || at < since || earlierInputAt >= since || !changedAt || !nothingSet(numbers, [0, 0, 0]))
      return false;
    changedAt = 0;
    watch();
    // Observers run with the next frame, and a framework's sliced work before any background task.
    await new Promise(requestAnimationFrame);
    await scheduler.postTask(() => {}, { priority: "background" });
    return !changedAt && !tree.animated() && document.hasFocus() && nothingSet(numbers, [1, 2, 1]);
  };
}
