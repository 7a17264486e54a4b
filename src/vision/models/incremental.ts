// Runs a detector only where a frame differs from one that it has seen.
import { area, type Box, crop, type Frame, intersect, union } from "../../base/geometry.ts";
import type { GrayImage } from "../image/gray.ts";
import { clipped, grown } from "../image/grid.ts";
import { moved } from "../reading.ts";

const TILE = 32;
/** A detector needs to see around what it finds. */
const CONTEXT = 32;
const MAX_REGIONS = 6;
/** Enough for the screens of eight servers. */
const MAX_HISTORY_BYTES = 16 * 2 ** 20;

/** The tiles in which two images of one size differ. */
function changedTiles(a: GrayImage, b: GrayImage): Box[] {
  const tiles: Box[] = [];
  const { width, height } = a;
  const same = (from: number, to: number) => !Buffer.compare(a.data.subarray(from, to), b.data.subarray(from, to));
  for (let y = 0; y < height; y += TILE) {
    const rows = Math.min(TILE, height - y);
    if (same(y * width, (y + rows) * width)) continue;
    for (let x = 0; x < width; x += TILE) {
      const columns = Math.min(TILE, width - x);
      let row = y;
      while (row < y + rows && same(row * width + x, row * width + x + columns)) row++;
      if (row < y + rows) tiles.push([x, y, columns, rows]);
    }
  }
  return tiles;
}

/** Boxes that cover these, and of which no two are within `reach` of each other. */
function joined(boxes: Box[], reach: number): Box[] {
  let apart: Box[] = [];
  for (let box of boxes) {
    for (;;) {
      const around = grown(box, reach);
      const close = apart.filter((other) => intersect(other, around));
      if (!close.length) break;
      apart = apart.filter((other) => !close.includes(other));
      box = close.reduce(union, box);
    }
    apart.push(box);
  }
  return apart;
}

export class IncrementalDetector<Item extends { box: Box }> {
  private history: { screen: GrayImage; items: Item[] }[] = [];

  /** `detect` gets a part of the frame, and the whole for its scale. */
  constructor(private readonly detect: (part: Frame, whole: Frame) => Promise<Item[]>) {}

  async find(frame: Frame, screen: GrayImage): Promise<Item[]> {
    const whole: Box = [0, 0, frame.width, frame.height];
    const [closest] = this.history
      .filter((seen) => seen.screen.width === screen.width && seen.screen.height === screen.height)
      .map((seen) => ({ seen, tiles: changedTiles(seen.screen, screen) }))
      .sort((a, b) => a.tiles.length - b.tiles.length);
    const tiles = closest?.tiles ?? [whole];
    const before = closest?.seen.items ?? [];
    const changed = joined(tiles, 2 * CONTEXT);
    const isStale = ({ box }: Item) => changed.some((region) => intersect(region, box));
    const parts = joined([...changed, ...before.filter(isStale).map(({ box }) => box)], 2 * CONTEXT).map((region) =>
      clipped(grown(region, CONTEXT), frame),
    );

    let items: Item[];
    if (parts.length > MAX_REGIONS || parts.reduce((sum, part) => sum + area(part), 0) > area(whole) / 2) {
      items = await this.detect(frame, frame);
    } else {
      items = before.filter((item) => !isStale(item));
      for (const part of parts) {
        const found = await this.detect(crop(frame, part), frame);
        items.push(...found.map((item) => moved(item, [part[0], part[1]])).filter(isStale));
      }
      this.history = this.history.filter((seen) => seen !== closest?.seen);
    }
    let bytes = 0;
    this.history = [{ screen, items }, ...this.history].filter((seen, index) => {
      bytes += Math.max(seen.screen.data.length, MAX_HISTORY_BYTES / 64);
      return !index || bytes <= MAX_HISTORY_BYTES;
    });
    return items;
  }
}
