// Runs a flow once for each of some rows, each on an instance of its own.
import { join } from "node:path";
import { Failure } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Reply, Tool } from "../../pipeline/tool.ts";
import { type ParsedFlow, parseFlow } from "../format.ts";
import { checkFlow, valuesFor } from "../plan.ts";
import { FlowRun } from "../run.ts";
import type { Values } from "../template.ts";
import type { RowResult } from "./journal.ts";
import type { Row } from "./table.ts";

/** After so many halts in a row, the fault is taken to be the flow's or the app's, and the other rows are spared. */
export const MAX_HALTS_IN_A_ROW = 5;

export class RowRunner {
  readonly flow: ParsedFlow;
  /** Why no further row is begun. */
  stopped: string | undefined;
  private haltsInARow = 0;

  constructor(
    private readonly settings: Settings,
    private readonly tools: Tool[],
    private readonly source: { path: string; text: string; params: Values; pictures: string },
  ) {
    this.flow = parseFlow(source.text, source.path);
  }

  /** Refuses before anything is done, if any row could not be run. */
  check(rows: Row[]): void {
    for (const row of rows) {
      try {
        checkFlow(this.flow, this.tools, this.valuesOf(row));
      } catch (cause) {
        const { code, message, fix } = Failure.from(cause);
        throw new Failure(code, row.number ? `for row ${row.number}: ${message}` : message, fix);
      }
    }
  }

  resultFor({ number, key, params }: Row, status: RowResult["status"]): RowResult {
    const shown = Object.entries(params).filter(([name]) => this.flow.params[name] !== undefined);
    return { row: number, key, status, params: Object.fromEntries(shown) };
  }

  /** `note` hears of each row twice: as uncertain before it begins, and then of its result. */
  async run(rows: Row[], parallel: number, note: (result: RowResult, isFinal: boolean) => void, signal: AbortSignal) {
    const waiting = rows.toReversed();
    const work = async () => {
      for (let row = waiting.pop(); row && !this.stopped; row = waiting.pop()) {
        note({ ...this.resultFor(row, "uncertain"), error: "it was under way when the run was stopped" }, false);
        const result = await this.runRow(row, signal);
        note(result, true);
        this.haltsInARow = result.status === "done" ? 0 : this.haltsInARow + 1;
        if (result.status === "not started") this.stopped ??= result.error;
        if (this.haltsInARow >= MAX_HALTS_IN_A_ROW)
          this.stopped ??= `${MAX_HALTS_IN_A_ROW} rows halted one after another`;
      }
    };
    const stopOn = (cause: unknown) => {
      this.stopped ??= Failure.from(cause).message;
    };
    await Promise.all(Array.from({ length: parallel }, () => work().catch(stopOn)));
  }

  private valuesOf({ params }: Row): Values {
    return valuesFor(this.flow, { ...this.source.params, ...params });
  }

  private async runRow(row: Row, signal: AbortSignal): Promise<RowResult> {
    const { path, text, pictures } = this.source;
    const start = { path, original: text, text, at: 0, done: false, params: this.valuesOf(row), outputs: {} };
    // The instance ends with this process, however that ends.
    const settings = { ...this.settings, cleanup_on_exit: true };
    const run = new FlowRun(settings, this.tools, { ...start, ownsInstance: true, alwaysCloses: true });
    const begun = performance.now();
    const [ended] = await Promise.allSettled([run.run(signal)]);
    const common = {
      elapsed_ms: Math.round(performance.now() - begun),
      warnings: run.warnings.length ? run.warnings : undefined,
    };
    if (ended.status === "fulfilled")
      return { ...this.resultFor(row, "done"), outputs: ended.value.outputs, ...common };
    const { message, details } = Failure.from(ended.reason);
    const { status, step, outputs, picture }: Reply & Pick<RowResult, "step" | "outputs"> = details;
    const image = picture && join(pictures, `row-${row.number}.${picture.format}`);
    if (picture && image) replaceFile(image, picture.bytes);
    const known = status === "halted" || status === "not started" ? status : "uncertain";
    return { ...this.resultFor(row, known), step, outputs, error: message, image, ...common };
  }
}
