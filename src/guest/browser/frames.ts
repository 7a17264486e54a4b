import type { Box, Point } from "../../base/geometry.ts";
import { unlessRefused } from "./devtools.ts";
import type { Frame } from "./frame.ts";
import type { Tab, View } from "./tab.ts";

/** A frame, and how its CSS pixels map to the screen's. */
export class Placement {
  constructor(
    readonly frame: Frame,
    private readonly origin: Point,
    private readonly scale: number,
    /** The part of the screen that the frame may show in; undefined where it is scrolled out of view. */
    readonly shown: Box | undefined,
    readonly parent?: Placement,
  ) {}

  static ofTop(frame: Frame, { box, scale }: View): Placement {
    return new Placement(frame, [box[0], box[1]], scale, box);
  }

  /** The screen pixel that lies within that CSS pixel. */
  pointToScreen([x, y]: Point): Point {
    return [Math.ceil(this.origin[0] + x * this.scale - 0.01), Math.ceil(this.origin[1] + y * this.scale - 0.01)];
  }

  pointToFrame([x, y]: Point): Point {
    return [(x - this.origin[0]) / this.scale, (y - this.origin[1]) / this.scale];
  }

  boxToScreen([x, y, width, height]: Box): Box {
    const exact = [
      this.origin[0] + x * this.scale,
      this.origin[1] + y * this.scale,
      width * this.scale,
      height * this.scale,
    ];
    return exact.map(Math.round) as Box;
  }

  boxToFrame([x, y, width, height]: Box): Box {
    return [...this.pointToFrame([x, y]), width / this.scale, height / this.scale];
  }

  /** Undefined for a frame that is not rendered, or has gone. */
  async child(frame: Frame): Promise<Placement | undefined> {
    frame.owner ??= await unlessRefused(this.findOwner(frame));
    const portal = frame.owner && (await unlessRefused(this.frame.call("portal", [frame.owner])));
    if (!portal) return undefined;
    const origin: Point = [
      this.origin[0] + portal.origin[0] * this.scale,
      this.origin[1] + portal.origin[1] * this.scale,
    ];
    return new Placement(
      frame,
      origin,
      this.scale * portal.scale,
      this.shown && portal.visible && this.boxToScreen(portal.visible),
      this,
    );
  }

  /** For each screen point: true where it gets through all the outer frames, else what covers it, else false. */
  async reachedAt(points: Point[]): Promise<(boolean | string)[]> {
    const { parent, frame } = this;
    if (!parent || points.length === 0) return points.map(() => true);
    const [inner, outer] = await Promise.all([
      parent.frame.call("throughPortal", [frame.owner ?? 0, points.map((point) => parent.pointToFrame(point))]),
      parent.reachedAt(points),
    ]);
    return inner.map((answer, at) => (answer === true ? (outer[at] ?? false) : answer));
  }

  private async findOwner({ id }: Frame): Promise<number> {
    const { backendNodeId } = await this.frame.send("DOM.getFrameOwner", { frameId: id });
    using owner = await this.frame.resolve(backendNodeId);
    return await this.frame.call("numberOf", [owner]);
  }
}

export async function placeFrame(tab: Tab, frame: Frame, view: View): Promise<Placement | undefined> {
  if (frame === tab.top) return Placement.ofTop(frame, view);
  const parent = tab.documents.parentOf(frame);
  return parent && (await placeFrame(tab, parent, view))?.child(frame);
}
