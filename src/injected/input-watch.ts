import type { Listen } from "./listen.ts";

export type InputKind = "key" | "press" | "release" | "wheel";

/** Notes the real input that reaches a document, so that an action can wait until its own has arrived. */
export function inputWatch(on: Listen) {
  /** Input that has not come after this long went elsewhere: to a scroll bar, a menu or the browser itself. */
  const QUIET_MS = 150;
  const FIRST_PAINT_MS = 1800;
  const KEPT = 400;
  const times: Record<InputKind, number[]> = { key: [], press: [], release: [], wheel: [] };
  const waiters = new Set<() => void>();
  let hoverIsStale = false;

  const note = (kind: InputKind) => {
    if (times[kind].push(Date.now()) > KEPT) times[kind].shift();
    for (const waiter of waiters) waiter();
  };
  on("keydown", (event) => /^(Shift|Control|Alt|Meta)$/.test((event as KeyboardEvent).key) || note("key"));
  on("pointerdown", () => note("press"));

  on("pointerup", () => note("release"));
  on("wheel", () => note("wheel"));
  on("mouseover", () => (hoverIsStale = true));
  on("mousemove", () => (hoverIsStale = false));

  /** Not a timer, whose number would pass for one of the page's. */
  const delay = (ms: number, work: () => void) => void scheduler.postTask(work, { delay: ms });

  /** After the running task, and without a timer's minimum delay. */
  const nextTask = () =>
    new Promise<void>((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve();
      port2.postMessage(0);
    });

  function received(kind: InputKind, since: number, count: number): Promise<boolean> | boolean {
    const arrived = () => times[kind].filter((time) => time >= since).length >= count;
    if (!arrived() && kind === "key" && !document.hasFocus()) return false;
    return new Promise((resolve) => {
      let heard = 0;
      const finish = (result: boolean) => {
        waiters.delete(check);
        // A key's text comes in a later task.
        resolve(kind === "key" ? nextTask().then(() => result) : result);
      };
      const check = () => {
        const mine = ++heard;
        if (arrived()) finish(true);
        else delay(QUIET_MS, () => mine === heard && finish(false));
      };
      waiters.add(check);
      check();
    });
  }

  // Chromium drops all input until a new document is on the screen. One with nothing to paint is shown after 500 ms.
  const shown = new Promise<unknown>((resolve) => {
    if (window !== top || location.protocol === "about:") return resolve(true);
    new PerformanceObserver(resolve).observe({ type: "paint", buffered: true });
    requestAnimationFrame(() => delay(600, () => resolve(true)));
  });

  const painted = () =>
    new Promise<void>((resolve) => {
      shown.then(() => {
        requestAnimationFrame(() => nextTask().then(resolve));
        delay(QUIET_MS, resolve);
      });
      delay(FIRST_PAINT_MS, resolve);
    });

  return { received, painted, hoverIsStale: () => hoverIsStale };
}
