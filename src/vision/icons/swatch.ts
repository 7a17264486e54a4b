// Names a patch of one colour, as a palette has them.
import type { Box, Frame } from "../../base/geometry.ts";

const SMALLEST = 10;
const SAME_COLOUR = 6;
/** Each hue's name, by the angle at which it ends. */
const HUES = [
  [14, "red"],
  [42, "orange"],
  [68, "yellow"],
  [165, "green"],
  [195, "cyan"],
  [255, "blue"],
  [292, "purple"],
  [318, "magenta"],
  [342, "pink"],
  [360, "red"],
] as const;

export const GREYS = ["black", "grey", "white"];

/** The common word for a colour. Each channel is from 0 to 255. */
export function colourName(red: number, green: number, blue: number): string {
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (most < 50) return "black";
  if (most - least < 30) return most > 235 ? "white" : "grey";
  const radians = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  const degrees = ((radians * 180) / Math.PI + 360) % 360;
  const hue = HUES.find(([end]) => degrees < end)?.[1] ?? "red";
  if (hue === "orange" && most < 175) return "brown";
  if (hue === "magenta" && most < 175) return "purple";
  return hue === "red" && least > 150 ? "pink" : hue;
}

/** The colour of a box that is filled with one, as a square or a disc and with any thin border. */
export function swatchColour({ width, data }: Frame, [left, top, across, down]: Box): string | undefined {
  if (Math.min(across, down) < SMALLEST || Math.max(across, down) > 2.5 * Math.min(across, down)) return undefined;
  const middle = ((top + (down >> 1)) * width + left + (across >> 1)) * 4;
  const [blue = 0, green = 0, red = 0] = data.subarray(middle, middle + 3);
  const isSame = (x: number, y: number) =>
    [blue, green, red].every(
      (value, byte) => Math.abs((data[((top + y) * width + left + x) * 4 + byte] ?? 0) - value) <= SAME_COLOUR,
    );
  const [reachX, reachY] = [across / 2 - 2, down / 2 - 2];
  for (let y = 0; y < down; y++) {
    for (let x = 0; x < across; x++) {
      const isInside = Math.hypot((x + 0.5 - across / 2) / reachX, (y + 0.5 - down / 2) / reachY) <= 1;
      if (isInside && !isSame(x, y)) return undefined;
    }
  }
  return colourName(red, green, blue);
}
