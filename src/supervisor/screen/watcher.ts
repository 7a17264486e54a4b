import { abortable, sleep, within } from "../../base/deadline.ts";
import { type Box, crop, type Frame, union } from "../../base/geometry.ts";
import type { Link } from "../../protocol/link.ts";
import type { FrontEndApi } from "../../protocol/survey.ts";
import type { Holder, Update, WatchRequest } from "../../protocol/viewing.ts";
import type { Instance } from "../instance.ts";
import type { RowWatcher } from "./framebuffer.ts";
import { PngEncoder } from "./png.ts";
import { findScroll } from "./scroll.ts";

const BAND_ROWS = 64;
/** The least time between two looks at a screen that is drawn on without changing. */
const PAUSE_MS = 25;

interface Seen {
  pixels?: Uint8Array;
  holder?: Holder;
  step: number;
  /** The counts of drawings and of handovers before the last refresh. */
  drawing: number;
  handovers: number;
}

/** What one viewer has not seen yet. It asks for each update, so a slow one gets fewer and nothing piles up. */
export class Watcher {
  private readonly bands = new Map<number, Box>();
  private seen: Seen = { step: 0, drawing: -1, handovers: -1 };
  private news = Promise.withResolvers<void>();
  /** The picture that the viewer has, for one that can scroll it. */
  private shown: Frame | undefined;
  readonly close: () => void;

  constructor(
    private readonly instance: Instance,
    private readonly connection: Pick<Link<FrontEndApi>, "call">,
  ) {
    const { framebuffer, actions, control, drawings } = instance;
    const sources = [actions.listeners, control.listeners, drawings.listeners];
    const wake = () => this.news.resolve();
    const noteRow: RowWatcher = (x, y, before, after) => {
      let [left, right] = [0, after.length - 1];
      while (left < right && before[left] === after[left]) left++;
      while (left < right && before[right] === after[right]) right--;
      const band = Math.floor(y / BAND_ROWS);
      const row: Box = [x + left, y, right - left + 1, 1];
      this.bands.set(band, union(this.bands.get(band) ?? row, row));
      wake();
    };
    framebuffer.watchers.add(noteRow);
    for (const listeners of sources) listeners.add(wake);
    this.close = () => {
      framebuffer.watchers.delete(noteRow);
      for (const listeners of sources) listeners.delete(wake);
    };
  }

  async next({ watchOnly, waitMs = Infinity, scrolls }: WatchRequest, signal: AbortSignal): Promise<Update> {
    const end = performance.now() + waitMs;
    const { framebuffer, actions, control, drawings, secrets } = this.instance;
    for (const { seen } = this; ; ) {
      const looked = performance.now();
      const { handovers } = control;
      // A call that does not wait would not hear of the latest drawing. After a takeover, the copy shows what the person saw.
      const refreshes = seen.drawing !== drawings.count || waitMs === 0 || seen.handovers !== handovers;
      if (refreshes) {
        Object.assign(seen, { drawing: drawings.count, handovers });
        await framebuffer.refresh().catch((cause) => {
          seen.drawing = -1;
          throw cause;
        });
        if (control.handovers !== handovers) continue;
      }
      this.news = Promise.withResolvers();
      const holder = control.holder(this.connection);
      const hidden = watchOnly && holder !== "agent";
      if (hidden) seen.pixels = undefined;
      const boxes = hidden ? [] : this.takeChanged();
      const steps = actions.recent.filter(({ step }) => step > seen.step);
      if (boxes.length || steps.length || holder !== seen.holder || looked >= end) {
        const { width, height } = framebuffer.frame;
        const isMasked = watchOnly && secrets.any && boxes.length > 0;
        const pixels = isMasked ? await this.masked(signal) : { width, height, ...this.encode(boxes, scrolls) };
        // What is on the screen after a person has taken control is theirs.
        if (control.handovers !== handovers) {
          seen.pixels = undefined;
          continue;
        }
        Object.assign(seen, { holder, step: steps.at(-1)?.step ?? seen.step });
        return { holder, steps, pointer: hidden ? undefined : drawings.pointer, ...pixels };
      }
      if (seen.drawing === drawings.count) {
        drawings.expect();
        const news = abortable(this.news.promise, signal);
        await (end === Infinity ? news : within(end - looked, news));
      }
      const early = looked + PAUSE_MS - performance.now();
      if (refreshes && early > 0) await sleep(early, signal);
    }
  }

  /** The whole screen, since a box over a secret may lie outside what has changed. */
  private async masked(signal: AbortSignal): Promise<Pick<Update, "width" | "height" | "patches" | "bytes">> {
    const { frame, png } = await this.instance.maskedScreen.take(this.connection.call, signal).catch((cause) => {
      this.seen.pixels = undefined;
      throw cause;
    });
    this.shown = undefined;
    const [{ width, height }, bytes] = [frame, png()];
    return { width, height, patches: [{ box: [0, 0, width, height], length: bytes.length }], bytes };
  }

  private takeChanged(): Box[] {
    const { width, height, data } = this.instance.framebuffer.frame;
    const boxes: Box[] = this.seen.pixels === data ? [...this.bands.values()] : [[0, 0, width, height]];
    if (this.seen.pixels !== data) this.shown = undefined;
    this.seen.pixels = data;
    this.bands.clear();
    return boxes;
  }

  /** Brings the copy of the viewer's picture up to date, and tells how much of the change was a scroll. */
  private follow(boxes: Box[]): ReturnType<typeof findScroll> {
    const { frame } = this.instance.framebuffer;
    const shown = this.shown;
    if (!shown) {
      this.shown = { ...frame, data: frame.data.slice() };
      return undefined;
    }
    const found = findScroll(shown, frame, boxes.reduce(union));
    const rowBytes = frame.width * 4;
    for (const [, y, , rows] of boxes)
      shown.data.set(frame.data.subarray(y * rowBytes, (y + rows) * rowBytes), y * rowBytes);
    return found;
  }

  private encode(changed: Box[], scrolls = false): Pick<Update, "scrolled" | "patches" | "bytes"> {
    const { framebuffer, png } = this.instance;
    const { scrolled, rest: boxes = changed } = (scrolls && changed.length > 0 && this.follow(changed)) || {};
    const encoder = new PngEncoder();
    const images = boxes.map((box, index) =>
      box[2] === framebuffer.frame.width && box[3] === framebuffer.frame.height
        ? png.encode(framebuffer.frame, framebuffer.rowVersions)
        : encoder.encode(crop(framebuffer.frame, box), new Uint32Array(box[3]).fill(index)),
    );
    return {
      scrolled,
      patches: boxes.map((box, index) => ({ box, length: images[index]?.length ?? 0 })),
      bytes: Buffer.concat(images),
    };
  }
}
