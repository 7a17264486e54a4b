// Runs a job many times over. A job has `steps(app)`, and `witness(app)`, which must come to `expected`.
import { expect, test } from "bun:test";
import { loadavg } from "node:os";
import { join } from "node:path";
import { makeHome, ROOT } from "../../support/glovebox.ts";

const FAILURES = join(ROOT, ".tools/trial-failures");
export const RUNS = Number(process.env.TRIAL_RUNS ?? 2);
if (!Number.isInteger(RUNS) || RUNS < 1) throw new Error("TRIAL_RUNS must be a whole number, 1 or more");
const INSTALL_MS = 600_000;
const RUN_MS = 300_000;

/** Keeps one core busy until it is disposed of, or this process ends. With TRIAL_NICE=19 it gives way to other work. */
function busyCore() {
  // Linux may share the processor between process sessions first, so it gets one of its own with the same niceness.
  const spin = `echo $0 >/proc/self/autogroup; while kill -0 ${process.pid}; do :; done`;
  const nice = process.env.TRIAL_NICE ?? "0";
  return Bun.spawn(["nice", "-n", nice, "sh", "-c", spin, nice], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore"],
  });
}

/** Saves the screen and its elements, and returns the picture's path. */
export async function saveScreen({ call }, name) {
  const { image, raw } = await call("screenshot", { format: "png" });
  if (!image) return `none: ${raw}`;
  const path = join(FAILURES, name);
  await Bun.write(`${path}.png`, image);
  await Bun.write(`${path}.json`, (await call("parse_screen", { compact: true, image: false })).raw);
  return `${path}.png`;
}

/** Resolves to what went wrong first, or to nothing. Each step is tried once. */
export async function firstFault({ call }, job, app) {
  let got;
  for (const [at, { tool, args: given, result }] of job.steps(app).entries()) {
    const args = typeof given === "function" ? given(got) : given;
    got = await call(tool, args);
    // An argument that the tool does not know is only warned of, and the step would then prove nothing.
    const ignored = got.warnings?.some((warning) => warning.includes("unknown argument"));
    if (ignored || !Bun.deepMatch(result, got)) return `step ${at + 1}, ${tool} ${JSON.stringify(args)}: ${got.raw}`;
  }
  try {
    expect(await job.witness(app)).toEqual(job.expected);
  } catch (error) {
    return `every step passed, but the app's data is wrong: ${error.message}`;
  }
}

/** Does a job on a new instance. Resolves to a report of its failure, or to nothing. */
async function runOnce({ app, home }, job, label, busy) {
  const glovebox = await home.serve();
  try {
    await using _load = busy ? busyCore() : undefined;
    const fault = await firstFault(glovebox, job, app);
    return fault && `${fault}\n  Screenshot: ${await saveScreen(glovebox, label)}`;
  } finally {
    await glovebox.close();
    await home.cli(["stop", "--all"]);
  }
}

/** Gives an app with clean data, and a home, for each run. An app that has `reset` keeps running, and keeps its home. */
export async function* cleanCopies(start, env = {}) {
  for (;;) {
    await using app = await start();
    const home = makeHome({ GLOVEBOX_DEBUG: process.env.GLOVEBOX_DEBUG ?? "0", ...env });
    try {
      yield { app, home };
      while (app.reset) {
        await app.reset();
        yield { app, home };
      }
    } finally {
      await home.close();
    }
  }
}

/** Prints each run as it ends, then the count. Resolves to the number of runs that passed. */
async function repeatJob(name, job, { start, busy, settings }) {
  let [run, passed, loads] = [0, 0, 0];
  for await (const copy of cleanCopies(() => start(name, job), settings)) {
    const begun = Date.now();
    const failure = await runOnce(copy, job, `${name}-${++run}`, busy);
    const [seconds, load] = [Math.round((Date.now() - begun) / 1000), loadavg()[0]];
    console.log(`${name}, run ${run} (${seconds} s, load ${load.toFixed(1)}): ${failure ?? "passed"}`);
    loads += load;
    if (!failure) passed++;
    if (run === RUNS) break;
  }
  console.log(`${name}: ${passed} of ${RUNS} runs passed, at a mean load of ${(loads / RUNS).toFixed(1)}`);
  return passed;
}

/** Declares a test for each job. `how.start` makes a fresh, disposable copy of its app, `how.busy` loads one core, and `how.settings` are glovebox's. */
export function testJobs(jobs, how) {
  test.each(Object.entries(jobs))(
    "the job in %s passes every run",
    async (name, job) => expect(await repeatJob(name, job, how)).toBe(RUNS),
    INSTALL_MS + RUNS * RUN_MS,
  );
}
