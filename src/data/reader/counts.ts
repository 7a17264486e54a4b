import { createHmac } from "node:crypto";
import type { Asked, Found, Question } from "../questions.ts";
import { LONGEST_LINE, MOST_GROUPS, type Note, Refusal } from "../wording.ts";
import { isFilled } from "./layout.ts";
import { NumberColumn } from "./numbers.ts";
import { Pattern } from "./pattern.ts";
import { histogramOf, mean, percentileOf } from "./statistics.ts";
import { cellOf, Table } from "./table.ts";
import { countLines } from "./text.ts";

const SCANNED_AT_ONCE = 32 * 1024;

type Hit = (number: number, matches: number) => void;

function searchLines(blocks: Iterable<string>, pattern: Pattern, hit: Hit): number {
  let lines = 0;
  for (const block of blocks) {
    pattern.scan(block.slice(0, -1), (line, matches) => hit(lines + line + 1, matches));
    lines += countLines(block);
  }
  return lines;
}

function searchColumn(table: Table, column: number, pattern: Pattern, hit: Hit): number {
  let [cells, owners, size]: [string[], number[], number] = [[], [], 0];
  const scan = () => {
    if (cells.length) pattern.scan(cells.join("\n"), (line, matches) => hit(owners[line] ?? 0, matches));
    [cells, owners, size] = [[], [], 0];
  };
  table.each((row, number) => {
    const cell = cellOf(row, column);
    cells.push(cell);
    for (let lines = countLines(cell); lines >= 0; lines--) owners.push(number);
    // By rows too: each short cell keeps the whole block that it was cut from in memory.
    size += cell.length + 64;
    if (size > SCANNED_AT_ONCE) scan();
  });
  scan();
  return table.rows;
}

/** Answers each question in one pass over a file's text. */
export const COUNTS: {
  [Name in Question]: (asked: Asked<Name>, blocks: Generator<string>, notes: Set<Note>) => Found<Name>;
} = {
  lines: (_, blocks) => ({ rows: blocks.reduce((lines, block) => lines + countLines(block), 0) }),

  search({ pattern: written, column, offset, limit }, blocks, notes) {
    using pattern = new Pattern(written);
    const page: number[] = [];
    const found = { matches: 0, hits: 0, page };
    let last = 0;
    const hit: Hit = (number, matches) => {
      found.matches += matches;
      if (number === last) return;
      last = number;
      if (found.hits++ >= offset && found.page.length < limit) found.page.push(number);
    };
    if (column === undefined) return { rows: searchLines(blocks, pattern, hit), ...found };
    const table = new Table(blocks, notes);
    return { rows: searchColumn(table, table.column(column), pattern, hit), ...found };
  },

  shape({ filter }, blocks, notes) {
    const table = new Table(blocks, notes);
    const isChosen = table.chooser(filter);
    const used = table.header.map(isFilled);
    let chosen = 0;
    table.each((row) => {
      if (isChosen(row)) chosen++;
      for (let at = 0; at < row.length; at++) if (!used[at] && isFilled(row[at] ?? "")) used[at] = true;
    });
    return { rows: table.rows, columns: used.filter(Boolean).length, chosen };
  },

  groups({ column: name, filter, key }, blocks, notes) {
    const table = new Table(blocks, notes);
    const [column, isChosen] = [table.column(name), table.chooser(filter)];
    const groups = new Map<string, [label: number, count: number]>();
    let size = 0;
    table.each((row) => {
      if (!isChosen(row)) return;
      const value = cellOf(row, column);
      const group = groups.get(value);
      if (group) return void group[1]++;
      size += value.length;
      if (groups.size === MOST_GROUPS || size > LONGEST_LINE) throw new Refusal("many-groups");
      const label = value ? createHmac("sha256", key).update(value).digest().readUIntBE(0, 6) : 0;
      // A copy, since the cell itself would keep its whole block in memory.
      groups.set(Buffer.from(value).toString(), [label, 1]);
    });
    return { rows: table.rows, groups: [...groups.values()] };
  },

  statistic({ op, column: name, filter, decimal, percentile, bins }, blocks, notes) {
    const table = new Table(blocks, notes);
    const [column, isChosen] = [table.column(name), table.chooser(filter)];
    const numbers = new NumberColumn(decimal, table.delimiter);
    table.each((row, number) => numbers.add(cellOf(row, column), number, isChosen(row)));
    if (numbers.hasOtherCells) notes.add("not-numbers");
    const values = numbers.finish();
    const found = { rows: table.rows, count: values.length, value: 0, tail: 0, bins: [] };
    if (!values.length) return found;
    if (op === "mean") return { ...found, value: mean(values) };
    if (op === "histogram") return { ...found, bins: histogramOf(values.sort(), bins) };
    return { ...found, ...percentileOf(values.sort(), op === "median" ? 50 : percentile) };
  },
};
