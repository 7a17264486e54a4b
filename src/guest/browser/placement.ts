import type { Box, Point } from "../../base/geometry.ts";
import type { Frame } from "./driver.ts";
import { unlessRefused } from "./errors.ts";
import type { Tab } from "./tab.ts";
import type { View } from "./view.ts";

/** A frame, and how its CSS pixels map to the screen's. */
export class Placement {
  constructor(
    readonly frame: Frame,
    private readonly origin: Point,
    private readonly scale: number,
    /** The part of the screen that the frame may show in; undefined where it is scrolled out of view. */
    readonly shown: Box | undefined,
    /** The frame around it, and the number there of the element that holds it. */
    private readonly outer?: { parent: Placement; owner: number },
  ) {}

  static ofTop(frame: Frame, { box, scale, viewport }: View): Placement {
    return new Placement(frame, [box[0] - viewport.left * scale, box[1] - viewport.top * scale], scale, box);
  }

  /** The screen pixel that lies within that CSS pixel. */
  pointToScreen([x, y]: Point): Point {
    return [Math.ceil(this.origin[0] + x * this.scale - 0.01), Math.ceil(this.origin[1] + y * this.scale - 0.01)];
  }

  pointToFrame([x, y]: Point): Point {
    return [(x - this.origin[0]) / this.scale, (y - this.origin[1]) / this.scale];
  }

  boxToScreen([x, y, width, height]: Box): Box {
    const scaled = (length: number, start = 0) => Math.round(start + length * this.scale);
    return [scaled(x, this.origin[0]), scaled(y, this.origin[1]), scaled(width), scaled(height)];
  }

  boxToFrame([x, y, width, height]: Box): Box {
    return [...this.pointToFrame([x, y]), width / this.scale, height / this.scale];
  }

  /** Undefined for a frame that is not rendered, or has gone. */
  async child(frame: Frame): Promise<Placement | undefined> {
    const owner = await unlessRefused("finding a frame's element", frame.ownerElement());
    const inner = owner && (await unlessRefused("placing a frame", this.frame.call("frameGeometry", [owner])));
    if (!owner || !inner) return undefined;
    const origin: Point = [
      this.origin[0] + inner.origin[0] * this.scale,
      this.origin[1] + inner.origin[1] * this.scale,
    ];
    return new Placement(
      frame,
      origin,
      this.scale * inner.scale,
      this.shown && inner.visible && this.boxToScreen(inner.visible),
      { parent: this, owner },
    );
  }

  /** For each screen point: true where it gets through all the outer frames, else what covers it, else false. */
  async hitTest(points: Point[]): Promise<(boolean | string)[]> {
    if (!this.outer || points.length === 0) return points.map(() => true);
    const { parent, owner } = this.outer;
    const [inner, outer] = await Promise.all([
      parent.frame.call("hitTestFrame", [owner, points.map((point) => parent.pointToFrame(point))]),
      parent.hitTest(points),
    ]);
    return inner.map((answer, at) => (answer === true ? (outer[at] ?? false) : answer));
  }
}

export async function placeFrame(tab: Tab, frame: Frame, view: View): Promise<Placement | undefined> {
  if (frame === tab.top) return Placement.ofTop(frame, view);
  const { parent } = frame;
  return parent && (await placeFrame(tab, parent, view))?.child(frame);
}
