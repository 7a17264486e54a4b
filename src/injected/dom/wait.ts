// None of these uses `setTimeout`: scheduled.ts would take such a timer for one of the page's.

const POLL_MS = 10;

export const delay = (ms: number): Promise<void> => scheduler.postTask(() => {}, { delay: ms });

/** Resolves after the running task, without a timer's minimum delay. */
export const nextTask = (): Promise<void> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve();
    port2.postMessage(0);
  });

/** Resolves once the page has no task left to run, or after `ms` where it always has one. */
export const queuedTasks = (ms: number): Promise<void> =>
  Promise.race([scheduler.postTask(() => {}, { priority: "background" }), delay(ms)]);

/** Resolves once the page's own callbacks for the next frame have run. A hidden page draws none. */
export const nextFrame = (): Promise<void> => new Promise(requestAnimationFrame).then(nextTask);

/** Polls until `probe` returns something truthy, or `ms` have passed. Resolves to its last result. */
export async function waitFor<T>(probe: () => T, ms: number): Promise<T> {
  const end = performance.now() + ms;
  for (; ; await delay(POLL_MS)) {
    const result = probe();
    if (result || performance.now() >= end) return result;
  }
}
