const PLAIN = /^-?\d+([.,]\d+)?$/;
const WRITTEN = /^(-?)(?:\p{Sc} ?)?(\d+|\d{1,3}(?:[.,' ]\d{3})+)(?:[.,](\d+))?(?: ?\p{Sc})?$/u;

/** Whether a text is a plain number, rounded or not, with any grouping and currency sign: `$4,640.78` for `4640.781`. */
export function showsNumber(text: string, plain: string): boolean {
  if (!PLAIN.test(plain)) return false;
  const number = Number(plain.replace(",", "."));
  const [, sign, whole, fraction = ""] = WRITTEN.exec(text) ?? [];
  if (!whole) return false;
  const digits = whole.replace(/\D/g, "");
  // In `4,640` the comma may group, or start the decimals.
  const readings = [[digits, fraction], ...(fraction.length === 3 ? [[digits + fraction, ""]] : [])];
  return readings.some(
    ([before, after = ""]) => Math.abs(Number(`${sign}${before}.${after}`) - number) <= 0.5 / 10 ** after.length + 1e-9,
  );
}
