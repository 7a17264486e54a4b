import type { Point } from "../../base/geometry.ts";
import type { Step } from "../../protocol/steps.ts";
import type { Holder, Scrolled, Status } from "../../protocol/viewing.ts";
import type { ListedInstance, ServerMessage } from "../messages.ts";
import { make } from "./dom.ts";

export const MAX_STEPS = 200;

export const decode = (png: Uint8Array<ArrayBuffer>) => createImageBitmap(new Blob([png], { type: "image/png" }));

/** A canvas that is drawn on itself is read first, so all the boxes move in one go. */
function scroll(context: CanvasRenderingContext2D, { by, boxes }: Scrolled): void {
  context.save();
  context.beginPath();
  for (const box of boxes) context.rect(...box);
  context.clip();
  context.drawImage(context.canvas, 0, by);
  context.restore();
}

/** One instance as the page knows it. Only the one on show has pixels and steps. */
export class LiveScreen {
  readonly canvas = Object.assign(make("canvas", ""), { width: 1, height: 1 });
  /** Counts the pictures since it was put on show. */
  pictures = 0;
  steps: Step[] = [];
  pointer: Point | undefined;
  /** Why no updates come. */
  stalled = "";
  ended = false;
  /** A watch-only page gets none. */
  status: Status | undefined;
  /** How far this page has got with taking control, or giving it back. Only the page itself changes that. */
  claim: "taking" | "held" | "leaving" | undefined;
  /** Why some input did not arrive. No more is sent until the person has read it. */
  lostInput = "";
  private lastHolder: Holder = "agent";

  constructor(public listed: ListedInstance) {}

  get holder(): Holder {
    if (this.claim) return "you";
    return (this.status?.holder ?? this.lastHolder) === "person" ? "person" : "agent";
  }

  /** What it was launched as. */
  get name(): string {
    return this.listed.name || (this.listed.command.split(" ")[0] ?? "").replace(/.*\//, "") || "desktop";
  }

  get title(): string {
    return this.status?.title || this.name;
  }

  /** Frees the picture, and forgets all else that updates have brought. */
  clear(): void {
    Object.assign(this.canvas, { width: 1, height: 1 });
    Object.assign(this, { pictures: 0, steps: [], stalled: "" });
  }

  /** `images` are the update's patches. */
  apply(update: Extract<ServerMessage, { type: "update" }>, images: ImageBitmap[]): void {
    const { canvas } = this;
    const { width, height, holder, steps, scrolled } = update;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d", { alpha: false });
    if (context && scrolled?.boxes.length) scroll(context, scrolled);
    for (const [index, image] of images.entries()) {
      const [x = 0, y = 0] = update.patches[index]?.box ?? [];
      context?.drawImage(image, x, y);
    }
    const drew = images.length > 0 || scrolled !== undefined;
    if (drew) this.pictures++;
    const pointer = (!drew && steps.at(-1)?.points?.at(-1)) || update.pointer;
    if (drew || steps.some(({ points }) => points)) this.pointer = pointer;
    this.lastHolder = holder;
    this.stalled = "";
    this.steps = [...this.steps, ...steps].slice(-MAX_STEPS);
  }
}
