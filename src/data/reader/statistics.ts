import { coarse, SIGNIFICANT_DIGITS } from "../questions.ts";

export const mean = (values: Float64Array): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Interpolates between the two nearest ranks, as spreadsheets do. */
export function percentileOf(sorted: Float64Array, percent: number): { value: number; tail: number } {
  const rank = (percent / 100) * (sorted.length - 1);
  const [below = 0, above = 0] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  const value = below + (above - below) * (rank % 1);
  const upTo = sorted.findLastIndex((other) => other <= value) + 1;
  const from = sorted.length - 1 - sorted.findLastIndex((other) => other < value);
  return { value, tail: Math.min(upTo, from) };
}

const magnitude = (value: number): number => 10 ** Math.floor(Math.log10(value));

/** The bins that are not empty. They span round numbers, since the least and the greatest value are single cells. */
export function histogramOf(sorted: Float64Array, bins: number): [from: number, to: number, count: number][] {
  const [least = 0, most = 0] = [sorted[0], sorted.at(-1)];
  const finest = magnitude(Math.max(-least, most)) / 10 ** (SIGNIFICANT_DIGITS - 1);
  const unit = Math.max(magnitude(most - least), finest) || 1;
  const [low, high] = [Math.floor(least / unit) * unit, Math.ceil(most / unit) * unit];
  const edges = [...new Set(Array.from({ length: bins + 1 }, (_, at) => coarse(low + ((high - low) * at) / bins)))];
  const starts = edges.length > 1 ? edges.slice(0, -1) : edges;
  let at = 0;
  return starts.flatMap<[number, number, number]>((from, bin) => {
    const [begun, to = from] = [at, edges[bin + 1]];
    while (at < sorted.length && ((sorted[at] ?? 0) < to || bin === starts.length - 1)) at++;
    return at > begun ? [[from, to, at - begun]] : [];
  });
}
