// A whole job in each of several real web apps, by labels alone, while one core is kept busy. Needs pip and Node.
import { expect, test } from "bun:test";
import * as django from "./web-apps/django/job.ts";
import * as jupyterlab from "./web-apps/jupyterlab/job.ts";
import * as nodeRed from "./web-apps/node-red/job.ts";
import { repeatJob } from "./web-apps/runner.ts";
import * as streamlit from "./web-apps/streamlit/job.ts";

const RUNS = Number(process.env.TRIAL_RUNS ?? 2);
if (!Number.isInteger(RUNS) || RUNS < 1) throw new Error("TRIAL_RUNS must be a whole number, 1 or more");
const INSTALL_MS = 600_000;
const RUN_MS = 300_000;

test.each(Object.entries({ django, jupyterlab, "node-red": nodeRed, streamlit }))(
  "the job in %s passes every run",
  async (name, job) => expect(await repeatJob(name, job, RUNS)).toBe(RUNS),
  INSTALL_MS + RUNS * RUN_MS,
);
