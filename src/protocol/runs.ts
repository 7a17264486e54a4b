// Pixels cross the link as runs, one 32-bit word each: the colour, and in the unused top byte how often it repeats.
// A screen shrinks to a fraction of its size, and nothing ever grows. No run goes past the end of its row.

const LONGEST = 256;
const COLOUR = 0xffffff;

/** Packs rows of `width` pixels, in place, and returns the part that holds the runs. */
export function packRuns(bytes: Uint8Array, width: number): Uint8Array {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  let packed = 0;
  for (let start = 0; start < words.length; start += width) packed = packRow(words, start, start + width, packed);
  return bytes.subarray(0, packed * 4);
}

function packRow(words: Int32Array, start: number, end: number, packed: number): number {
  for (let at = start; at < end; ) {
    const pixel = words[at] as number;
    const first = at;
    const most = Math.min(end, at + LONGEST);
    do at++;
    while (at < most && words[at] === pixel);
    words[packed++] = (pixel & COLOUR) | ((at - first - 1) << 24);
  }
  return packed;
}

/** Fills `row` from the runs that start at byte `from`. Returns where the next row's start, or -1 if they do not fit. */
export function unpackRow(runs: DataView, from: number, row: Uint32Array): number {
  const last = runs.byteLength - 4;
  for (let at = 0; at < row.length; from += 4) {
    if (from > last) return -1;
    const run = runs.getInt32(from, true);
    const end = at + (run >>> 24) + 1;
    if (end > row.length) return -1;
    while (at < end) row[at++] = run & COLOUR;
  }
  return from;
}
