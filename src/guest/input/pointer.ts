import { sleep } from "../../base/deadline.ts";
import type { Point } from "../../base/geometry.ts";
import type { Barrier } from "../display/barrier.ts";
import type { Connection } from "../display/x11/connection.ts";

const BUTTON_PRESS = 4;
const BUTTON_RELEASE = 5;
const MOTION = 6;
/** Toolkits join the motion within one frame into a single event. */
const FRAME_MS = 17;
/** A little more than any toolkit's limits for two presses that belong together. */
const DOUBLE_CLICK_MS = 550;
/** GTK takes a third press for a triple click until twice its limit has passed. */
const TRIPLE_CLICK_MS = 850;
const DOUBLE_CLICK_PX = 8;
const BETWEEN_CLICKS_MS = 3;
/** Past every toolkit's threshold for starting a drag. */
const DRAG_START_PX = 12;

/** The point `distance` pixels along the way, or the way's end where it is shorter. */
export function toward(from: Point, to: Point, distance: number): Point {
  const share = Math.min(1, distance / (Math.hypot(to[0] - from[0], to[1] - from[1]) || 1));
  return [Math.round(from[0] + (to[0] - from[0]) * share), Math.round(from[1] + (to[1] - from[1]) * share)];
}

interface Path {
  from: Point;
  via?: Point[];
  to: Point;
  steps: number;
}

/** Where the pointer stops on its way: at every corner, and at `steps` even distances. */
export function stopsAlong({ from, via = [], to, steps }: Path): Point[] {
  const legs: { from: Point; to: Point; start: number }[] = [];
  let length = 0;
  for (const corner of [...via, to]) {
    const last = legs.at(-1)?.to ?? from;
    legs.push({ from: last, to: corner, start: length });
    length += Math.hypot(corner[0] - last[0], corner[1] - last[1]);
  }
  const even = Array.from({ length: steps }, (_, step) => (length * (step + 1)) / steps);
  // A drag starts on one motion and finds its target on later ones, so it gets a few more at each end.
  const ends = [DRAG_START_PX / 2, DRAG_START_PX, length - 3, length - 2, length - 1];
  const corners = legs.slice(1).map(({ start }) => start);
  const distances = [...even, ...corners, ...ends.filter((at) => at > 0 && at < length)].sort((a, b) => a - b);
  return distances.map((distance) => {
    const leg = legs.findLast(({ start }) => start <= distance) ?? { from, to, start: 0 };
    return toward(leg.from, leg.to, distance - leg.start);
  });
}

/** Moves and presses the pointer through XTEST. */
export class Pointer {
  leftHeld = false;

  private at: Point = [0, 0];
  private lastPress = { at: this.at, countsUntil: 0 };

  constructor(
    private readonly x: Connection,
    private readonly barrier: Barrier,
  ) {
    x.onEvent(({ name, wid }) => {
      // A resized Xephyr keeps the pointer within the old size until somebody asks RandR about the screen.
      if (name === "ConfigureNotify" && wid === x.root) x.extensions.randr.GetScreenResources(x.root, () => true);
    });
  }

  /**
   * Waits until a press at `point` would not count as a double click, which starts no drag and selects a word. Resolves
   * to whether it had to.
   */
  async avoidDoubleClick(point: Point, signal: AbortSignal): Promise<boolean> {
    const { at, countsUntil } = this.lastPress;
    const left = countsUntil - performance.now();
    const waits = left > 0 && Math.hypot(at[0] - point[0], at[1] - point[1]) <= DOUBLE_CLICK_PX;
    if (waits) await sleep(left, signal);
    return waits;
  }

  jump([x, y]: Point): void {
    this.at = [x, y];
    this.x.extensions.xtest.FakeInput(MOTION, 0, 0, this.x.root, x, y);
  }

  async click(button: number, count: number): Promise<void> {
    for (let done = 0; done < count; done++) {
      // Chromium counts no two presses with one time stamp, which is what they get while the manager holds them back.
      if (done > 0) await this.barrier.windowManager().then(() => sleep(BETWEEN_CLICKS_MS));
      this.setButton(button, true);
      this.setButton(button, false);
    }
    if (count > 1) this.lastPress.countsUntil = performance.now() + TRIPLE_CLICK_MS;
  }

  wheel(button: number, notches: number): void {
    for (let done = 0; done < notches; done++) {
      this.setButton(button, true);
      this.setButton(button, false);
    }
  }

  /**
   * Drags from where the pointer is. `seen` resolves once the app has handled the input so far. `around` runs what
   * follows the press.
   */
  async drag(
    path: Path & { button: number },
    seen: () => Promise<unknown>,
    signal: AbortSignal,
    around = (rest: () => Promise<void>) => rest(),
  ): Promise<void> {
    let isDown = true;
    const release = () => {
      if (isDown) this.setButton(path.button, false);
      isDown = false;
    };
    this.setButton(path.button, true);
    try {
      await seen();
      await around(() => this.moveHeld(path, seen, signal).finally(release));
    } finally {
      release();
    }
  }

  /** Moves with a button down. */
  async moveHeld(path: Path, seen: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    for (const point of stopsAlong(path)) {
      this.jump(point);
      await Promise.all([seen(), sleep(FRAME_MS, signal)]);
    }
    // A drop counts only once the target has accepted the last position.
    await sleep(3 * FRAME_MS, signal);
    await seen();
  }

  holdLeft(down: boolean): void {
    this.setButton(1, down);
    this.leftHeld = down;
  }

  setButton(button: number, down: boolean): void {
    if (down && button <= 3) this.lastPress = { at: this.at, countsUntil: performance.now() + DOUBLE_CLICK_MS };
    this.x.extensions.xtest.FakeInput(down ? BUTTON_PRESS : BUTTON_RELEASE, button, 0, 0, 0, 0);
  }
}
