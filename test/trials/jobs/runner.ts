// Runs a job many times over. A job has `steps(app)`, and `witness(app)`, which must come to `expected`.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { makeHome, ROOT } from "../../support/glovebox.ts";

const FAILURES = join(ROOT, ".tools/trial-failures");
const RUNS = Number(process.env.TRIAL_RUNS ?? 2);
if (!Number.isInteger(RUNS) || RUNS < 1) throw new Error("TRIAL_RUNS must be a whole number, 1 or more");
const INSTALL_MS = 600_000;
const RUN_MS = 300_000;

/** Keeps one core busy until it is disposed of, or this process ends. */
function busyCore() {
  const spin = `while kill -0 ${process.pid}; do :; done`;
  return Bun.spawn(["sh", "-c", spin], { stdio: ["ignore", "ignore", "ignore"] });
}

/** Saves the screen and its elements, and returns the picture's path. */
async function saveScreen({ call }, name) {
  const { image, raw } = await call("screenshot", { format: "png" });
  if (!image) return `none: ${raw}`;
  const path = join(FAILURES, name);
  await Bun.write(`${path}.png`, image);
  await Bun.write(`${path}.json`, (await call("parse_screen", { compact: true, image: false })).raw);
  return `${path}.png`;
}

/** Resolves to what went wrong first, or to nothing. Each step is tried once. */
async function firstFault({ call }, job, app) {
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

/** Does a job on a new copy of its app, on a new instance. Resolves to a report of its failure, or to nothing. */
async function runOnce(name, job, run, { start, busy }) {
  await using app = await start(name, job);
  const home = makeHome();
  try {
    const glovebox = await home.serve();
    await using _load = busy ? busyCore() : undefined;
    const fault = await firstFault(glovebox, job, app);
    return fault && `Run ${run}: ${fault}\n  Screenshot: ${await saveScreen(glovebox, `${name}-${run}`)}`;
  } finally {
    await home.close();
  }
}

/** Prints each failure as it happens, then the count. Resolves to the number of runs that passed. */
async function repeatJob(name, job, how) {
  let passed = 0;
  for (let run = 1; run <= RUNS; run++) {
    const failure = await runOnce(name, job, run, how);
    if (failure) console.log(failure);
    else passed++;
  }
  console.log(`${name}: ${passed} of ${RUNS} runs passed`);
  return passed;
}

/** Declares a test for each job. `how.start` makes a fresh, disposable copy of its app, and `how.busy` loads one core. */
export function testJobs(jobs, how) {
  test.each(Object.entries(jobs))(
    "the job in %s passes every run",
    async (name, job) => expect(await repeatJob(name, job, how)).toBe(RUNS),
    INSTALL_MS + RUNS * RUN_MS,
  );
}
