// Tells a value that a page has only formatted from one that it has changed.

const SEPARATOR = /[\s()/:.+-]/;
/** Accounts put a negative number in brackets. */
const NEGATIVE = /^\W*-|^\([^)]*\)$/;
const UNIT = /[\p{Sc}%]/gu;
/** The fewest digits of a number in which separators only help the eye, as in a phone or card number. */
const CODE_DIGITS = 6;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** A number as `-1234.5`, with no zeros at the end of its fraction; undefined for a text that is no such number. */
function plainNumber(text: string, decimalSign: string): string | undefined {
  const grouping = decimalSign === "." ? "," : ".";
  const pattern = `^(-?)(\\d+|\\d{1,3}(?:[${grouping}' ’]\\d{2,3})*[${grouping}' ’]\\d{3})(?:[${decimalSign}](\\d*?)0*)?$`;
  const [, sign, whole, fraction] = new RegExp(pattern).exec(text.replace(/\s*\p{Sc}\s*|\s*%$/gu, "")) ?? [];
  return whole && `${sign}${whole.replace(/\D/g, "")}${fraction ? `.${fraction}` : ""}`;
}

function isSameNumber(wanted: string, held: string, decimalSign: string): boolean {
  const number = plainNumber(wanted, decimalSign) ?? plainNumber(wanted, ".");
  // With both signs in it, the last is the decimal one, whatever the page's language.
  const sign = /[.,].*([.,])/.exec(held)?.[1];
  const heldSign = sign && held.includes(".") && held.includes(",") ? sign : decimalSign;
  const keepsUnit = (wanted.match(UNIT) ?? []).every((unit) => held.includes(unit));
  return number !== undefined && keepsUnit && number === plainNumber(held, heldSign);
}

/** Whether `held` is `wanted` with separators put in, none of which makes another number of it. */
function addsSeparators(wanted: string, held: string): boolean {
  let [at, added] = [0, ""];
  for (const character of held) {
    if (wanted.startsWith(character, at)) at += character.length;
    else if (SEPARATOR.test(character)) added += character;
    else return false;
  }
  const addsSign = NEGATIVE.test(held) && !NEGATIVE.test(wanted);
  return at === wanted.length && !addsSign && count(added, /\./g) !== 1;
}

/**
 * Whether a field that was given `wanted` and holds `held` has only formatted it. It may add separators, and write a
 * number its own way. In a code it may also move separators and use capitals. `decimalSign` is that of the page's language.
 */
export function isOnlyFormatted(wanted: string, held: string, decimalSign = "."): boolean {
  const [given, shown] = [wanted.trim(), held.replace(/\s/g, " ").trim()];
  if (given === shown) return true;
  if (given === "") return false;
  if (isSameNumber(given, shown, decimalSign)) return true;
  const digits = count(given, /\d/g);
  const isCode = digits > 0 && /^[a-z\d -]+$/i.test(given) && !/[a-z]{5}/i.test(given);
  const cased = isCode && shown === shown.toUpperCase() ? given.toUpperCase() : given;
  const isLongNumber = digits >= CODE_DIGITS && digits > count(given, /\p{L}/gu);
  // A minus sign at the start is no separator.
  return addsSeparators(isLongNumber ? cased.replace(/[ ()]|(?<=.)-/g, "") : cased, shown);
}
