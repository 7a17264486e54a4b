import type { Frame } from "../../base/geometry.ts";
import { type GrayImage, resized } from "../image/gray.ts";
import type { Tensor } from "./onnx.ts";

/** How a model takes its channels: which byte of a pixel each is, and the mean and spread to normalise it by. */
export type Channels = { byte: number; mean: number; spread: number }[];

const imageNet = (first: number, last: number): Channels => [
  { byte: first, mean: 0.485, spread: 0.229 },
  { byte: 1, mean: 0.456, spread: 0.224 },
  { byte: last, mean: 0.406, spread: 0.225 },
];
export const IMAGENET_BGR = imageNet(0, 2);
export const IMAGENET_RGB = imageNet(2, 0);
export const UNIT_RGB: Channels = [2, 1, 0].map((byte) => ({ byte, mean: 0, spread: 1 }));

export const roundUp = (size: number, step: number): number => Math.ceil(size / step) * step;

function channelOf({ width, height, data }: Frame, byte: number): GrayImage {
  const image = new Uint8Array(width * height);
  for (let at = 0; at < image.length; at++) image[at] = data[at * 4 + byte] ?? 0;
  return { width, height, data: image };
}

/** The frame at `size`, in the top left of a canvas. Its last row and column fill the rest, which adds no edge. */
export function imageTensor(frame: Frame, channels: Channels, size: [number, number], canvas = size): Tensor {
  const [width, height] = canvas;
  const data = new Float32Array(3 * width * height);
  let to = 0;
  for (const { byte, mean, spread } of channels) {
    const whole = channelOf(frame, byte);
    const image = size[0] === frame.width && size[1] === frame.height ? whole : resized(whole, ...size);
    for (let y = 0; y < height; y++) {
      const row = Math.min(y, image.height - 1) * image.width;
      for (let x = 0; x < width; x++) {
        data[to++] = ((image.data[row + Math.min(x, image.width - 1)] ?? 0) / 255 - mean) / spread;
      }
    }
  }
  return { data, dims: [1, 3, height, width] };
}
