import { logDropped } from "../../base/debug.ts";
import { Failure } from "../../base/errors.ts";
import { area, type Box, type Frame } from "../../base/geometry.ts";
import { type Damage, PART_ROWS } from "../../protocol/desktop.ts";
import { unpackRow } from "../../protocol/runs.ts";
import { LARGEST_DISPLAY } from "../../protocol/supervisor.ts";

/** Hears of each row's changed pixels, before the framebuffer takes them. Both arrays start at `x`. */
export type RowWatcher = (x: number, y: number, before: Uint32Array, after: Uint32Array) => void;

/** Hears that a part of a refresh has come, and how many rows, from the top, no later part will touch. */
export type PartWatcher = (readyRows: number) => void;

const MAX_TRIES = 20;

const whole = (value: number, most: number) => Number.isInteger(value) && value >= 0 && value <= most;

function check({ width, height, boxes }: Damage): void {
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
  if (!Array.isArray(boxes) || !boxes.every(inside)) refuseDamage();
  if (boxes.reduce((sum, box) => sum + area(box), 0) > width * height) refuseDamage();
}

function refuseDamage(): never {
  throw new Failure("backend", "the instance sent pixels that do not fit its screen", "Close it with close_instance.");
}

/** The supervisor's copy of the screen. It tells real change from drawing that changed nothing. */
export class Framebuffer {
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
  refresh(afterPart?: PartWatcher): Promise<Frame> {
    const next = this.last.then(async () => {
      for (let tries = 1; !(await this.catchUp(afterPart)); tries++) {
        if (tries === MAX_TRIES) throw new Failure("backend", "the display is being resized", "Call it again.");
      }
      return this.frame;
    });
    // Those who queued behind a frozen display share its failure rather than wait as long again.
    this.last = next;
    next.catch((cause) => {
      logDropped("reading the screen", cause);
      this.last = Promise.resolve();
    });
    return next;
  }

  /** Rises whenever a pixel changes in the rows of these boxes. */
  versionOf(boxes: Box[]): number {
    const rows = boxes.map(([, top, , height]) => Math.max(0, ...this.rowVersions.subarray(top, top + height)));
    return Math.max(0, ...rows);
  }

  private async catchUp(afterPart?: PartWatcher): Promise<boolean> {
    const all = !this.inSync;
    this.inSync = false;
    const first = await this.fetch(all);
    const { more = 0 } = first;
    if (!whole(more, LARGEST_DISPLAY.height / PART_ROWS)) refuseDamage();
    const later = Array.from({ length: more }, () => this.fetch(false));
    const ended = Promise.allSettled(later);
    try {
      for (const part of [first, ...later]) {
        const damage = await part;
        if (damage.stale) return false;
        this.apply(damage);
        afterPart?.(damage.boxes.reduce((rows, [, top, , height]) => Math.max(rows, top + height), 0));
      }
    } finally {
      await ended;
    }
    this.inSync = true;
    return true;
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
    const framebuffer = Buffer.from(this.frame.data.buffer);
    const runs = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let from = 0;
    for (const [x, top, across, down] of boxes) {
      const row = new Uint32Array(across);
      const rowBytes = new Uint8Array(row.buffer);
      for (let y = top; y < top + down && across > 0; y++) {
        from = unpackRow(runs, from, row);
        if (from < 0) refuseDamage();
        const at = (y * width + x) * 4;
        if (framebuffer.compare(rowBytes, 0, rowBytes.length, at, at + rowBytes.length) === 0) continue;
        for (const watch of this.watchers) watch(x, y, new Uint32Array(framebuffer.buffer, at, across), row);
        framebuffer.set(rowBytes, at);
        this.rowVersions[y] = this.version = version;
      }
    }
    if (from !== bytes.length) refuseDamage();
  }
}
