import type { Frame } from "../base/geometry.ts";
import { type Mark, marksAsSvg } from "./image/set-of-marks.ts";

export type { Mark };

export interface PictureOptions {
  size: [width: number, height: number];
  format: "png" | "jpeg";
  quality: number;
}

/** Higher levels take much longer and save little. */
const PNG_LEVEL = 3;
const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const MAX_DECODED_PIXELS = 64_000_000;

async function loadSharp() {
  const { default: sharp } = await import("sharp");
  // Every picture is new, so libvips's cache would only hold memory.
  sharp.cache(false);
  return sharp;
}

async function open({ width, height, data }: Frame) {
  const sharp = await loadSharp();
  const rgb = new Uint8Array(width * height * 3);
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = data[from + 2] ?? 0;
    rgb[to + 1] = data[from + 1] ?? 0;
    rgb[to + 2] = data[from] ?? 0;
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

/** The bytes may come from a sandbox, so no other format's decoder gets them. */
export async function decodePng(bytes: Uint8Array): Promise<Frame> {
  if (!PNG_SIGNATURE.equals(bytes.subarray(0, PNG_SIGNATURE.length))) throw new Error("the picture is not a PNG");
  const image = (await loadSharp())(bytes, { limitInputPixels: MAX_DECODED_PIXELS }).toColourspace("srgb");
  const { data, info } = await image.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  for (let at = 0; at < data.length; at += 4) {
    const red = data[at] ?? 0;
    data[at] = data[at + 2] ?? 0;
    data[at + 2] = red;
  }
  return { width: info.width, height: info.height, data };
}

/** A copy of the frame with a box and a number for each mark. */
export async function drawNumbered(frame: Frame, marks: Mark[]): Promise<Frame> {
  const sharp = await loadSharp();
  const overlay = await sharp(Buffer.from(marksAsSvg(frame, marks)))
    .raw()
    .toBuffer();
  // Little is covered, so blending here is quicker than a round trip through sharp's order of channels.
  const data = new Uint8Array(frame.data);
  for (let at = 0; at < data.length; at += 4) {
    const alpha = overlay[at + 3] ?? 0;
    for (let channel = 0; alpha && channel < 3; channel++) {
      const [under, over] = [data[at + channel] ?? 0, overlay[at + 2 - channel] ?? 0];
      data[at + channel] = under + ((over - under) * alpha) / 255;
    }
  }
  return { width: frame.width, height: frame.height, data };
}
