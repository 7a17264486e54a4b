// What each data tool asks, and the figures that it answers with.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { type Answer, count, FileName, isSmall, label, measure, Page, statistic, time } from "./figures.ts";
import type { Access } from "./gate.ts";
import type { Decimal, Filter, NumericOp } from "./questions.ts";
import { follow, logKind } from "./root.ts";
import { Refusal } from "./wording.ts";

/** About what a result can hold. */
const MOST_ENTRIES = 350;
const MOST_GROUPS_SHOWN = 1000;
const MOST_LINE_NUMBERS = 6000;

const describe = (stats: Stats) => ({
  is_dir: stats.isDirectory(),
  size_bytes: stats.isFile() ? measure(stats.size) : null,
  mtime_utc: time(stats.mtimeMs),
});

function describeEntry(root: string, folder: string, name: string) {
  try {
    const own = lstatSync(join(folder, name));
    return describe(own.isFile() || own.isDirectory() ? own : follow(root, folder, name).stats);
  } catch (cause) {
    logKind("listing an entry", cause);
    return { is_dir: false, size_bytes: null, mtime_utc: null, refused: true };
  }
}

export const stat = ({ place }: Access): Answer => describe(place.stats);

export function list({ root, place, showName }: Access, { offset }: { offset: number }): Answer {
  if (!place.stats.isDirectory()) throw new Refusal("not-folder");
  // By the name that is shown: the order of redacted ones would tell how they begin.
  const names = readdirSync(place.path)
    .map((name) => ({ name, key: `${showName(name).toLowerCase()}\0${name}` }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const entries = names
    .slice(offset, offset + MOST_ENTRIES)
    .map(({ name }) => ({ name: new FileName(name), ...describeEntry(root, place.path, name) }));
  return { entries: new Page(entries, offset, names.length), entry_count: measure(names.length) };
}

export async function search(
  { read }: Access,
  { pattern, mode, csv_column, offset }: { pattern: string; mode: string; csv_column?: string; offset: number },
): Promise<Answer> {
  const limit = mode === "count_matches" ? 0 : MOST_LINE_NUMBERS;
  const { matches, hits, page } = await read("search", { pattern, column: csv_column, offset, limit });
  if (mode === "count_matches") return { match_count: count(matches) };
  return { line_numbers: new Page(page.map(measure), offset, hits), line_count: count(hits) };
}

interface Aggregation {
  format: "csv" | "text";
  group_by?: string;
  numeric_op?: NumericOp;
  column?: string;
  filter_col?: string;
  filter_val?: string;
  percentile?: number;
  histogram_bins: number;
  decimal?: Decimal;
  offset: number;
}

async function groupsOf(access: Access, column: string, filter: Filter | undefined, offset: number): Promise<Answer> {
  // A key for each column of each file, and none that a name or a pattern is hashed with.
  const key = access.hash(JSON.stringify([access.place.path, column]));
  const { groups } = await access.read("groups", { column, filter, key });
  // Small groups are not ranked: their order would tell their counts.
  const rank = (rows: number) => (isSmall(rows, access.minCell) ? 0 : rows);
  const shown = groups
    .sort(([a, aRows], [b, bRows]) => rank(bRows) - rank(aRows) || a - b)
    .slice(offset, offset + MOST_GROUPS_SHOWN)
    .map(([hash, rows]) => ({ value: label(hash), count: count(rows) }));
  const total = groups.reduce((sum, [, rows]) => sum + rows, 0);
  return { row_count: count(total), groups: new Page(shown, offset, groups.length) };
}

export async function aggregate(access: Access, args: Aggregation): Promise<Answer> {
  const { read } = access;
  const { format, group_by, numeric_op: op, column = "", filter_col, filter_val = "", percentile = 50 } = args;
  const filter = filter_col === undefined ? undefined : { column: filter_col, value: filter_val };
  if (format === "text") return { line_count: count((await read("lines", {})).rows) };
  if (group_by !== undefined) return groupsOf(access, group_by, filter, args.offset);
  if (!op) {
    const { rows, columns, chosen } = await read("shape", { filter });
    return { row_count: count(filter ? chosen : rows), column_count: measure(columns) };
  }
  const found = await read("statistic", {
    op,
    column,
    filter,
    percentile,
    decimal: args.decimal,
    bins: args.histogram_bins,
  });
  if (found.count === 0) throw new Refusal("no-numbers");
  const row_count = count(found.count);
  if (op === "histogram") {
    const bins = found.bins.map(([from, to, rows]) => ({ range: [from, to].map(statistic), count: count(rows) }));
    return { row_count, bins };
  }
  if (op !== "percentile") return { row_count, [op]: statistic(found.value) };
  // Far from the middle, a percentile describes the few rows beyond it.
  return { row_count, value: statistic(found.value), ...(percentile !== 50 && { tail_count: count(found.tail) }) };
}
