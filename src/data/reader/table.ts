import Papa from "papaparse";
import type { Filter } from "../questions.ts";
import { LONGEST_LINE, MOST_COLUMNS, type Note, type Reason, Refusal } from "../wording.ts";
import { isFence, isFilled, layoutOf, reachOf } from "./layout.ts";
import { readingsOf } from "./numbers.ts";

const SAMPLE_CHARACTERS = 32 * 1024;
export const OPENING_ROWS = 6;
const TOTAL = /^(grand |sub)?(totals?|sum|summe|gesamt|skupaj)\b/i;

const comparable = (text: string): string => text.normalize().trim();
const loose = (name: string): string => comparable(name).toLowerCase().replace(/\s+/g, " ");

export const cellOf = (row: string[], column: number): string => row[column]?.trim() ?? "";

const isNumber = (cell: string): boolean => readingsOf(cell).some((reading) => !Number.isNaN(reading));

/** Whether the first row has words, and no number, over the columns that hold numbers in the rows below it. */
export function startsWithUnits([first = [], ...below]: string[][]): boolean {
  const overNumbers = first.filter(
    (_, column) => below.length > 1 && below.every((row) => isNumber(cellOf(row, column))),
  );
  return overNumbers.some(isFilled) && !overNumbers.some((cell) => isNumber(cell.trim()));
}

/** Rows, and the number of the first, as a spreadsheet counts. */
type Batch = [rows: string[][], first: number];

function* batchesOf(start: string, blocks: Iterator<string>, delimiter: string, first: number): Generator<Batch> {
  const parser = new Papa.Parser({ delimiter, newline: "\n" });
  let [text, number] = [start, first];
  for (;;) {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, true);
    if (errors[0]) throw new Refusal("stray-quote", number + (errors[0].row ?? 0));
    yield [data, number];
    number += data.length;
    // Blocks end with their lines, so whatever is left over is a row with an open quote.
    const rest = text.slice(meta.cursor);
    if (rest.length > LONGEST_LINE) throw new Refusal("long-row", number);
    const { done, value } = blocks.next();
    if (done && rest) throw new Refusal("open-quote", number);
    if (done) return;
    text = rest + value;
  }
}

/** A CSV file as a header and a stream of rows, less its title and its empty rows. */
export class Table {
  readonly delimiter: string;
  readonly header: string[] = [];
  /** The rows seen so far, the header among them. */
  rows = 0;
  private readonly fenced: boolean;
  private readonly batches: Generator<Batch>;
  private readonly opening: Batch = [[], 0];

  constructor(
    blocks: Iterator<string>,
    private readonly notes: Set<Note>,
  ) {
    let sample = "";
    let lead = 0;
    // Empty lines at the top tell nothing of the layout, however many there are.
    while (sample.length < SAMPLE_CHARACTERS) {
      const { done, value } = blocks.next();
      if (done) break;
      const text: string = sample ? value : value.replace(/^\n+/, "");
      lead += value.length - text.length;
      sample += text;
    }
    const { delimiter, above, titled, fenced } = layoutOf(sample);
    this.delimiter = delimiter;
    this.fenced = fenced;
    if (titled) notes.add("title");
    this.batches = batchesOf(sample, blocks, delimiter, lead + 1);
    for (let batch = this.batches.next(); !batch.done; batch = this.batches.next()) {
      const [rows, number] = batch.value;
      const at = rows.findIndex((row, index) => number + index > lead + above && reachOf(row));
      if (at < 0) continue;
      this.header = rows[at] ?? [];
      this.opening = [rows.slice(at + 1), number + at + 1];
      this.rows = 1;
      break;
    }
    if (reachOf(this.header) > MOST_COLUMNS) throw new Refusal("too-wide");
  }

  /** An exact name beats one that differs in case or spacing. */
  column(name: string, missing: Reason = "no-column"): number {
    for (const form of [comparable, loose]) {
      const names = this.header.map(form);
      const at = names.indexOf(form(name));
      if (at !== names.lastIndexOf(form(name))) throw new Refusal("twin-columns");
      if (at >= 0) return at;
    }
    throw new Refusal(missing);
  }

  chooser(filter: Filter | undefined): (row: string[]) => boolean {
    if (!filter) return () => true;
    const [column, value] = [this.column(filter.column, "no-filter-column"), comparable(filter.value)];
    return (row) => cellOf(row, column) === value;
  }

  /** Visits each row below the header. It can be done once. */
  each(visit: (row: string[], number: number) => void): void {
    const width = reachOf(this.header);
    const top: string[][] = [];
    let last: string[] = [];
    let isClosed = false;
    const walk = ([rows, first]: Batch) =>
      rows.forEach((row, index) => {
        if (!row.some(isFilled)) return;
        if (isClosed) this.notes.add("after-fence");
        isClosed ||= this.fenced && isFence(row);
        if (isClosed) return;
        if (row.length > width && reachOf(row) > width) {
          if (reachOf(row) > MOST_COLUMNS) throw new Refusal("too-wide");
          this.notes.add("ragged");
        }
        this.rows++;
        if (top.length < OPENING_ROWS) top.push(row);
        last = row;
        visit(row, first + index);
      });
    walk(this.opening);
    for (const batch of this.batches) walk(batch);
    if (startsWithUnits(top)) this.notes.add("units");
    if (TOTAL.test(last.find(isFilled)?.trim() ?? "")) this.notes.add("total");
  }
}
