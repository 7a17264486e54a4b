import { type Box, type Frame, scaled } from "../../base/geometry.ts";
import type { CaptureRequest, Observed } from "../../protocol/survey.ts";
import { encodePicture } from "../../vision/picture.ts";
import type { Call } from "../call.ts";

export const LONGEST_SIDE = 1999;
/** As base64, and with the longest text beside it, this stays under 1 MB. */
export const MAX_BYTES = 680_000;

export interface Picture {
  bytes: Uint8Array;
  format: "png" | "jpeg";
}

export interface Framing {
  scale: number;
  /** Without one: PNG, or JPEG where that would be too large. */
  format?: Picture["format"];
  quality: number;
}

const AS_IT_IS: Framing = { scale: 1, quality: 80 };

type Captured = Pick<Observed, "capture" | "bytes">;

export function frameOf({ capture, bytes }: Captured): Frame {
  if (!capture || !bytes) throw new Error("the supervisor sent no pixels");
  return { width: capture.width, height: capture.height, data: bytes };
}

/** The supervisor makes the PNG of a whole screen at the usual scale itself, since it need encode only what has changed. */
export function captureRequest({ scale, format }: Framing = AS_IT_IS, region?: Box): CaptureRequest {
  const whole = !region && scale === 1 && format !== "jpeg";
  return whole ? { png: { longestSide: LONGEST_SIDE, maxBytes: MAX_BYTES } } : { region };
}

const shrunkWarning = (scale: number) =>
  `The image was shrunk to fit: divide its pixels by ${scale}, then add any region's corner, to get screen pixels.`;

/** Encodes a frame as asked, or as near to that as the limits on a result allow. */
export async function fitPicture(frame: Frame, framing: Framing, call: Pick<Call, "warnings">) {
  let longestSide = LONGEST_SIDE;
  for (let format = framing.format ?? "png"; ; ) {
    const { scale, width, height } = scaled(frame, framing.scale, longestSide);
    const size: [number, number] = [width, height];
    const bytes = await encodePicture(frame, { size, format, quality: framing.quality });
    if (bytes.length <= MAX_BYTES) {
      if (scale !== framing.scale) call.warnings.push(shrunkWarning(scale));
      return { scale, format, bytes: bytes.length, image_size: size, picture: { bytes, format } };
    }
    if (format === "png" && !framing.format) format = "jpeg";
    else longestSide = Math.max(frame.width, frame.height) * scale * Math.min(0.9, Math.sqrt(MAX_BYTES / bytes.length));
  }
}

export async function toScreenshot(call: Call, captured: Captured, framing: Framing = AS_IT_IS, box?: Box) {
  const frame = frameOf(captured);
  const { screen, format: encoded, pngTooLarge, scale = 1 } = captured.capture ?? {};
  const region = box ? [box[0], box[1], box[0] + box[2], box[1] + box[3]] : null;
  if (encoded === "png") {
    const picture: Picture = { bytes: frame.data, format: "png" };
    const image = { format: picture.format, bytes: picture.bytes.length, image_size: [frame.width, frame.height] };
    if (scale !== 1) call.warnings.push(shrunkWarning(scale));
    return { ...screen, region, scale, ...image, picture };
  }
  const format = framing.format ?? (pngTooLarge ? "jpeg" : undefined);
  return { ...screen, region, ...(await fitPicture(frame, { ...framing, format }, call)) };
}

export const takeScreenshot = async (call: Call, framing?: Framing, region?: Box) =>
  toScreenshot(call, await call.ask("capture", captureRequest(framing, region)), framing, region);
