// Finds a table's delimiter and header from its first rows.
import Papa from "papaparse";

const DELIMITERS = [",", ";", "\t", "|"];
/** A name alone on its line, above nothing but numbers whose commas are their own. */
const ONE_COLUMN_OF_NUMBERS = /^(?=.*\p{L})[^\n,;\t|]*\n(?:(?:[+-]?\d[\d.]*(?:,\d+)?)?\n)+$/u;
const FENCE = /^```\w* *$/;
const SAMPLE_ROWS = 100;
const MOST_TITLE_ROWS = 30;

export interface Layout {
  delimiter: string;
  /** How many rows, empty ones too, stand above the header. */
  above: number;
  titled: boolean;
  /** A Markdown fence stands above the header, as a table copied from a chat does. */
  fenced: boolean;
}

export const isFilled = (cell: string): boolean => cell !== "" && cell.trim() !== "";
/** How many cells a row has up to its last filled one. */
export const reachOf = (row: string[]): number => row.findLastIndex(isFilled) + 1;

export const isFence = (row: string[]): boolean => row.length === 1 && FENCE.test(row[0]?.trim() ?? "");

function sampleOf(text: string, delimiter: string) {
  const parsed: Papa.ParseResult<string[]> = new Papa.Parser({ delimiter, preview: SAMPLE_ROWS }).parse(text, 0, true);
  const filled = parsed.data.filter(reachOf);
  const tally = Map.groupBy(filled, (row) => row.length);
  const [width = 0, agreeing = []] = [...tally].sort(([a, x], [b, y]) => y.length - x.length || b - a)[0] ?? [];
  const split = filled.filter((row) => row.length > 1).length;
  // Rows of one width count most. A ragged table is still told by how many of its rows split at all.
  const fit = (width > 1 ? agreeing.length : 0) + split / 2;
  const score = fit / Math.max(1, filled.length) / (parsed.errors.length ? 2 : 1);
  return { delimiter, rows: parsed.data, width, score, splits: split * 2 >= filled.length };
}

function headerAt(rows: string[][], width: number): number {
  const reaches = rows.map(reachOf);
  const first = Math.max(0, reaches.findIndex(Boolean));
  const full = Math.min(width, Math.max(...reaches));
  const firstFull = reaches.findIndex((reach) => reach >= full);
  const gap = reaches.lastIndexOf(0, firstFull);
  const isTitle = (row: string[], at: number) =>
    at < firstFull && (at < gap || row.filter(isFilled).length <= Math.max(1, full / 2) || row[0]?.startsWith("#"));
  const header = rows.findIndex((row, at) => reaches[at] && !isTitle(row, at));
  const isNamed = rows[header]?.some((cell) => /\p{L}/u.test(cell));
  return isNamed && header <= first + MOST_TITLE_ROWS ? header : first;
}

export function layoutOf(text: string): Layout {
  // Excel's own way of naming the delimiter.
  const declared = /^"?sep=([^\n"])"?\n/i.exec(text)?.[1];
  const fenced = FENCE.test(text.split("\n", 1)[0] ?? "");
  const start = text.split("\n", SAMPLE_ROWS).join("\n");
  if (start.includes(",") && ONE_COLUMN_OF_NUMBERS.test(`${start}\n`))
    return { delimiter: ";", above: 0, titled: false, fenced };
  // Only a space before a quote has to be part of the delimiter, since cells are trimmed.
  const candidates = DELIMITERS.flatMap((mark) => (text.includes(`${mark} "`) ? [`${mark} `, mark] : [mark]));
  const samples = (declared ? [declared] : candidates).map((delimiter) => sampleOf(text, delimiter));
  const best = samples
    .filter(({ splits }) => splits || declared)
    // Decimal commas split rows as evenly as the delimiter between them does, so a comma loses a tie.
    .sort((a, b) => b.score - a.score || Number(a.delimiter[0] === ",") - Number(b.delimiter[0] === ","))[0];
  const { delimiter, rows, width } = best ?? sampleOf(text, ",");
  const skipped = declared || fenced ? 1 : 0;
  const above = skipped + headerAt(rows.slice(skipped), width);
  const title = rows.slice(skipped, above);
  return { delimiter, above, titled: title.some(reachOf), fenced: fenced || title.some(isFence) };
}
