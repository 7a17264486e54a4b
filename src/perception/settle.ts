// The one rule for when a screen has settled. The page, the guest and the framebuffer only give it signals.
import { sleep, until, within } from "../base/deadline.ts";
import { dropped } from "../base/debug.ts";
import type { Settled, SettleRule } from "../protocol/survey.ts";

const QUIET_MS = 100;
/** Longer than the 300 ms for which suggestion lists usually wait. */
const QUIET_AFTER_KEYS_MS = 450;
/** For a frame that a page has drawn to reach the screen. */
export const PAGE_DRAWN_MS = 34;
const FRAME_MS = 17;
const REQUESTS_EVERY_MS = 8;
/** A page that keeps breaking the quiet is not read each time. */
const MAX_READS_AHEAD = 2;
/** With less time left, reading ahead could itself run into the time-out. */
const READ_AHEAD_MS = 1000;

interface Observing {
  typed: boolean;
  onlyElements: boolean;
  /** Whether the pages' elements are listed afterwards. */
  lists: boolean;
}

/** The occasions on which glovebox waits of its own accord. */
export const SETTLE = {
  /** Before an action's result is observed. */
  afterActions: (actions: number, { typed, onlyElements, lists }: Observing): SettleRule => ({
    quietMs: typed ? QUIET_AFTER_KEYS_MS : QUIET_MS,
    timeoutMs: 3000,
    threshold: 0,
    actions,
    trustsIdlePage: onlyElements,
    readsAhead: lists,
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

interface Activity {
  /** A request, navigation or download that the actions began is under way. */
  requesting: boolean;
  /** The active app has yet to handle its input or draw, so that a still screen only means a busy machine. */
  appBehind: boolean;
  /** Set where the page has been read ahead: by how much that has put off its own work. */
  delayMs?: number;
}

export interface SettleSignals {
  meter(): Promise<PixelMeter>;
  /** With `readAhead`, the active page is also read, where the list can be kept until the quiet has passed. */
  activity(actions: number, readAhead: boolean): Promise<Activity>;
  /** Whether those actions were one click, which the active page has answered with no request, timer or animation left. */
  pageIdle(actions: number): Promise<boolean>;
}

/** Waits until the page is idle, or else for `quietMs` with no activity and little enough change. */
export async function settle(
  { quietMs, timeoutMs, threshold, actions, trustsIdlePage, readsAhead }: SettleRule,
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
  let quietUntil = performance.now() + quietMs;
  // Where only the pixels count, the first look must not use up the one quiet interval that a time-out allows.
  if (actions === undefined) end = Math.max(end, quietUntil);
  const askActivity = async (readAhead = false): Promise<Activity | undefined> =>
    actions === undefined
      ? undefined
      : inTime(signals.activity(actions, readAhead), { requesting: false, appBehind: true });
  const look = async (readAhead: boolean): Promise<{ share: number; activity?: Activity }> => {
    const [share, activity] = await Promise.all([pixels.measure(), askActivity(readAhead)]);
    if (!activity?.requesting) return { share, activity };
    // Reading pixels meanwhile would take the processor from the page that is loading.
    const ended = async () => !(await askActivity())?.requesting;
    await until(ended, { ms: end - performance.now(), every: REQUESTS_EVERY_MS, signal });
    return { share: await pixels.measure(), activity };
  };
  let [frames, change, readsLeft] = [1, 0, readsAhead ? MAX_READS_AHEAD : 0];
  /** A page is read once in each quiet interval: after a look that shows no change, or as its requests end. */
  let reading: "later" | "now" | "done" = "later";
  const step = Math.max(20, quietMs / 6);
  for (;;) {
    const readAhead: boolean = reading === "now" && readsLeft > 0 && end - performance.now() > READ_AHEAD_MS;
    const due = Math.min(quietUntil, end) - performance.now();
    if (readAhead) readsLeft--;
    // A look that follows another within a frame has to wait for the page's next one.
    else await sleep(Math.max(1, due < step + FRAME_MS ? due : step), signal);
    const looked = performance.now();
    const { share, activity } = await look(readAhead);
    frames++;
    if (share > threshold || activity?.requesting || activity?.appBehind) {
      [change, quietUntil, reading] = [share, performance.now() + quietMs, activity?.requesting ? "now" : "later"];
      pixels.reset();
    } else {
      // A page cannot run its timers while it is read. It gets that time back, and the time to draw what was due.
      if (activity?.delayMs !== undefined)
        quietUntil = Math.max(quietUntil + activity.delayMs, performance.now() + PAGE_DRAWN_MS);
      if (looked >= quietUntil - 1) return { stable: true, change: share, frames };
      reading = reading === "later" ? "now" : "done";
    }
    if (performance.now() >= end) return { stable: false, change: Math.max(change, share), frames };
  }
}
