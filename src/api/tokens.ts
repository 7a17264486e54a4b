/** What the variable part of a result may take, of the 20,000 tokens that the whole may. */
export const TOKEN_BUDGET = 18_000;

const PIECES = / ?[A-Z]?[a-z]{1,4}|[A-Z]{1,2}|\d{1,3}|[!-/:-@[-`{-~]{1,2}| {1,8}|[\s\S]/gu;

/** A high estimate that needs no tokenizer: short runs of ASCII are one token each, and other characters nearly one a byte. */
function costOf(piece: string): number {
  const code = piece.codePointAt(0) ?? 0;
  if (code < 0x20) return piece === "\n" || piece === "\t" ? 1 : 3;
  return code < 0x80 ? 1 : code < 0x800 ? 1.5 : code < 0x10000 ? 2.5 : 4;
}

export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECES)) tokens += costOf(piece);
  return tokens;
}

/** What is left for more in a result that has these fields already. */
export const budgetBeside = (fields: object): number =>
  Math.max(800, TOKEN_BUDGET - estimateTokens(JSON.stringify(fields)));

/** As many items from the front as fit the budget, as JSON. */
export function fitItems<Item>(items: Item[], budget = TOKEN_BUDGET): Item[] {
  let left = budget;
  const over = items.findIndex((item) => {
    left -= estimateTokens(JSON.stringify(item));
    return left < 0;
  });
  return over < 0 ? items : items.slice(0, over);
}

function countCodePoints(text: string): number {
  let count = 0;
  for (const _ of text) count++;
  return count;
}

/** The part of a text that starts at `offset` and fits a result. Both `offset` and `length` count code points. */
export function pageOfText(whole: string, offset: number, budget = TOKEN_BUDGET) {
  let start = 0;
  for (let skipped = 0; skipped < offset && start < whole.length; skipped++)
    start += (whole.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
  let [end, left] = [start, budget];
  for (const [piece] of whole.slice(start).matchAll(PIECES)) {
    left -= costOf(piece);
    if (left < 0) break;
    end += piece.length;
  }
  const text = whole.slice(start, end).toWellFormed();
  const truncated = end < whole.length;
  return {
    text,
    length: countCodePoints(whole),
    truncated,
    ...(truncated && { next_offset: offset + countCodePoints(text) }),
  };
}
