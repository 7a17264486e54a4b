import { dropped } from "../../base/debug.ts";
import { area, type Box, intersect, union } from "../../base/geometry.ts";
import { type Damage, PART_ROWS, type Size } from "../../protocol/desktop.ts";
import { packRuns } from "../../protocol/runs.ts";
import { REPORT_NON_EMPTY } from "./drawing.ts";
import { type Connection, replyTo, unlessGone } from "./x11/connection.ts";

const Z_PIXMAP = 2;
const JOIN_ROWS = 16;
/**
 * A larger change is asked for part by part. The X server queues what its socket cannot take, and moves that whole
 * queue after each write, so the cost of asking at once grows with the square of the pixels.
 */
const PIXELS_AT_ONCE = 1920 * 1200;

/** Joins boxes that share rows, or nearly: one larger GetImage costs less than many small ones. */
function intoBands(boxes: Box[]): Box[] {
  const bands: Box[] = [];
  for (const box of boxes.toSorted((a, b) => a[1] - b[1])) {
    const last = bands.at(-1);
    if (last && box[1] <= last[1] + last[3] + JOIN_ROWS) bands[bands.length - 1] = union(last, box);
    else bands.push(box);
  }
  return bands;
}

function intoParts(boxes: Box[], { width, height }: Size): Box[][] {
  const slices = Array.from(
    { length: Math.ceil(height / PART_ROWS) },
    (_, at): Box => [0, at * PART_ROWS, width, PART_ROWS],
  );
  return slices
    .map((slice) => boxes.map((box) => intersect(box, slice)).filter((box) => box !== undefined))
    .filter((part) => part.length > 0);
}

function packed(images: (Buffer | undefined)[], boxes: Box[], size: Size): Damage {
  // The window that shows the display was resized between the two requests.
  if (!images.every((image) => image !== undefined)) return { ...size, boxes: [], stale: true };
  const runs = images.map((image, index) => packRuns(image, boxes[index]?.[2] ?? 0));
  return { ...size, boxes, bytes: runs.length === 1 ? runs[0] : Buffer.concat(runs) };
}

/** The screen's pixels, and where they were drawn on. */
export class Screen {
  private readonly tracker: number;
  private readonly region: number;
  private sent: Size | undefined;
  private parts: Promise<Damage>[] = [];

  constructor(private readonly x: Connection) {
    this.tracker = x.client.AllocID();
    this.region = x.client.AllocID();
    x.extensions.damage.Create(this.tracker, x.root, REPORT_NON_EMPTY);
    x.extensions.fixes.CreateRegion(this.region, []);
  }

  async size(): Promise<Size> {
    const { width, height } = await this.x.ask("GetGeometry", this.x.root);
    return { width, height };
  }

  /** Undefined where the box no longer lies on the screen. */
  async pixels(box: Box): Promise<Buffer | undefined> {
    return (await unlessGone(this.x.ask("GetImage", Z_PIXMAP, this.x.root, ...box, 0xffffff)))?.data;
  }

  /** The next part of what was drawn. A large change comes in several, so that their reader can start on the first. */
  async damage(all: boolean): Promise<Damage> {
    const waiting = all ? undefined : this.parts.shift();
    if (waiting) return waiting;
    const { damage, fixes } = this.x.extensions;
    const before = all ? undefined : this.sent;
    [this.sent, this.parts] = [undefined, []];
    damage.Subtract(this.tracker, 0, this.region);
    const [{ rectangles }, size] = await Promise.all([
      replyTo<{ rectangles: (Size & { x: number; y: number })[] }>((done) => fixes.FetchRegion(this.region, done)),
      this.size(),
    ]);
    const screen: Box = [0, 0, size.width, size.height];
    const drawn = rectangles.map(({ x, y, width, height }) => intersect([x, y, width, height], screen));
    const sameSize = before?.width === size.width && before.height === size.height;
    const bands = sameSize ? intoBands(drawn.filter((box) => box !== undefined)) : [screen];
    const [first = [], ...later] = intoParts(bands, size);
    this.sent = size;
    const atOnce = bands.reduce((pixels, band) => pixels + area(band), 0) <= PIXELS_AT_ONCE;
    let images = this.imagesOf(first);
    const part = images.then((read) => packed(read, first, size));
    this.parts = later.map((boxes) => {
      images = atOnce ? this.imagesOf(boxes) : images.then(() => this.imagesOf(boxes));
      return images.then((read) => packed(read, boxes, size));
    });
    // Where the first part fails, nobody asks for the others.
    for (const one of this.parts) one.catch(dropped("reading a part of the screen"));
    return { ...(await part), more: later.length };
  }

  private imagesOf(boxes: Box[]): Promise<(Buffer | undefined)[]> {
    return Promise.all(boxes.map((box) => this.pixels(box)));
  }
}
