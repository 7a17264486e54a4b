// The one rule for when a screen has settled. The page, the guest and the framebuffer only give it signals.
import { sleep, within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import type { Settled, SettleRule } from "../protocol/survey.ts";

const QUIET_MS = 100;
/** Longer than the 300 ms for which suggestion lists usually wait. */
const QUIET_AFTER_KEYS_MS = 450;
/** For the frame that an idle page has drawn to reach the screen. Reading its elements need not wait for that. */
export const IDLE_PAGE_DRAWN_MS = 34;

/** The occasions on which glovebox waits of its own accord. */
export const SETTLE = {
  /** Before an action's result is observed. */
  afterActions: (actions: number, { typed, onlyElements }: { typed: boolean; onlyElements: boolean }): SettleRule => ({
    quietMs: typed ? QUIET_AFTER_KEYS_MS : QUIET_MS,
    timeoutMs: 3000,
    threshold: 0,
    actions,
    trustsIdlePage: onlyElements,
  }),
  /** The `computer` tool's actions have no `observe`, so its screenshots wait. */
  beforeScreenshot: { quietMs: QUIET_MS, timeoutMs: 1000, threshold: 0 },
  /** An app draws the effect of an input a few frames after it has handled it. */
  beforeTrace: { quietMs: 80, timeoutMs: 600, threshold: 0 },
};

/** Counts the pixels that change, from its start or its last `reset`. */
export interface PixelMeter extends Disposable {
  /** Looks at the screen, and returns the share that has changed. A blinking caret is no change. */
  measure(): Promise<number>;
  reset(): void;
}

export interface SettleSignals {
  meter(): Promise<PixelMeter>;
  /**
   * `requesting`: a request, navigation or download that those actions began is under way. `appBehind`: the active app
   * has yet to handle its input or draw, so that a still screen only means a busy machine.
   */
  activity(actions: number): Promise<{ requesting: boolean; appBehind: boolean }>;
  /** Whether those actions were one click, which the active page has answered with no request, timer or animation left. */
  pageIdle(actions: number): Promise<boolean>;
}

/** Waits until the page is idle, or else for `quietMs` with no activity and little enough change. */
export async function settle(
  { quietMs, timeoutMs, threshold, actions, trustsIdlePage }: SettleRule,
  signals: SettleSignals,
  signal: AbortSignal,
): Promise<Settled & { idlePage?: true }> {
  let end = performance.now() + timeoutMs;
  // A busy page takes seconds to answer, or to be given up on. The time-out does not wait for that.
  const inTime = <Answer>(asked: Promise<Answer>, late: Answer) =>
    within(Math.max(1, end - performance.now()), asked, () => {
      asked.catch(dropped("waiting for a signal of settling"));
      return late;
    });
  if (trustsIdlePage && actions && (await inTime(signals.pageIdle(actions), false)))
    return { stable: true, change: 0, frames: 0, idlePage: true };
  using pixels = await signals.meter();
  let quietFrom = performance.now();
  // Where only the pixels count, the first look must not use up the one quiet interval that a time-out allows.
  if (actions === undefined) end = Math.max(end, quietFrom + quietMs);
  let [frames, change] = [1, 0];
  for (;;) {
    const due = Math.min(quietFrom + quietMs, end) - performance.now();
    await sleep(Math.max(1, Math.min(due, Math.max(20, quietMs / 6))), signal);
    const looked = performance.now();
    const [share, activity] = await Promise.all([
      pixels.measure(),
      actions === undefined ? undefined : inTime(signals.activity(actions), { requesting: false, appBehind: true }),
    ]);
    frames++;
    if (share > threshold || activity?.requesting || activity?.appBehind) {
      [change, quietFrom] = [share, performance.now()];
      pixels.reset();
    } else if (looked - quietFrom >= quietMs - 1) return { stable: true, change: share, frames };
    if (performance.now() >= end) return { stable: false, change: Math.max(change, share), frames };
  }
}
