import type { Point } from "../../base/geometry.ts";
import type { Step } from "../../protocol/steps.ts";
import type { Holder } from "../../protocol/viewing.ts";
import type { ListedInstance, ServerMessage } from "../messages.ts";
import type { Widgets } from "./widgets.ts";

export type LiveScreen = ReturnType<typeof makeScreen>;

/** One instance as the page knows it: its pixels, its tile and its steps. */
export function makeScreen({ make }: Widgets, listed: ListedInstance) {
  const canvas = make("canvas", "");
  const thumbnail = Object.assign(make("canvas", ""), { width: 400, height: 250 });
  const title = listed.name || listed.command.replace(/^\S*\//, "") || "desktop";
  const label = make("span", "label", make("b", "", String(listed.instance)), make("span", "", title));
  const tile = Object.assign(make("button", "tile", thumbnail, label), { title });
  let thumbnailDue = false;

  function drawThumbnail() {
    thumbnailDue = false;
    thumbnail.height = Math.max(1, Math.round((thumbnail.width * canvas.height) / canvas.width));
    const context = thumbnail.getContext("2d") as CanvasRenderingContext2D;
    context.imageSmoothingQuality = "medium";
    context.drawImage(canvas, 0, 0, thumbnail.width, thumbnail.height);
  }

  const screen = {
    listed,
    title,
    canvas,
    tile,
    holder: "agent" as Holder,
    steps: [] as Step[],
    pointer: undefined as Point | undefined,
    /** Why no updates come. */
    stalled: "",
    /** Whether an update is on its way, and when the last was asked for. */
    asked: false,
    askedAt: 0,
    async apply(update: Extract<ServerMessage, { type: "update" }>, bytes: Uint8Array<ArrayBuffer>) {
      let end = 0;
      const images = await Promise.all(
        update.patches.map(({ length }) => {
          end += length;
          return createImageBitmap(new Blob([bytes.subarray(end - length, end)], { type: "image/png" }));
        }),
      );
      const { width, height, holder, steps } = update;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      for (const [index, image] of images.entries()) {
        const [x = 0, y = 0] = update.patches[index]?.box ?? [];
        canvas.getContext("2d")?.drawImage(image, x, y);
        image.close();
      }
      if (images.length && !thumbnailDue) {
        thumbnailDue = true;
        setTimeout(drawThumbnail, 200);
      }
      const pointer = (images.length === 0 && steps.at(-1)?.points?.at(-1)) || update.pointer;
      Object.assign(screen, { holder, stalled: "", steps: [...screen.steps, ...steps].slice(-200) });
      if (images.length || steps.some(({ points }) => points)) screen.pointer = pointer;
      tile.dataset.holder = holder;
    },
  };
  return screen;
}
