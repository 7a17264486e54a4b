import type { Point } from "../../base/geometry.ts";
import type { Step } from "../../protocol/steps.ts";
import type { Holder } from "../../protocol/viewing.ts";
import type { ListedInstance, ServerMessage } from "../messages.ts";
import { make } from "./dom.ts";

export const MAX_STEPS = 200;
const THUMBNAIL_DELAY_MS = 200;

/** One instance as the page knows it: its pixels, its tile and its steps. */
export class LiveScreen {
  readonly canvas = make("canvas", "");
  readonly title: string;
  readonly tile: HTMLButtonElement;
  holder: Holder = "agent";
  steps: Step[] = [];
  pointer: Point | undefined;
  /** Why no updates come. */
  stalled = "";
  /** Whether an update is on its way, and when the last was asked for. */
  asked = false;
  askedAt = 0;
  private readonly thumbnail = Object.assign(make("canvas", ""), { width: 400, height: 250 });
  private thumbnailDue = false;

  constructor(public listed: ListedInstance) {
    this.title = listed.name || listed.command.replace(/^\S*\//, "") || "desktop";
    const label = make("span", "label", make("b", "", String(listed.instance)), make("span", "", this.title));
    this.tile = Object.assign(make("button", "tile", this.thumbnail, label), { title: this.title });
  }

  async apply(update: Extract<ServerMessage, { type: "update" }>, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    let end = 0;
    const images = await Promise.all(
      update.patches.map(({ length }) => {
        end += length;
        return createImageBitmap(new Blob([bytes.subarray(end - length, end)], { type: "image/png" }));
      }),
    );
    const { canvas } = this;
    const { width, height, holder, steps } = update;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    for (const [index, image] of images.entries()) {
      const [x = 0, y = 0] = update.patches[index]?.box ?? [];
      canvas.getContext("2d")?.drawImage(image, x, y);
      image.close();
    }
    if (images.length && !this.thumbnailDue) {
      this.thumbnailDue = true;
      setTimeout(() => this.drawThumbnail(), THUMBNAIL_DELAY_MS);
    }
    const pointer = (images.length === 0 && steps.at(-1)?.points?.at(-1)) || update.pointer;
    if (images.length || steps.some(({ points }) => points)) this.pointer = pointer;
    this.holder = holder;
    this.stalled = "";
    this.steps = [...this.steps, ...steps].slice(-MAX_STEPS);
    this.tile.dataset.holder = holder;
  }

  private drawThumbnail(): void {
    const { canvas, thumbnail } = this;
    this.thumbnailDue = false;
    thumbnail.height = Math.max(1, Math.round((thumbnail.width * canvas.height) / canvas.width));
    const context = thumbnail.getContext("2d");
    if (!context) return;
    context.imageSmoothingQuality = "medium";
    context.drawImage(canvas, 0, 0, thumbnail.width, thumbnail.height);
  }
}
