// What an answer may be made of. Each value says what kind it is, and `release` decides how much of it is shown.
import { coarse } from "./questions.ts";
import { Refusal } from "./wording.ts";

/**
 * `count`: of matches or rows. `statistic`: worked out from cells. `measure`: a size, a number of columns or a line's
 * number. `label`: a keyed hash. `time`: in milliseconds.
 */
type Kind = "count" | "statistic" | "measure" | "label" | "time";

export class Figure {
  constructor(
    readonly kind: Kind,
    readonly value: number,
  ) {}
}

/** A name from a folder's listing: the one kind of text that comes from under the root. */
export class FileName {
  constructor(readonly name: string) {}
}

/** The part of a list that starts at `offset`. It is cut further where the result would be too large. */
export class Page {
  constructor(
    readonly items: Value[],
    readonly offset: number,
    readonly total: number,
  ) {}
}

type Value = Figure | FileName | boolean | null | Value[] | { [field: string]: Value };
export type Answer = Record<string, Value | Page>;

export interface Policy {
  minCell: number;
  showName(name: string): string;
}

const figure = (kind: Kind) => (value: number) => new Figure(kind, value);
export const count = figure("count");
export const statistic = figure("statistic");
export const measure = figure("measure");
export const label = figure("label");
export const time = figure("time");

export const isSmall = (rows: number, minCell: number): boolean => rows > 0 && rows < minCell;

function show(value: unknown, policy: Policy): unknown {
  if (value === null || typeof value === "boolean") return value;
  if (value instanceof FileName) return policy.showName(value.name);
  if (Array.isArray(value)) return value.map((item) => show(item, policy));
  if (value instanceof Figure && Number.isFinite(value.value)) {
    const { kind, value: number } = value;
    if (kind === "count") return isSmall(number, policy.minCell) ? `<${policy.minCell}` : number;
    if (kind === "statistic") return coarse(number);
    if (kind === "label") return number ? number.toString(16).padStart(12, "0") : "";
    return kind === "time" ? new Date(Math.floor(number)).toISOString().replace("Z", "000+00:00") : number;
  }
  // A bare string or number could be anything.
  if (typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype) throw new Refusal("failed");
  return Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, show(inner, policy)]));
}

/** An answer as the agent may see it, with at most `most` items of its page. */
export function release(answer: Answer, policy: Policy, most = Number.POSITIVE_INFINITY): Record<string, unknown> {
  const isHidden = (value: unknown) =>
    value instanceof Figure && value.kind === "count" && isSmall(value.value, policy.minCell);
  const suppressed = Object.values(answer).some(isHidden);
  const shown: Record<string, unknown> = suppressed ? { suppressed } : {};
  for (const [field, value] of Object.entries(answer)) {
    // A list or a statistic would describe the few rows behind a small count, or give the count away.
    if (suppressed && !(value instanceof Figure && value.kind !== "statistic")) continue;
    if (value instanceof Page) {
      const items = value.items.slice(0, most);
      const next = value.offset + items.length;
      shown[field] = show(items, policy);
      if (next < value.total) Object.assign(shown, { truncated: true, next_offset: next });
    } else shown[isHidden(value) ? `${field}_bucket` : field] = show(value, policy);
  }
  return shown;
}
