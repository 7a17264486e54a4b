import { distance } from "fastest-levenshtein";

/** The real name that `given` is probably a slip for. */
export function nearMiss(given: string, names: string[]): string | undefined {
  const squeeze = (name: string) =>
    name
      .slice(0, 64)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  const sorted = (word: string) => [...word].sort().join("");
  const slip = squeeze(given);
  return names.find((name) => {
    const real = squeeze(name);
    const allowed = real.length >= 6 ? 2 : real.length >= 4 ? 1 : 0;
    const swapped = real.length >= 3 && sorted(real) === sorted(slip);
    const unit = slip.length >= 5 && (real === `${slip}ms` || slip === `${real}id`);
    return swapped || unit || distance(slip, real) <= allowed;
  });
}
