// When the document last changed.
import { delay } from "../dom/wait.ts";

export const OBSERVER_PAUSE_MS = 30;

let changedAt = 0;

// It pauses after each change, so that a busy page pays little for it.
const observer = new MutationObserver(() => {
  changedAt = performance.now();
  observer.disconnect();
  delay(OBSERVER_PAUSE_MS).then(watchMutations);
});

/** Starts the watch, or ends its pause. */
export function watchMutations(): void {
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** As `performance.now()` counts. It misses the changes within a pause, and those in shadow roots. */
export const lastChangeAt = (): number => changedAt;
