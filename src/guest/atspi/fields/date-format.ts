// Writes an ISO date or time in the form of one that a field shows. No tree tells a field's format.

type Part = "year" | "month" | "day";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const ISO = /^(?:(\d{4})-(\d\d)-(\d\d))?[T ]?(?:(\d\d):(\d\d)(?::(\d\d))?)?$/;
const TIME = /(\d{1,2}):\d\d(:\d\d)?(?:(\s?)([AP]M))?/i;
const DATE = /(\d+|[A-Z][a-z]{2,8})([-/., ]+)(\d+|[A-Z][a-z]{2,8})([-/., ]+)(\d+)/;

const monthNamed = (word = "") => word.length > 2 && MONTHS.some((month) => month.startsWith(word));
const dateIn = (shown: string) => DATE.exec(shown.replace(TIME, (time) => "\0".repeat(time.length)));

export const showsDate = (shown: string): boolean => dateIn(shown) !== null;

export const showsDateOrTime = (shown: string): boolean => TIME.test(shown) || showsDate(shown);

/** What comes first in a date, where its text tells; undefined for one such as `1/2/03`. */
export function firstPart(shown: string): Part | undefined {
  const [, first = "", , second] = dateIn(shown) ?? [];
  if (monthNamed(first)) return "month";
  if (first.length === 4) return "year";
  return monthNamed(second) ? "day" : undefined;
}

const ORDERS: Record<Part, Part[]> = {
  year: ["year", "month", "day"],
  month: ["month", "day", "year"],
  day: ["day", "month", "year"],
};

function withDate(shown: string, date: Record<Part, string>, first: Part): string | undefined {
  const found = dateIn(shown);
  if (!found) return undefined;
  const [whole, a = "", gap = "", b = "", otherGap = "", c = ""] = found;
  const parts = ORDERS[first].map((part, at) => {
    const old = [a, b, c][at] ?? "";
    if (part === "year") return date.year.slice(-old.length);
    const name = MONTHS[Number(date.month) - 1] ?? "";
    if (monthNamed(old)) return old.length === 3 ? name.slice(0, 3) : name;
    return /^\d/.test(old) ? date[part] : undefined;
  });
  if (parts.includes(undefined)) return undefined;
  return (
    shown.slice(0, found.index) +
    [parts[0], gap, parts[1], otherGap, parts[2]].join("") +
    shown.slice(found.index + whole.length)
  );
}

function withTime(shown: string, hours: string, minutes: string, seconds: string): string | undefined {
  if (!TIME.test(shown)) return undefined;
  return shown.replace(TIME, (_, __, hasSeconds, gap, half) => {
    const rest = `:${minutes}${hasSeconds ? `:${seconds}` : ""}`;
    return half ? `${Number(hours) % 12 || 12}${rest}${gap}${Number(hours) < 12 ? "AM" : "PM"}` : hours + rest;
  });
}

/** The day in a date, and how many parts stand before it. */
export function dayIn(text: string, first: Part): { digits: string; index: number } | undefined {
  const index = ORDERS[first].indexOf("day");
  const digits = dateIn(text)?.[1 + 2 * index];
  return digits ? { digits, index } : undefined;
}

export const isIso = (value: string): boolean => value !== "" && ISO.test(value);

/** `shown` with the parts that `iso` has. Undefined where it has no place for them, or names months in another language. */
export function writeLike(shown: string, iso: string, first: Part): string | undefined {
  const [, year, month = "", day = "", hours, minutes = "", seconds = "00"] = ISO.exec(iso) ?? [];
  const dated = year ? withDate(shown, { year, month, day }, first) : shown;
  return dated && hours ? withTime(dated, hours, minutes, seconds) : dated;
}

/** Whether two texts are one date, but for case and leading zeros. */
export function isSameDate(one: string, other: string): boolean {
  const plain = (text: string) => text.toLowerCase().replace(/\b0+(?=\d)/g, "");
  return plain(one) === plain(other);
}
