import { shorten } from "../../base/text.ts";
import { tidy } from "../dom/text.ts";

const MAX_TEXT = 1000;

/** A run's text. A long one starts a little before the query, else at its first line that lies below `top`. */
export function excerpt(pieces: (Text | string)[], top: number, query: string): string {
  const data = (piece: Text | string) => (typeof piece === "string" ? piece : piece.data);
  const whole = pieces.map(data).join("");
  if (whole.length <= MAX_TEXT) return tidy(whole);
  let from = query ? Math.max(0, whole.toLowerCase().indexOf(query) - 100) : 0;
  for (const piece of from ? [] : pieces) {
    let [low, high] = [0, data(piece).length];
    const range = new Range();
    while (piece instanceof Text && low < high) {
      const middle = (low + high) >> 1;
      range.setStart(piece, 0);
      range.setEnd(piece, middle + 1);
      if (range.getBoundingClientRect().bottom > top) high = middle;
      else low = middle + 1;
    }
    from += piece instanceof Text ? low : high;
    if (piece instanceof Text && low < piece.length) break;
  }
  return shorten(`${from ? "…" : ""}${tidy(whole.slice(from, from + 4 * MAX_TEXT))}`, MAX_TEXT);
}
