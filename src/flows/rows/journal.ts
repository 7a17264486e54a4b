// The results of a flow's rows, one JSON object a line. A row is noted before it begins, so that it never runs twice.
import { closeSync, fsyncSync, openSync, statSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { logDropped } from "../../base/debug.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { shorten } from "../../base/text.ts";
import { readSavedText } from "../files.ts";

const FORMAT_VERSION = 1;

/** `uncertain`: it was under way, and may have been done in whole or in part. `not started`: nothing of it was done. */
export const STATUSES = ["done", "halted", "uncertain", "not started"] as const;

const values = z.record(z.string(), z.string());
const rowResult = z.object({
  row: z.int(),
  key: z.string(),
  status: z.enum(STATUSES),
  /** Without the required ones, which may be passwords. */
  params: values,
  outputs: values.optional(),
  elapsed_ms: z.number().optional(),
  step: z.int().optional(),
  error: z.string().optional(),
  image: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});
export type RowResult = z.infer<typeof rowResult>;
/** A field that a person or a later release has added is kept. */
const storedResult = rowResult.loose();

export class Journal {
  /** The last that is known of each row, by its key. */
  readonly results = new Map<string, RowResult>();
  private readonly file: number;

  constructor(
    private readonly path: string,
    private readonly flow: string,
  ) {
    const text = statSync(path, { throwIfNoEntry: false })?.isFile() ? readSavedText(path) : "";
    const lines = text.split("\n");
    for (const [at, line] of lines.entries()) if (line.trim()) this.read(line, at + 1, at === lines.length - 1);
    try {
      if (text) this.compact();
      this.file = openSync(path, "a", 0o600);
    } catch (cause) {
      throw new Failure(
        "usage",
        `cannot write ${path}: ${messageOf(cause)}`,
        "Give --results a file in a folder that you can write to.",
      );
    }
  }

  /** A row is known by its values. With a column more or less, each would be taken for a new one, and run again. */
  requireColumns(names: string[]): void {
    const listed = (some: string[]) => some.toSorted().join(", ") || "none";
    const other = this.results
      .values()
      .find(({ status, params }) => status !== "not started" && listed(Object.keys(params)) !== listed(names));
    if (other)
      throw new Failure(
        "refused",
        `the rows in ${this.path} were run with other parameter columns (${listed(Object.keys(other.params))}), so none is known again`,
        "Restore the columns, or remove the finished rows and give --results another file. Nothing was done.",
      );
  }

  /** Returns once the line is on the disk. */
  note(result: RowResult): void {
    writeFileSync(this.file, this.lineFor(result));
    fsyncSync(this.file);
    this.results.set(result.key, result);
  }

  /** Leaves one line for each row, in their order. */
  close(): void {
    closeSync(this.file);
    this.compact();
  }

  private lineFor(result: RowResult): string {
    return `${JSON.stringify({ version: FORMAT_VERSION, flow: this.flow, ...result })}\n`;
  }

  private compact(): void {
    const results = [...this.results.values()].sort((a, b) => a.row - b.row);
    replaceFile(this.path, results.map((result) => this.lineFor(result)).join(""));
  }

  private read(line: string, number: number, isLast: boolean): void {
    const refuse = (why: string, fix = "Give --results another file, which runs every row anew.") =>
      new Failure("refused", `${this.path}, line ${number}, ${why}`, fix);
    let parsed: { version?: unknown; flow?: unknown } | null;
    try {
      parsed = JSON.parse(line);
    } catch (cause) {
      // A kill cuts only the last line short. The line before it still says that the row was under way.
      if (!isLast || !'{"version"'.startsWith(line.slice(0, 10))) throw refuse("is no result of a flow");
      logDropped("reading the last result", cause);
      return;
    }
    const { version, flow, ...result } = parsed ?? {};
    if (version !== FORMAT_VERSION || typeof flow !== "string")
      throw refuse(`is no result of version ${FORMAT_VERSION}`);
    if (flow !== this.flow) throw refuse(`is a result of the flow ${shorten(flow, 100)}`);
    const { data, error } = storedResult.safeParse(result);
    if (error)
      throw refuse(`has no usable \`${String(error.issues[0]?.path[0])}\``, "Correct it. --retry runs a row again.");
    this.results.set(data.key, data);
  }
}
