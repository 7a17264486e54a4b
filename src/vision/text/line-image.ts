import type { Box } from "../../base/geometry.ts";
import { cropGray, type GrayImage } from "../image/gray.ts";
import { clipped, grown } from "../image/grid.ts";

/** A piece of one text line, dark on white whatever its colours were. */
export interface LineImage extends GrayImage {
  /** Where it was cut. */
  box: Box;
  /** The share of its outermost pixels that are not background, leaving out the worst side. High in a photo. */
  borderNoise: number;
  /** Whether most of its outermost pixels are one shade, as on a drawn surface. */
  flat: boolean;
}

function countShades(counts: Uint32Array, data: Uint8Array, weight: number): void {
  for (let at = 0; at < data.length; at++) {
    const shade = data[at] ?? 0;
    counts[shade] = (counts[shade] ?? 0) + weight;
  }
}

function shareUnlike(side: Uint8Array, shade: number, tolerance: number): number {
  let count = 0;
  for (let at = 0; at < side.length; at++) if (Math.abs((side[at] ?? 0) - shade) > tolerance) count++;
  return count / side.length;
}

/** Makes the background white and the strongest ink black. Returns how far apart they were. */
function normalise(data: Uint8Array, background: number): number {
  let [darkest, lightest, balance] = [255, 0, 0];
  for (let at = 0; at < data.length; at++) {
    const shade = data[at] ?? 0;
    if (shade < darkest) darkest = shade;
    if (shade > lightest) lightest = shade;
    balance += shade - background;
  }
  const range = (balance < 0 ? darkest : lightest) - background || 1;
  const gain = 255 / range;
  for (let at = 0; at < data.length; at++) {
    const ink = ((data[at] ?? 0) - background) * gain;
    data[at] = ink > 0 ? 255.5 - ink : 255;
  }
  return Math.abs(range);
}

export function cropLine(screen: GrayImage, inner: Box): LineImage {
  const box = clipped(grown(inner, 1), screen);
  const image = cropGray(screen, box);
  const { width, height, data } = image;
  const edges: Box[] = [
    [0, 0, width, 1],
    [0, height - 1, width, 1],
    [0, 0, 1, height],
    [width - 1, 0, 1, height],
  ];
  const sides = edges.map((edge) => ({ edge, shades: cropGray(image, edge).data }));
  // Counting the inside too settles a rim that is half border.
  const counts = new Uint32Array(256);
  for (const { shades } of sides) countShades(counts, shades, height);
  countShades(counts, data, 1);
  let background = 0;
  for (let shade = 1; shade < 256; shade++) {
    if ((counts[shade] ?? 0) > (counts[background] ?? 0)) background = shade;
  }

  // A side that is mostly another shade is a border. Any other may hold the faint tail of a comma.
  for (const [
    index,
    {
      edge: [x, y, across, down],
      shades,
    },
  ] of sides.entries()) {
    const isRim = index < 2 ? height === inner[3] + 2 : width === inner[2] + 2;
    if (!isRim || shareUnlike(shades, background, 16) < 0.4) continue;
    for (let row = y; row < y + down; row++) data.fill(background, row * width + x, row * width + x + across);
  }
  const contrast = normalise(data, background);
  const unlike = (tolerance: number) => {
    const shares = sides.map(({ shades }) => shareUnlike(shades, background, tolerance));
    return (shares.reduce((sum, share) => sum + share) - Math.max(...shares)) / 3;
  };
  return { width, height, data, box, borderNoise: unlike(contrast / 5), flat: unlike(3) <= 0.3 };
}
