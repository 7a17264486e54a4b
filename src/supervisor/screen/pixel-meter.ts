import type { PixelMeter } from "../../perception/settle.ts";
import { LARGEST_DISPLAY } from "../../protocol/supervisor.ts";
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

export async function startPixelMeter(framebuffer: Framebuffer): Promise<PixelMeter> {
  let { data } = await framebuffer.refresh();
  const tally = new ChangeTally();
  framebuffer.watchers.add(tally.watch);
  return {
    async measure() {
      const frame = await framebuffer.refresh();
      const resized = frame.data !== data;
      data = frame.data;
      return resized ? 1 : tally.onlyCaret ? 0 : tally.count / (frame.width * frame.height);
    },
    reset: () => tally.reset(),
    [Symbol.dispose]: () => void framebuffer.watchers.delete(tally.watch),
  };
}
