// Groups blobs into runs: stretches of one text line, or lone shapes.
import { type Box, shareInside, union } from "../base/geometry.ts";
import type { Blob } from "./blobs.ts";

export interface Run {
  box: Box;
  /** Its blobs' boxes, from the left. */
  parts: Box[];
}

const TALLEST_LETTER = 96;
/** Blobs lower than this are dots, dashes and accents, which join a run but never shape it. */
const LOWEST_LETTER = 5;
const CELL = 32;

const right = (box: Box) => box[0] + box[2];
const bottom = (box: Box) => box[1] + box[3];
const sharedHeight = (a: Box, b: Box) => Math.min(bottom(a), bottom(b)) - Math.max(a[1], b[1]);

/** Finds the items near a box without visiting all: a photo has tens of thousands of blobs. */
class Grid<Item> {
  private readonly cells = new Map<number, Item[]>();

  add(box: Box, item: Item): void {
    for (const key of this.keys(box, 0)) {
      const cell = this.cells.get(key);
      if (!cell) this.cells.set(key, [item]);
      else if (cell.at(-1) !== item) cell.push(item);
    }
  }

  near(box: Box, reach = 0): Item[] {
    return [...new Set(this.keys(box, reach).flatMap((key) => this.cells.get(key) ?? []))];
  }

  private keys(box: Box, reach: number): number[] {
    const keys = [];
    for (let row = Math.floor(box[1] / CELL); row * CELL < bottom(box); row++) {
      for (let column = Math.floor((box[0] - reach) / CELL); column * CELL < right(box) + reach; column++) {
        keys.push(row * 4096 + column);
      }
    }
    return keys;
  }
}

/** What is left of a border once its long sides are gone: a corner, or the end of a button. */
const isOffcut = ({ box, pixels, ruled }: Blob): boolean =>
  ruled > 0 && (pixels <= 1.3 * (box[2] + box[3]) + (box[3] > 14 ? box[2] : 0) || ruled > pixels / 2);

/** A thin outline around other marks: a small button or a badge. */
function isOutline({ box, pixels }: Blob, others: Blob[]): boolean {
  if (box[3] < 14 || box[2] < 14 || pixels > 3 * (box[2] + box[3])) return false;
  const inner: Box = [box[0] + 2, box[1] + 2, box[2] - 4, box[3] - 4];
  const held = others.filter((other) => other.box[3] >= LOWEST_LETTER && shareInside(other.box, inner) === 1);
  return held.length > (box[2] >= 0.95 * box[3] ? 0 : 2);
}

function continues(run: Run, box: Box): boolean {
  const tail = run.parts.slice(-4).reduce(union);
  const [low, high] = [Math.min(tail[3], box[3]), Math.max(tail[3], box[3])];
  if (sharedHeight(tail, box) < 0.6 * low) return false;
  if (box[0] < right(run.box) - 1) return true;
  return box[3] <= 2.1 * tail[3] && high <= 3 * low && box[0] - right(run.box) <= Math.min(1.1 * high, 1.6 * low);
}

export function findRuns(blobs: Blob[]): Run[] {
  const kept = blobs.filter((blob) => blob.box[3] <= TALLEST_LETTER && !isOffcut(blob));
  const all = new Grid<Blob>();
  for (const blob of kept) all.add(blob.box, blob);
  const boxes = kept
    .filter((blob) => blob.box[3] < 14 || !isOutline(blob, all.near(blob.box)))
    .map(({ box }) => box)
    .sort((a, b) => a[0] - b[0]);

  const runs: Run[] = [];
  const placed = new Grid<Run>();
  const specks: Box[] = [];
  const extend = (run: Run, box: Box) => {
    run.box = union(run.box, box);
    placed.add(box, run);
  };
  for (const box of boxes) {
    const near = placed.near(box, 2 * Math.max(box[3], 10));
    if (box[3] < LOWEST_LETTER) {
      // Punctuation carries a run over the gap that it would otherwise leave.
      const run = near.find((run) => sharedHeight(run.box, box) > 0 && box[0] - right(run.box) <= 0.8 * run.box[3]);
      if (run && box[2] <= 2 * run.box[3]) extend(run, box);
      else specks.push(box);
      continue;
    }
    const [best] = near
      .filter((run) => continues(run, box))
      .sort((a, b) => sharedHeight(b.box, box) - sharedHeight(a.box, box));
    const run = best ?? { box, parts: [] };
    if (!best) runs.push(run);
    run.parts.push(box);
    extend(run, box);
  }
  // Accents, the dots of i and j, and punctuation that leads a run.
  const owned = specks.map((box) => {
    const reach: Box = [box[0], box[1], box[2], box[3] + 6];
    const owner = placed.near(reach, 12).find(({ box: line }) => {
      if (box[2] > 1.5 * line[3] || box[0] > right(line) || line[0] - right(box) > 0.6 * line[3]) return false;
      return box[1] < bottom(line) && line[1] - bottom(box) <= (right(box) > line[0] ? 0.25 * line[3] : 0);
    });
    return [box, owner] as const;
  });
  for (const [box, owner] of owned) if (owner) owner.box = union(owner.box, box);
  return runs;
}
