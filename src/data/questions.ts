// What the server asks its reader, the one process that opens the files. It is answered in numbers.
import type { Note, Reason } from "./wording.ts";

export type Decimal = "point" | "comma";
export type NumericOp = "mean" | "median" | "percentile" | "histogram";

export interface Filter {
  column: string;
  value: string;
}

export interface Questions {
  lines(_: object): object;
  search(_: { pattern: string; column?: string; offset: number; limit: number }): {
    matches: number;
    /** How many lines, or rows of a column, have a match. */
    hits: number;
    page: number[];
  };
  shape(_: { filter?: Filter }): { columns: number; chosen: number };
  /** A group's label is a hash of its value under `key`, and 0 for empty cells. */
  groups(_: { column: string; filter?: Filter; key: string }): { groups: [label: number, count: number][] };
  statistic(_: {
    op: NumericOp;
    column: string;
    filter?: Filter;
    decimal?: Decimal;
    percentile: number;
    bins: number;
  }): {
    count: number;
    value: number;
    /** How many rows lie at the value or beyond it, on its emptier side. */
    tail: number;
    bins: [from: number, to: number, count: number][];
  };
}

export type Question = keyof Questions;
export type Asked<Name extends Question> = Parameters<Questions[Name]>[0];
/** `rows` counts all the lines or rows of the file. */
export type Found<Name extends Question> = ReturnType<Questions[Name]> & { rows: number };

export interface ReaderApi {
  /** Opens no file, so its answer may hold words. */
  compile(_: { pattern: string }): { fault?: string };
  read(_: {
    question: Question;
    asked: object;
    path: string;
    maxBytes: number;
  }): { found: { rows: number }; notes: Note[] } | { reason: Reason; number: number };
}

/** A median or a percentile is often one cell's own value, so no statistic is given in full. */
export const SIGNIFICANT_DIGITS = 4;
export const coarse = (value: number): number => Number(value.toPrecision(SIGNIFICANT_DIGITS));
