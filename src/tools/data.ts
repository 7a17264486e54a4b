import { z } from "zod";
import type { Question } from "../api/data.ts";
import type { Request } from "../data/gate.ts";
import { defineTool, refuseIf, type Tool } from "../pipeline/tool.ts";

const MAX_PATTERN = 10_000;
const MAX_NAME = 1000;
const MAX_BINS = 100;

type Parsed<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & Request["args"];

/** `echo` is the caller's own words that the result repeats. */
function dataTool<const Name extends string, Shape extends z.ZodRawShape & { relative_path: z.ZodType<string> }>({
  echo,
  work,
  ...declaration
}: {
  name: Name;
  description: string;
  input: Shape;
  check?(args: Parsed<Shape>): void;
  echo(args: Parsed<Shape>): Request["echo"];
  work: Question<Parsed<Shape>>;
}) {
  return defineTool({
    ...declaration,
    readOnly: true,
    unbatchable: true,
    run: (args: Parsed<Shape>, api) => api.data.answer({ tool: declaration.name, args, echo: echo(args) }, work),
  });
}

const relative_path = z.string();
const offset = z.int().min(0).default(0);
const cell = z.string().max(MAX_NAME).optional();
/** Models send an empty name for one that they mean to leave out. */
const columnName = z
  .string()
  .max(MAX_NAME)
  .transform((name) => name || undefined)
  .optional();

const list = dataTool({
  name: "glovebox_list",
  description: "List a folder under the data root: names, sizes and times. Omit the path for the root itself.",
  input: { relative_path: relative_path.default(""), offset },
  echo: (args) => ({ path: args.relative_path || "." }),
  work: (answers) => answers.list,
});

const stat = dataTool({
  name: "glovebox_stat",
  description: "The size and time of one file or folder under the data root.",
  input: { relative_path },
  echo: (args) => ({ path: args.relative_path }),
  work: (answers) => answers.stat,
});

const search = dataTool({
  name: "glovebox_search",
  description:
    "Count a regex's matches in a file, or list the numbers of the lines that have one. Never returns their text. A match lies within one line; no look-around or back-references; (?i) ignores case. Spends one search of a limited budget.",
  input: {
    relative_path,
    pattern: z.string().max(MAX_PATTERN),
    mode: z.enum(["count_matches", "line_numbers_only"]).default("count_matches"),
    csv_column: columnName.describe("Search only this column; the numbers are then those of rows"),
    offset,
  },
  echo: ({ relative_path, mode, csv_column }) => ({ path: relative_path, mode, csv_column }),
  work: (answers) => answers.search,
});

const aggregate = dataTool({
  name: "glovebox_aggregate",
  description:
    "Count a text file's lines, or a CSV's columns and rows (header included). For CSV, each of these spends one search: filter_col with filter_val keeps the rows that have that value; group_by counts the rows of each value, under opaque labels; numeric_op summarises `column`, to 4 significant digits.",
  input: {
    relative_path,
    format: z.enum(["csv", "text"]),
    group_by: columnName,
    numeric_op: z.enum(["mean", "median", "percentile", "histogram"]).optional(),
    column: columnName,
    filter_col: columnName,
    filter_val: cell,
    percentile: z.number().min(0).max(100).optional(),
    histogram_bins: z.int().min(1).max(MAX_BINS).default(10),
    decimal: z.enum(["point", "comma"]).optional().describe("The decimal mark, where the column does not show it"),
    offset,
  },
  check({ format, group_by, numeric_op, column, filter_col, filter_val, percentile }) {
    const halfFilter = filter_col ? filter_val === undefined : filter_val;
    refuseIf(format === "text" && (group_by || numeric_op || filter_col), "text has no columns", 'Pass format="csv".');
    refuseIf(
      group_by && numeric_op,
      "`group_by` and `numeric_op` do not go together",
      "Filter for each group in turn.",
    );
    refuseIf(numeric_op && !column, "`numeric_op` needs a `column`", "Name the column that holds the numbers.");
    refuseIf(numeric_op === "percentile" && percentile === undefined, "`percentile` is missing", "Give 0 to 100.");
    refuseIf(halfFilter, "`filter_col` and `filter_val` go together", "Give both, or neither.");
  },
  echo: ({ relative_path, format, group_by, numeric_op, column, filter_col, filter_val, percentile }) => ({
    path: relative_path,
    ...(numeric_op ? { numeric_op, column } : group_by ? { group_by } : { format }),
    filter: filter_col && `${filter_col}=${filter_val}`,
    p: numeric_op === "percentile" ? percentile : undefined,
  }),
  work: (answers) => answers.aggregate,
});

export const DATA_TOOLS = [list, stat, search, aggregate];
export const isDataTool = (tool: Tool): boolean => DATA_TOOLS.some((one) => one === tool);
