// Formulas as LibreOffice Calc tells them.

/** Marks a formula of which only the start is known. */
export const CUT = "…";

/**
 * The formula in a cell's `Formula` attribute, which has no `=` and escapes its punctuation. The bridge to ATK ends the
 * value at the first `:` or `;`, and leaves that one's backslash.
 */
export function formulaOf(attribute: string | undefined): string | undefined {
  return attribute ? `=${attribute.replace(/\\(.|$)/gs, (_, escaped) => escaped || CUT)}` : undefined;
}

/** Calc writes names in capitals, uses its locale's separator, and drops the zeros at the end of a number. */
function normalise(formula: string): string {
  return formula.replace(/"[^"]*"|'[^']*'|\s+|;|(?<![\w$])\d*\.\d+|[^"'\s;]/g, (token) => {
    if (/^["']/.test(token)) return token;
    if (token === ";") return ",";
    return /\.\d/.test(token) ? String(Number(token)) : token.trim().toUpperCase();
  });
}

export const isSameFormula = (typed: string, held: string): boolean => normalise(typed) === normalise(held);

export const isErrorValue = (shown: string): boolean => /^(#[A-Z/0]+[!?]?|Err:\d+)$/.test(shown);
