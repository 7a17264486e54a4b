// A whole job in each of several real desktop apps, by labels alone, with the saved files as witness. Needs apt.

import { testJobs } from "./jobs/runner.ts";
import * as calc from "./native-apps/calc.ts";
import { prepareFiles } from "./native-apps/files.ts";
import * as thunar from "./native-apps/thunar.ts";
import * as writer from "./native-apps/writer.ts";

const JOBS = {
  calc,
  thunar,
  writer,
};

testJobs(JOBS, { start: prepareFiles });
