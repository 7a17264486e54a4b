import type { Box, Frame } from "../base/geometry.ts";
import type { Picture } from "../pipeline/tool.ts";
import { encodePicture } from "../vision/picture.ts";
import type { Call } from "./call.ts";

const LONGEST_SIDE = 1999;
/** As base64, and with the longest text beside it, this stays under 1 MB. */
export const MAX_BYTES = 680_000;

export interface Framing {
  scale: number;
  /** Without one: PNG, or JPEG where that would be too large. */
  format?: Picture["format"];
  quality: number;
}

export async function grab(call: Call, region?: Box): Promise<Frame> {
  const { width, height, bytes } = await call.ask("frame", { region });
  return { width, height, data: bytes };
}

/** Encodes a frame as asked, or as near to that as the limits on a result allow. */
export async function fitPicture(frame: Frame, framing: Framing, call: Call) {
  let scale = Math.min(framing.scale, LONGEST_SIDE / Math.max(frame.width, frame.height));
  for (let format = framing.format ?? "png"; ; ) {
    // Three decimals, so that the scale that is reported is the one that was used.
    if (scale !== framing.scale) scale = Math.floor(scale * 1000) / 1000;
    const size = [frame.width, frame.height].map((side) => Math.max(1, Math.round(side * scale))) as [number, number];
    const bytes = await encodePicture(frame, { size, format, quality: framing.quality });
    if (bytes.length <= MAX_BYTES) {
      if (scale !== framing.scale) {
        call.warnings.push(
          `The image was shrunk to fit: divide its pixels by ${scale}, then add any region's corner, to get screen pixels.`,
        );
      }
      return { scale, format, bytes: bytes.length, image_size: size, picture: { bytes, format } };
    }
    if (format === "png" && !framing.format) format = "jpeg";
    else scale *= Math.min(0.9, Math.sqrt(MAX_BYTES / bytes.length));
  }
}

export async function takeScreenshot(call: Call, framing: Framing = { scale: 1, quality: 80 }, box?: Box) {
  const { width, height } = await call.ask("size", {});
  const region = box ? [box[0], box[1], box[0] + box[2], box[1] + box[3]] : null;
  let { format } = framing;
  if (!box && framing.scale === 1 && format !== "jpeg" && Math.max(width, height) <= LONGEST_SIDE) {
    const { bytes, ...size } = await call.ask("png", {});
    const image = { format: "png", bytes: bytes.length, image_size: [size.width, size.height] };
    if (bytes.length <= MAX_BYTES)
      return { ...size, region, scale: 1, ...image, picture: { bytes, format: "png" as const } };
    format ??= "jpeg";
  }
  return { width, height, region, ...(await fitPicture(await grab(call, box), { ...framing, format }, call)) };
}
