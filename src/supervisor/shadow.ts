import { Failure } from "../base/errors.ts";
import { area, type Box, type Frame } from "../base/geometry.ts";
import type { Damage } from "../protocol/desktop.ts";
import { LARGEST_DISPLAY } from "../protocol/supervisor.ts";

/** Hears of each row's changed pixels, before the shadow takes them. Both arrays start at `x`. */
export type RowWatcher = (x: number, y: number, before: Uint32Array, after: Uint32Array) => void;

const whole = (value: unknown, most: number) =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;

function check({ width, height, boxes, bytes }: Damage): void {
  const inside = (box: Box) =>
    Array.isArray(box) &&
    whole(box[0], width) &&
    whole(box[1], height) &&
    whole(box[2], width - box[0]) &&
    whole(box[3], height - box[1]);
  if (!whole(width, LARGEST_DISPLAY.width) || !whole(height, LARGEST_DISPLAY.height)) {
    const limit = `${LARGEST_DISPLAY.width}x${LARGEST_DISPLAY.height}`;
    throw new Failure("refused", `the display is larger than ${limit}`, "Make its window smaller.");
  }
  if (
    !Array.isArray(boxes) ||
    !boxes.every(inside) ||
    boxes.reduce((sum, box) => sum + area(box) * 4, 0) !== (bytes?.length ?? 0)
  ) {
    throw new Failure(
      "backend",
      "the instance sent pixels that do not fit its screen",
      "Close it with close_instance.",
    );
  }
}

/** The supervisor's copy of the screen. It tells real change from drawing that changed nothing. */
export class Shadow {
  frame: Frame = { width: 0, height: 0, data: new Uint8Array() };
  /** Counts the refreshes that changed something. */
  version = 0;
  /** The version at which each row last changed. */
  rowVersions = new Uint32Array();
  readonly watchers = new Set<RowWatcher>();
  private inSync = false;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly fetch: (all: boolean) => Promise<Damage>) {}

  /** Brings the copy up to date. Each damage report builds on the last, so refreshes take turns. */
  refresh(): Promise<Frame> {
    const next = this.last.then(async () => {
      const all = !this.inSync;
      this.inSync = false;
      this.apply(await this.fetch(all));
      this.inSync = true;
      return this.frame;
    });
    // Those who queued behind a frozen display share its failure rather than wait as long again.
    this.last = next;
    next.catch(() => {
      this.last = Promise.resolve();
    });
    return next;
  }

  private apply(damage: Damage): void {
    check(damage);
    const { width, height, boxes, bytes = new Uint8Array() } = damage;
    const version = this.version + 1;
    if (width !== this.frame.width || height !== this.frame.height) {
      this.frame = { width, height, data: new Uint8Array(width * height * 4) };
      this.rowVersions = new Uint32Array(height).fill(version);
      this.version = version;
    }
    const shadow = Buffer.from(this.frame.data.buffer);
    const aligned = new Uint32Array(width);
    let from = 0;
    for (const [x, top, across, down] of boxes) {
      for (let y = top; y < top + down; y++, from += across * 4) {
        const at = (y * width + x) * 4;
        if (shadow.compare(bytes, from, from + across * 4, at, at + across * 4) === 0) continue;
        const row = bytes.subarray(from, from + across * 4);
        if (this.watchers.size) new Uint8Array(aligned.buffer).set(row);
        for (const watch of this.watchers) watch(x, y, new Uint32Array(shadow.buffer, at, across), aligned);
        shadow.set(row, at);
        this.rowVersions[y] = this.version = version;
      }
    }
  }
}
