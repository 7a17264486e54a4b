import type { Box, Frame, Point } from "../../base/geometry.ts";
import { requireOnScreen } from "../../perception/on-screen.ts";
import type { Size } from "../../protocol/desktop.ts";
import { encodePicture } from "../../vision/picture.ts";
import { MAX_BYTES, type Picture } from "../screen/capture.ts";

export const LONGEST_SIDE = 1280;
const JPEG_QUALITIES = [80, 50, 20, 1];

/** A size scaled to a longest side of 1280, by `most` at most. */
export function scaled({ width, height }: Size, most: number): Size {
  const scale = Math.min(most, LONGEST_SIDE / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** From the middle of a pixel in one size to the pixel under it in the other. */
const convert = ([x, y]: Point, from: Size, to: Size): Point => [
  Math.floor(((x + 0.5) * to.width) / from.width),
  Math.floor(((y + 0.5) * to.height) / from.height),
];

/** The pixels of the `computer` tool's screenshots, in which its coordinates are given. */
export class Space {
  readonly size: Size;

  constructor(private readonly screen: Size) {
    this.size = scaled(screen, 1);
  }

  toScreen(point: Point): Point {
    requireOnScreen([point], this.size, "the pixels of this tool's screenshots");
    return convert(point, this.size, this.screen);
  }

  fromScreen(point: Point): Point {
    return convert(point, this.screen, this.size);
  }

  /** The far corner lies just outside the box. */
  boxOnScreen([left, top, right, bottom]: Box): Box {
    this.toScreen([left, top]);
    this.toScreen([right - 1, bottom - 1]);
    const across = (x: number) => Math.round((x * this.screen.width) / this.size.width);
    const down = (y: number) => Math.round((y * this.screen.height) / this.size.height);
    return [across(left), down(top), across(right) - across(left), down(bottom) - down(top)];
  }
}

/** Coordinates depend on the picture's size, so one that is too large loses quality and never size. */
export async function pictureOf(frame: Frame, { width, height }: Size): Promise<Picture> {
  const encode = async (format: Picture["format"], quality: number) => ({
    format,
    bytes: await encodePicture(frame, { size: [width, height], format, quality }),
  });
  let picture = await encode("png", 100);
  for (const quality of JPEG_QUALITIES) if (picture.bytes.length > MAX_BYTES) picture = await encode("jpeg", quality);
  return picture;
}
