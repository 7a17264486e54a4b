// The commands that read an action log. They work after the instance has ended.
import { join, resolve } from "node:path";
import { Failure, quote } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { localTime } from "../../base/text.ts";
import { listRuns, readSteps, runsFolder, type Step } from "../../protocol/steps.ts";
import { defineCommand, log as notice, printable, requireWritable } from "../command.ts";
import { instanceNumber } from "./instances.ts";

const RUN = {
  instance: { type: "positional", required: false, description: "The instance's number" },
  back: { type: "string", default: "0", description: "How many runs with this number to go back, up to 4" },
} as const;

async function findRun(args: { instance?: string; back: string }, settings: Settings) {
  if (!/^\d{1,3}$/.test(args.back))
    throw new Failure("usage", `--back is ${quote(args.back)}`, "Give 0 for the latest run, or 1 for the one before.");
  const instance = await instanceNumber(args.instance, settings);
  const runs = runsFolder(settings.folders.logs, instance);
  const kept = listRuns(runs);
  if (kept.length === 0)
    throw new Failure(
      "not-found",
      `instance ${instance} has no log: it has never run`,
      "See `glovebox list-instances`.",
    );
  const run = kept[Number(args.back)];
  if (run === undefined)
    throw new Failure("not-found", "no run that old is kept", `Give --back ${kept.length - 1} at most.`);
  const folder = join(runs, String(run));
  return { instance, folder, steps: readSteps(folder) };
}

function lineOf({ at, by, action, detail, ok, error, ms }: Step): string {
  const words = [action, detail, by === "agent" && `[${ms} ms]`, !ok && `FAILED ${error}`].filter(Boolean).join(" ");
  return printable(`${localTime(Date.parse(at)).replace("T", " ")}  ${by.padEnd(8)}  ${words}`.replaceAll("\n", " "));
}

export const log = defineCommand({
  description: "List what was done to an instance, with typed text reduced to its length",
  args: { ...RUN, json: { type: "boolean", description: "Print one JSON object a line" } },
  async run(args, settings) {
    const { steps } = await findRun(args, settings);
    const lines = steps.map((step) => `${args.json ? JSON.stringify(step) : lineOf(step)}\n`);
    await new Promise((done) => process.stdout.write(lines.join(""), done));
  },
});

export const trace = defineCommand({
  description: "Write an instance's steps and screens as one HTML replay",
  args: { ...RUN, out: { type: "string", valueHint: "FILE", description: "Default: glovebox-trace-N.html" } },
  async run(args, settings) {
    const { instance, folder, steps } = await findRun(args, settings);
    const path = requireWritable(resolve(args.out ?? `glovebox-trace-${instance}.html`));
    const screens = (await import("../../viewer/trace.ts")).writeTrace(path, folder, instance, steps);
    if (screens === 0) notice.warn("It has no screens. They are kept for the calls made with GLOVEBOX_TRACE=1.");
    else
      notice.success(
        `Wrote ${steps.length} steps and ${screens} screens. Screens show whatever was typed in the clear.`,
      );
    console.log(path);
  },
});
