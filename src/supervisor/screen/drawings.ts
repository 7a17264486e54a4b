import { sleep } from "../../base/deadline.ts";
import { logDropped } from "../../base/debug.ts";
import type { Point } from "../../base/geometry.ts";

const RETRY_MS = 300;

/** One wait for the guest's next drawing, shared by all who watch. Nothing is asked of the guest while nobody does. */
export class Drawings {
  readonly listeners = new Set<() => void>();
  count = 0;
  pointer: Point | undefined;
  private pending: Promise<void> | undefined;

  constructor(private readonly nextDrawing: () => Promise<{ pointer: Point }>) {}

  /** The listeners hear of the next drawing. */
  expect(): void {
    this.pending ??= this.nextDrawing()
      .then(({ pointer }) => {
        this.pointer = pointer;
      })
      .catch((cause) => {
        // The guest is being restarted.
        logDropped("waiting for the screen to be drawn on", cause);
        return sleep(RETRY_MS);
      })
      .then(() => {
        this.count++;
        this.pending = undefined;
        for (const listener of this.listeners) listener();
      });
  }
}
