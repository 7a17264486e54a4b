// The `run_flow` tool as a command, with what only a command does: a run for each row of a file, and a JUnit report.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ArgsDef } from "citty";
import { Presets, SingleBar } from "cli-progress";
import { EXIT_CODES, Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { withLock } from "../../base/system/lock.ts";
import { flowName, flowPath, readFlowText } from "../../flows/files.ts";
import { RowRunner } from "../../flows/rows/each.ts";
import { Journal, type RowResult, STATUSES } from "../../flows/rows/journal.ts";
import { junitReport } from "../../flows/rows/junit.ts";
import { type Row, readRows } from "../../flows/rows/table.ts";
import { parseArguments } from "../../pipeline/arguments.ts";
import { toolNamed } from "../../pipeline/step.ts";
import type { Args } from "../../pipeline/tool.ts";
import { TOOLSETS } from "../../tools/catalog.ts";
import { MAX_WAIT_MS, stepTools } from "../../tools/flows.ts";
import { type Command, log, requireWritable, STOP_SIGNALS } from "../command.ts";
import { argumentsFrom, commandTools, toolCommand } from "../tool-commands.ts";

/** In the place of the tool's own words, which are for an agent. */
const FOR_ONE: ArgsDef = {
  name: { type: "string", valueHint: "string", description: "A saved flow's name, or the path of a flow's file" },
  instance: {
    type: "string",
    valueHint: "integer",
    description: "Run on this instance. Default: one of the run's own",
  },
  resume: { type: "boolean", description: "Go on after a halt on --instance" },
  "from-step": { type: "string", valueHint: "integer", description: "The step to begin with, from 1" },
};
const FOR_ROWS: ArgsDef = {
  each: { type: "string", valueHint: "CSV", description: "Run once for each row. The columns are the parameters" },
  parallel: { type: "string", valueHint: "N", description: "How many rows run at once. Default: 1" },
  results: {
    type: "string",
    valueHint: "FILE",
    description: "One result a row, from which a run resumes. Default: beside the CSV",
  },
  retry: { type: "string", valueHint: "ROWS", description: "Also run these again: row numbers, halted or uncertain" },
  junit: { type: "string", valueHint: "FILE", description: "Write a JUnit report" },
};

const tool = toolNamed(TOOLSETS.flows ?? [], "run_flow");
const single = toolCommand(tool);
const textOf = (value: unknown) => (value === undefined ? undefined : String(value));

function parallelOf(written = "1", { max_instances }: Settings): number {
  if (/^[1-9]\d*$/.test(written) && Number(written) <= max_instances) return Number(written);
  throw new Failure(
    "usage",
    `--parallel is ${quote(written)}`,
    `Give 1 to ${max_instances}, or raise GLOVEBOX_MAX_INSTANCES.`,
  );
}

/** A row that has been begun is run again only where the person names it. */
function toRun(rows: Row[], known: Map<string, RowResult>, retry = ""): Row[] {
  const again = retry.split(/[\s,]+/).filter(Boolean);
  const unknown = again.find(
    (word) => !/^(halted|uncertain)$/.test(word) && !rows.some(({ number }) => String(number) === word),
  );
  if (unknown) throw new Failure("usage", `--retry names ${quote(unknown)}`, "Give row numbers, halted or uncertain.");
  return rows.filter(({ key, number }) => {
    const status = known.get(key)?.status ?? "not started";
    return status === "not started" || again.includes(status) || again.includes(String(number));
  });
}

/** The first Ctrl+C lets the rows that are under way end. The second stops them. */
async function runRows(runner: RowRunner, rows: Row[], parallel: number, keep: (result: RowResult) => void) {
  const stop = new AbortController();
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      if (runner.stopped || signal !== "SIGINT")
        stop.abort(new Failure("backend", "it was stopped on its way", "Look at the app."));
      else log.info("Stopping after the rows that are under way. Press Ctrl+C again to stop those too.");
      runner.stopped ??= "it was interrupted";
    });
  }
  const format = "{bar} {value}/{total} rows, {eta_formatted} left";
  const bar = process.stderr.isTTY
    ? new SingleBar({ format, clearOnComplete: true }, Presets.shades_classic)
    : undefined;
  bar?.start(rows.length, 0);
  let ended = 0;
  const note = (result: RowResult, isFinal: boolean) => {
    keep(result);
    if (!isFinal) return;
    bar?.update(++ended);
    if (!bar) log.info(`[${++ended}/${rows.length}] ${result.row ? `row ${result.row}: ` : ""}${result.status}`);
  };
  await runner.run(rows, parallel, note, stop.signal).finally(() => bar?.stop());
}

function report(results: RowResult[], { stopped }: RowRunner, resultsPath: string | undefined, json: boolean): number {
  const counts = STATUSES.map((status) => [status, results.filter((one) => one.status === status).length] as const);
  const ok = results.every(({ status }) => status === "done");
  for (const { row, status, error, image } of results.filter(
    (one) => one.status === "halted" || one.status === "uncertain",
  ))
    log.warn(`${row ? `Row ${row} is` : "It is"} ${status}: ${error}${image ? ` (${image})` : ""}`);
  if (stopped)
    log.warn(`The run was stopped: ${stopped}. The same command goes on with the rows that were not started.`);
  const summary = { ok, action: "run_flow", rows: results.length, ...Object.fromEntries(counts), results: resultsPath };
  const said = counts.flatMap(([status, count]) => (count ? `${count} ${status}` : [])).join(", ");
  console.log(json ? JSON.stringify(summary) : `${said}${resultsPath ? `. Results: ${resultsPath}` : ""}`);
  return ok ? 0 : EXIT_CODES.refused;
}

async function runMany(given: { _: string[] } & Args, settings: Settings): Promise<number> {
  const { name, params, instance, resume, from_step, run } = parseArguments(tool, await argumentsFrom(tool, given), []);
  if (instance !== undefined || resume || from_step !== undefined || run)
    throw new Failure(
      "usage",
      "--each and --junit run a whole flow on instances of its own",
      "Leave the other flags out.",
    );
  const [csv, junit] = [textOf(given.each), textOf(given.junit)].map((path) => path && resolve(path));
  if (junit) requireWritable(junit, "--junit");
  const parallel = parallelOf(textOf(given.parallel), settings);
  const path = flowPath(settings, String(name), true);
  const flow = flowName(path);
  const resultsPath = csv && resolve(textOf(given.results) ?? `${csv.replace(/\.\w+$/, "")}.${flow}.jsonl`);
  const source = {
    path,
    text: readFlowText(settings, path),
    params: Object(params),
    pictures: `${resultsPath ?? junit}.halts`,
  };
  const runner = new RowRunner(settings, stepTools(TOOLSETS.desktop ?? [], commandTools(settings)), source);
  const warnings: string[] = [];
  const rows = csv ? readRows(csv, Object.keys(runner.flow.params), warnings) : [{ number: 0, key: "", params: {} }];
  runner.check(rows);
  const defaulted = Object.keys(runner.flow.params).filter(
    (one) => csv && !Object.hasOwn({ ...source.params, ...rows[0]?.params }, one),
  );
  if (defaulted.length)
    warnings.push(`No column gives ${defaulted.join(", ")}, so every row has the flow's own value.`);
  for (const warning of warnings) log.warn(warning);

  return withLock(resultsPath ?? `${process.pid}`, async () => {
    const journal = resultsPath ? new Journal(resultsPath, flow) : undefined;
    if (rows[0]) journal?.requireColumns(Object.keys(runner.resultFor(rows[0], "not started").params));
    const known = journal?.results ?? new Map<string, RowResult>();
    const waiting = toRun(rows, known, textOf(given.retry));
    if (waiting.length < rows.length)
      log.info(`${rows.length - waiting.length} rows have a result already, and are not run again.`);
    await runRows(runner, waiting, parallel, (result) =>
      journal ? journal.note(result) : known.set(result.key, result),
    );
    const results = rows.map((row) => ({
      ...(known.get(row.key) ?? runner.resultFor(row, "not started")),
      row: row.number,
    }));
    for (const result of results) known.set(result.key, result);
    journal?.close();
    if (junit) writeFileSync(junit, junitReport(flow, results));
    return report(results, runner, resultsPath, given.json === true);
  });
}

const { run: _, cancel: __, "wait-ms": ___, ...ownArgs } = single.args;

export const runFlow: Command = {
  description: "Replay a saved flow, or a file of one, once or for each row of a CSV file",
  args: { ...ownArgs, ...FOR_ONE, ...FOR_ROWS },
  positionals: single.positionals,
  run(given, settings, flags) {
    const forRows = ["parallel", "results", "retry"].find((flag) => given[flag] !== undefined);
    if (forRows && given.each === undefined)
      throw new Failure("usage", `--${forRows} needs --each`, "Give --each a CSV file.");
    if (given.each !== undefined || given.junit !== undefined) return runMany(given, settings);
    // A run would end with this command, so it is waited for.
    return single.run(Object.assign(given, { "wait-ms": String(MAX_WAIT_MS) }), settings, flags);
  },
};
