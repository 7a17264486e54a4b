import type { Frame } from "../../base/geometry.ts";

const CONTRAST = 45;
const NEIGHBOURS = 8;

/** How often a column turns from light to dark, or back. A soft edge counts once. */
function edgesInColumn({ width, height, data }: Frame, x: number): number {
  const green = (y: number) => data[(y * width + x) * 4 + 1] ?? 0;
  let [count, direction, peak] = [0, 0, green(0)];
  for (let y = 1; y < height; y++) {
    const step = green(y) - peak;
    if (step * direction > 0) peak += step;
    else if (Math.abs(step) > CONTRAST) [count, direction, peak] = [count + 1, Math.sign(step), green(y)];
  }
  return count;
}

/**
 * Whether a field's pixels show letters, rather than dots or nothing. A column crosses a dot once, and most letters
 * twice or more. Its neighbours tell how many edges belong to the border and the selection.
 */
export function showsLetters(frame: Frame): boolean {
  const columns = Array.from({ length: frame.width }, (_, x) => edgesInColumn(frame, x));
  const least = (from: number, to: number) => Math.min(...columns.slice(Math.max(0, from), to));
  return columns.some((count, x) => count - Math.max(least(x - NEIGHBOURS, x + 1), least(x, x + NEIGHBOURS + 1)) >= 4);
}
