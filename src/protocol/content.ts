// The whole content of a document, table or field, and a selection in it.
import * as z from "zod/mini";
import type { CellRange } from "../base/content/cell-range.ts";
import type { Target } from "./desktop.ts";
import { count, warnings } from "./shapes.ts";

/** The most characters that are read of one text, and the most cells of a table in one call. */
export const MAX_CONTENT = 4_000_000;
export const MAX_CELLS = 3000;

/** Which cells of a table are wanted: those of `range`, or all, less the first `offset` rows. */
export interface CellRequest {
  range?: CellRange;
  offset: number;
}

/** Without a target, the main content of the active window. */
export type ReadRequest = CellRequest & { target?: Target };

const cells = z.object({
  /** Where the first of them lies, counted from 0. */
  top: count,
  left: count,
  rows: z.array(z.array(z.string())),
  /** The columns' titles, where they are no row of the table. */
  headers: z.optional(z.array(z.string())),
  /** By address. */
  formulas: z.optional(z.record(z.string(), z.string())),
  /** Whether rows that were asked for follow these. */
  more: z.boolean(),
});
export type Cells = z.infer<typeof cells>;

/** It has `text` or `cells`. */
export const content = z.object({
  text: z.optional(z.string()),
  formula: z.optional(z.string()),
  cells: z.optional(cells),
  /** A part could not be read, and a warning says which. */
  unknown: z.optional(z.boolean()),
  warnings,
});
export type Content = z.infer<typeof content>;

/** Without a target, the words are looked for in the active window. */
export interface SelectRequest {
  text: string;
  nth?: number;
  target?: Target;
}

export const selected = z.object({
  /** What the app says is selected now; null where it does not say. */
  selected: z.nullable(z.string()),
  verified: z.nullable(z.boolean()),
  match: z.optional(z.literal("partial")),
  warnings,
});
export type Selected = z.infer<typeof selected>;
