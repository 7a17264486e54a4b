import type { Frame } from "../base/geometry.ts";
import { type Mark, marksAsSvg } from "./marks.ts";

export type { Mark };

export interface PictureOptions {
  size: [width: number, height: number];
  format: "png" | "jpeg";
  quality: number;
}

/** Past level 3, a screen's PNG takes twice as long and is about a tenth smaller. */
const PNG_LEVEL = 3;

async function open({ width, height, data }: Frame) {
  const { default: sharp } = await import("sharp");
  // Every picture is new, so libvips's cache would only hold memory.
  sharp.cache(false);
  const rgb = new Uint8Array(width * height * 3);
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = data[from + 2] as number;
    rgb[to + 1] = data[from + 1] as number;
    rgb[to + 2] = data[from] as number;
  }
  return sharp(rgb, { raw: { width, height, channels: 3 } });
}

export async function encodePicture(frame: Frame, { size, format, quality }: PictureOptions): Promise<Uint8Array> {
  const image = await open(frame);
  if (size[0] !== frame.width || size[1] !== frame.height) image.resize(...size, { fit: "fill" });
  // Full-resolution colour keeps small coloured text legible; the lowest qualities are asked for to save bytes.
  const chromaSubsampling = quality >= 60 ? "4:4:4" : "4:2:0";
  if (format === "jpeg") return image.jpeg({ quality: Math.round(quality), chromaSubsampling }).toBuffer();
  return image.png({ compressionLevel: PNG_LEVEL }).toBuffer();
}

/** A copy of the frame with a box and a number for each mark. */
export async function drawNumbered(frame: Frame, marks: Mark[]): Promise<Frame> {
  const overlay = { input: Buffer.from(marksAsSvg(frame, marks)), left: 0, top: 0 };
  const data = await (await open(frame)).composite([overlay]).ensureAlpha().raw().toBuffer();
  for (let at = 0; at < data.length; at += 4) {
    const red = data[at] as number;
    data[at] = data[at + 2] as number;
    data[at + 2] = red;
  }
  return { width: frame.width, height: frame.height, data };
}
