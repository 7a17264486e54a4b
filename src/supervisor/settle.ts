import { sleep } from "../base/deadline.ts";
import type { Params } from "../protocol/link.ts";
import { LARGEST_DISPLAY, type Stillness, type SupervisorApi } from "../protocol/supervisor.ts";
import type { Framebuffer, RowWatcher } from "./framebuffer.ts";

const CARET_WIDTH = 3;
/** A terminal's cursor is a block of one character. */
const BLOCK = { width: 14, height: 28 };

/** The pixels that have changed since an interval began, each counted once. */
class ChangeTally {
  count = 0;
  private seen = new Map<number, Uint8Array>();
  private left = Number.POSITIVE_INFINITY;
  private right = -1;

  readonly watch: RowWatcher = (x, y, before, after) => {
    const row = this.seen.get(y) ?? new Uint8Array(LARGEST_DISPLAY.width / 8);
    this.seen.set(y, row);
    for (let at = 0; at < before.length; at++) {
      const column = x + at;
      const bit = 1 << (column & 7);
      if (before[at] === after[at] || (row[column >> 3] ?? 0) & bit) continue;
      row[column >> 3] = (row[column >> 3] ?? 0) | bit;
      this.count++;
      if (column < this.left) this.left = column;
      if (column > this.right) this.right = column;
    }
  };

  get onlyCaret(): boolean {
    const width = this.right - this.left + 1;
    const solid = this.count > 0.6 * width * this.seen.size;
    return width <= CARET_WIDTH || (solid && width <= BLOCK.width && this.seen.size <= BLOCK.height);
  }

  reset(): void {
    this.seen = new Map();
    [this.count, this.left, this.right] = [0, Number.POSITIVE_INFINITY, -1];
  }
}

/** Waits for an interval of `quietMs` in which nothing is `busy` and at most `threshold` of the pixels change. */
export async function awaitStillness(
  framebuffer: Framebuffer,
  { quietMs, timeoutMs, threshold }: Params<SupervisorApi, "still">,
  busy: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<Stillness> {
  const end = performance.now() + timeoutMs;
  let { data } = await framebuffer.refresh();
  let quietFrom = performance.now();
  let [frames, change] = [1, 0];
  const tally = new ChangeTally();
  framebuffer.watchers.add(tally.watch);
  try {
    for (;;) {
      const due = Math.min(quietFrom + quietMs, end) - performance.now();
      await sleep(Math.max(1, Math.min(due, Math.max(20, quietMs / 6))), signal);
      const looked = performance.now();
      const [frame, working] = await Promise.all([framebuffer.refresh(), busy()]);
      frames++;
      const share = frame.data !== data ? 1 : tally.onlyCaret ? 0 : tally.count / (frame.width * frame.height);
      if (share > threshold || working) {
        [data, change, quietFrom] = [frame.data, share, performance.now()];
        tally.reset();
      } else if (looked - quietFrom >= quietMs - 1) return { stable: true, change: share, frames };
      if (performance.now() >= end) return { stable: false, change: Math.max(change, share), frames };
    }
  } finally {
    framebuffer.watchers.delete(tally.watch);
  }
}
