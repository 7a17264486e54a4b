// The rows that a flow is run for: a CSV file as a spreadsheet saves it, with a column for each parameter.
import { hash } from "node:crypto";
import { statSync } from "node:fs";
import Papa from "papaparse";
import { Failure, quote } from "../../base/errors.ts";
import { nearMiss } from "../../base/near-miss.ts";
import { shorten } from "../../base/text.ts";
import { isFilled, layoutOf, reachOf } from "../../data/reader/layout.ts";
import { OPENING_ROWS, startsWithUnits } from "../../data/reader/table.ts";
import { readSavedText } from "../files.ts";
import type { Values } from "../template.ts";

const MAX_BYTES = 20_000_000;
const MAX_ROWS = 100_000;
const SAMPLE_CHARACTERS = 200_000;
const MAX_TITLE_ROWS = 30;
/** What a spreadsheet saves for a formula that has failed. */
const FORMULA_ERROR = /^(#(DIV\/0!|N\/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|ERROR!)|Err:\d{3})$/;
const TOTAL = /^(grand |sub)?totals?:?$/i;

export interface Row {
  /** As a spreadsheet numbers it. */
  number: number;
  /** Made from its parameters, so that it is known again after rows have been added, removed or sorted. */
  key: string;
  params: Values;
}

const comparable = (name: string) =>
  name
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");

type Refuse = (why: string, fix: string) => Failure;

function readCells(path: string, refuse: Refuse) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Failure("not-found", `there is no file ${path}`, "Give --each a CSV file.");
  if (stats.size > MAX_BYTES) throw refuse(`it is larger than ${MAX_BYTES / 1e6} MB`, "Split it.");
  const text = `${readSavedText(path).replace(/(?<!\p{Cc})[^\P{Cc}\t]+$/u, "")}\n`;
  if (text.includes("\0")) throw refuse("it is not text, and may be a workbook", "Save it as CSV.");
  const { delimiter, above, fenced } = layoutOf(text.slice(0, SAMPLE_CHARACTERS));
  const { data, errors } = Papa.parse<string[]>(fenced ? text.replace(/\n```\s*$/, "\n") : text, {
    delimiter,
    newline: "\n",
  });
  if (errors[0])
    throw refuse(
      `a quote in row ${(errors[0].row ?? 0) + 1} is not closed, or stands in a cell's middle`,
      "Correct that cell.",
    );
  return { data, above };
}

/** A title ends with an empty row, or is written as comments. Other rows above a header may be records. */
const isTitle = (rows: string[][]) => !reachOf(rows.at(-1) ?? []) || rows.every(([first]) => first?.startsWith("#"));

/** The header, how many rows stand above it, and the parameter that each column gives. */
function findHeader(data: string[][], guessed: number, names: string[], refuse: Refuse) {
  const parameterFor = (title: string) => names.find((name) => comparable(name) === comparable(title));
  // The shape of a single column does not tell its header from a title above it.
  const named = data.slice(guessed, guessed + MAX_TITLE_ROWS).findIndex((cells) => cells.some(parameterFor));
  const isTitled = named > 0 && isTitle(data.slice(guessed, guessed + named));
  const above = guessed + (isTitled ? named : 0);
  const header = data[above] ?? [];
  const columns = header.map(parameterFor);
  const expected = `Its first row must name the flow's parameters: ${names.join(", ") || "it has none"}.`;
  if (!columns.some(Boolean))
    throw refuse(`none of its columns, ${quote(header.join(", "))}, is a parameter`, expected);
  const twice = columns.find((name, at) => name && columns.indexOf(name) !== at);
  if (twice) throw refuse(`two columns are named ${twice}`, "Remove one.");
  const unused = header.filter((title, at) => isFilled(title) && !columns[at]);
  for (const title of unused) {
    // Left out, it would have each row run with the parameter's default.
    const meant = nearMiss(
      comparable(title),
      names.filter((name) => !columns.includes(name)),
    );
    if (meant) throw refuse(`the column ${quote(title)} is no parameter`, `Did you mean ${meant}?`);
  }
  return { above, header, columns, unused };
}

/** `names` are the flow's parameters. Columns that are none of them are left out, with a warning. */
export function readRows(path: string, names: string[], warnings: string[]): Row[] {
  const refuse: Refuse = (why, fix) => new Failure("usage", `${path}: ${why}`, `${fix} Nothing was done.`);
  const { data, above: guessed } = readCells(path, refuse);
  const { above, header, columns, unused } = findHeader(data, guessed, names, refuse);
  if (unused.length)
    warnings.push(`These columns are no parameters, and are left out: ${shorten(unused.join(", "), 1000)}.`);

  const given = columns.flatMap((name, column) => (name ? [{ name, column }] : []));
  const [headerText, lastNumber] = [String(header), data.findLastIndex(reachOf) + 1];
  const seen = new Map<string, number>();
  const rows = data.slice(above + 1).flatMap((cells, at): Row[] => {
    const number = above + at + 2;
    if (!reachOf(cells)) return [];
    if (reachOf(cells) > header.length)
      throw refuse(`row ${number} has more cells than there are columns`, "Put a cell with a comma in quotes.");
    if (given.some(({ column }) => column >= cells.length))
      throw refuse(`row ${number} has fewer cells than there are columns`, "Complete it, or remove it.");
    if (cells.some((cell) => cell.includes("\ufffd")))
      throw refuse(`row ${number} has a broken character`, "Save the file as UTF-8.");
    if (String(cells) === headerText) throw refuse(`row ${number} repeats the header`, "Remove it.");
    const params = Object.fromEntries(given.map(({ name, column }) => [name, cells[column]?.trim() ?? ""]));
    const failed = Object.values(params).find((value) => FORMULA_ERROR.test(value));
    if (failed) throw refuse(`row ${number} holds ${failed}, a formula's error`, "Correct that cell.");
    const [label = "", ...sums] = cells.filter(isFilled).map((cell) => cell.trim());
    if (TOTAL.test(label) && sums.length > 0 && !sums.some((cell) => /\p{L}{4}/u.test(cell)) && number === lastNumber)
      throw refuse(`row ${number} looks like a total`, "Remove it, or move it up if it is a record.");
    const content = hash("sha256", JSON.stringify(Object.entries(params).sort())).slice(0, 20);
    seen.set(content, (seen.get(content) ?? 0) + 1);
    return [{ number, key: `${content}-${seen.get(content)}`, params }];
  });
  const opening = rows.slice(0, OPENING_ROWS);
  if (startsWithUnits(opening.map(({ number }) => data[number - 1] ?? [])))
    throw refuse(
      `row ${opening[0]?.number} looks like units or a second header`,
      "Remove it, or move it down if it is a record.",
    );
  if (rows.length === 0 || rows.length > MAX_ROWS)
    throw refuse(`it has ${rows.length} rows below its header`, `Give it 1 to ${MAX_ROWS}.`);
  return rows;
}
