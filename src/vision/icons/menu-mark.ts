// A button with a menu has a small triangle beside its icon, or in its corner.

const LARGEST = { width: 11, height: 6 };

/** The pixels of such a triangle, where it is the rightmost piece of ink. `isInk` takes a pixel's index. */
export function menuMark(width: number, height: number, isInk: (at: number) => boolean): number[] {
  let seed = -1;
  for (let at = 0; at < width * height; at++) if (isInk(at) && at % width >= seed % width) seed = at;
  const piece = new Set(seed < 0 ? [] : [seed]);
  for (const at of piece) {
    if (piece.size > LARGEST.width * LARGEST.height) return [];
    const beside = [at % width > 0 && at - 1, at % width < width - 1 && at + 1, at - width, at + width];
    for (const next of beside) if (next !== false && isInk(next)) piece.add(next);
  }
  const rows = Map.groupBy(
    [...piece].sort((a, b) => a - b),
    (at) => Math.floor(at / width),
  );
  const lengths = [...rows.values()].map(({ length }) => length);
  const steps = lengths.slice(1).map((length, at) => Math.sign(length - (lengths[at] ?? 0)));
  const tapers = Math.abs(steps.reduce((sum, step) => sum + step, 0)) >= Math.max(2, steps.length - 1);
  return tapers && lengths.length <= LARGEST.height && Math.max(...lengths) <= LARGEST.width ? [...piece] : [];
}
