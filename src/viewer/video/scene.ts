import sharp from "sharp";
import type { Point } from "../../base/geometry.ts";
import type { Step } from "../../protocol/steps.ts";
import type { Update } from "../../protocol/viewing.ts";
import { arrow, caption, draw, ring, type Sprite } from "./drawing.ts";
import type { RgbFrame } from "./encoder.ts";

const CAPTION_MS = 2500;
const RING_MS = 700;
const MAX_CAPTIONS = 5;
const MAX_CAPTION_LENGTH = 110;
const MARGIN = 8;
const COLOURS = { plain: "#202124", failed: "#b3261e" };

/** The action log's words, which hold no typed text. */
function wordsOf({ action, detail, ok, error }: Step): string {
  const words = [!ok && "FAILED", action, detail, error].filter(Boolean).join(" ");
  return words.length > MAX_CAPTION_LENGTH ? `${words.slice(0, MAX_CAPTION_LENGTH)}…` : words;
}

/** What a video shows now: the screen, the pointer and the latest actions. */
export class Scene {
  /** Whether the next frame would differ from the last. */
  changed = true;
  pointer: Point | undefined;
  /** Why no updates come. */
  stalled: string | undefined;
  private screen: RgbFrame = { width: 0, height: 0, data: new Uint8Array() };
  private hidden = false;
  private reportedPointer: Point | undefined;
  /** The steps that no frame has shown yet. */
  private readonly waiting: Step[] = [];
  private shown: { sprite: Sprite; points: Point[]; at: number }[] = [];
  private readonly sprites = Promise.all([arrow(), ring()]);

  async apply({ width, height, holder, pointer, steps, patches, bytes = new Uint8Array() }: Update): Promise<void> {
    let end = 0;
    const decoded = await Promise.all(
      patches.map(async ({ box, length }) => {
        end += length;
        const png = bytes.subarray(end - length, end);
        return { box, rgb: await sharp(png).removeAlpha().raw().toBuffer() };
      }),
    );
    const isSame = this.hidden === (holder !== "agent") && !this.stalled && patches.length + steps.length === 0;
    this.hidden = holder !== "agent";
    if (this.hidden || width !== this.screen.width || height !== this.screen.height)
      this.screen = { width, height, data: new Uint8Array(width * height * 3) };
    for (const { box, rgb } of decoded) {
      const [x, y, columns, rows] = box;
      for (let row = 0; row < rows; row++)
        this.screen.data.set(rgb.subarray(row * columns * 3, (row + 1) * columns * 3), ((y + row) * width + x) * 3);
    }
    // The supervisor sees the pointer only when something is drawn. A step says where it went on a still screen.
    const moved = String(pointer) !== String(this.reportedPointer) ? pointer : undefined;
    this.pointer = steps.findLast(({ points }) => points)?.points?.at(-1) ?? moved ?? this.pointer;
    this.reportedPointer = pointer;
    this.waiting.push(...steps);
    this.stalled = undefined;
    this.changed ||= !isSame || moved !== undefined;
  }

  /** Whether some steps are still to be shown. A burst of them is spread over several frames. */
  get behind(): boolean {
    return this.waiting.length > 0;
  }

  async frame(now: number): Promise<RgbFrame> {
    const fresh = this.waiting.splice(0, MAX_CAPTIONS).map(async (step) => {
      const sprite = await caption(wordsOf(step), step.ok ? COLOURS.plain : COLOURS.failed);
      return { sprite, points: step.points ?? [], at: now };
    });
    this.changed = this.behind;
    const all = [...this.shown, ...(await Promise.all(fresh))];
    this.shown = all.filter(({ at }) => now - at < CAPTION_MS).slice(-MAX_CAPTIONS);
    const notice = this.hidden ? "A person has control, so the screen is not recorded." : this.stalled;
    const [banner, [pointer, mark]] = await Promise.all([notice && caption(notice, COLOURS.plain), this.sprites]);

    const frame = { ...this.screen, data: this.screen.data.slice() };
    let bottom = frame.height - MARGIN;
    for (const { sprite, points, at } of this.shown.toReversed()) {
      bottom -= sprite.height + 2;
      draw(frame, sprite, [MARGIN, bottom]);
      for (const [x, y] of now - at < RING_MS ? points : [])
        draw(frame, mark, [Math.round(x - mark.width / 2), Math.round(y - mark.height / 2)]);
    }
    if (this.pointer && !this.hidden) draw(frame, pointer, [Math.round(this.pointer[0]), Math.round(this.pointer[1])]);
    if (banner) draw(frame, banner, [MARGIN, MARGIN]);
    return frame;
  }
}
