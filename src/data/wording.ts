// All that the data toolset ever says about a file. The sentences are fixed, and only numbers are put into them.
import type { FailureCode } from "../base/errors.ts";

export const LONGEST_LINE = 8 * 1024 * 1024;
export const MOST_GROUPS = 50_000;
export const MOST_COLUMNS = 20_000;

const RESAVE = "Ask the person to save it again as CSV in UTF-8.";

/** `#` stands for the refusal's number, and `@` for the row that this number names. */
export const REFUSALS = {
  "no-root": ["not-found", "GLOVEBOX_ROOT is not a readable folder", "Ask the person to run `glovebox --doctor`."],
  absolute: ["refused", "the path is absolute", "Give it relative to the root, as glovebox_list shows it."],
  parent: ["refused", "the path has `..` in it", "Give it relative to the root, as glovebox_list shows it."],
  "leads-out": ["refused", "the path is a link that leads out of the root", "Ask the person to copy the file in."],
  special: ["refused", "the path is a device, a pipe or a socket", "Name a regular file or a folder."],
  "bad-path": ["usage", "the path is too long, or holds a zero byte", "Copy a name from glovebox_list."],
  missing: ["not-found", "there is no such path under the root", "See what there is with glovebox_list."],
  forbidden: ["refused", "the server's user may not read this path", "Ask the person to change its permissions."],
  "not-folder": ["usage", "the path is a file, not a folder", "Use glovebox_stat on a file."],
  "not-file": ["usage", "the path is a folder, not a file", "Use glovebox_list on a folder."],
  replaced: ["backend", "the file was replaced or cut short while it was being read", "Try again."],
  "too-large": [
    "refused",
    "the file is larger than # bytes",
    "Ask the person to raise GLOVEBOX_MAX_SEARCH_FILE_BYTES.",
  ],
  "too-small": ["refused", "the file has fewer than # rows", "Ask the person to lower GLOVEBOX_MIN_FILE_ROWS."],
  "too-much": ["refused", "the result is larger than # bytes", "Ask the person to raise GLOVEBOX_MAX_OUTPUT_BYTES."],
  spent: ["refused", "the budget of # searches is spent", "Ask the person to raise GLOVEBOX_SEARCH_BUDGET."],
  "too-slow": ["backend", "the file was not read within # s", "Use a simpler pattern, or a smaller file."],
  cancelled: ["backend", "the call was cancelled", "Call it again."],
  unaudited: [
    "backend",
    "the audit log cannot be written, so the answer is withheld",
    "Ask the person to check GLOVEBOX_AUDIT_LOG with `glovebox --doctor`.",
  ],
  failed: ["backend", "the file could not be read", "Try again; if it repeats, run `glovebox --doctor`."],
  packed: ["usage", "the file is a workbook or a compressed archive, not text", RESAVE],
  binary: ["usage", "the file is not text in UTF-8, UTF-16 or Windows-1252", RESAVE],
  "long-line": ["refused", `a line is longer than ${LONGEST_LINE} characters`, "Ask the person to break it up."],
  "long-row": ["usage", `a quote @ is not closed within ${LONGEST_LINE} characters`, RESAVE],
  "open-quote": ["usage", "a quote @ is never closed", RESAVE],
  "stray-quote": ["usage", "a quoted cell @ has a quote in it that is not doubled", RESAVE],
  "too-wide": ["refused", `the table has more than ${MOST_COLUMNS} columns`, 'Read it with format="text".'],
  "no-column": ["not-found", "the header has no column of that name", "Ask the person for the names of the columns."],
  "no-filter-column": ["not-found", "the header has no column named as `filter_col`", "Ask the person for its name."],
  "twin-columns": ["usage", "the header has several columns of that name", "Ask the person to rename one."],
  "many-groups": ["refused", `the column has over ${MOST_GROUPS} values, or very long ones`, "Group by another."],
  "no-numbers": ["not-found", "the column has no numbers in the chosen rows", "Check `column` and `filter_val`."],
  "unclear-decimal": [
    "usage",
    "the mark in a number @ could start its decimals or separate its thousands",
    'Pass decimal="point" or decimal="comma".',
  ],
  "mixed-decimals": [
    "usage",
    "a number @ has another decimal mark than the column",
    "Check `decimal`, or ask the person to write the column's numbers one way.",
  ],
} as const satisfies Record<string, [FailureCode, string, string]>;

export const NOTES = {
  "windows-1252": "The file is not UTF-8 throughout; the other lines were read as Windows-1252.",
  "damaged-utf-8": "The file is UTF-8, but some of its bytes are no whole character. They were read as U+FFFD.",
  title: "The rows above the header were taken for a title, and left out.",
  "after-fence": "The text after the closing fence was left out.",
  ragged: "Some rows have more cells than the header, so their cells may be under the wrong columns.",
  units: "The first row under the header looks like units or a second header, and was counted like any other.",
  total: "The last row looks like a total, and was counted like any other.",
  "not-numbers": "Cells that hold no number were left out.",
} as const;

export type Reason = keyof typeof REFUSALS;
export type Note = keyof typeof NOTES;

/** The only error that the gate lets out. */
export class Refusal extends Error {
  constructor(
    readonly reason: Reason,
    readonly number = 0,
  ) {
    super(reason);
  }
}
