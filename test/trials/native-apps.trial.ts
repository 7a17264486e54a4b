// A whole job in each of several real desktop apps, by labels alone, with the saved files as witness. Needs apt.
import { testJobs } from "./jobs/runner.ts";
import { prepareFiles } from "./native-apps/files.ts";
import * as thunar from "./native-apps/thunar.ts";

const JOBS = {
  thunar,
};

testJobs(JOBS, { start: prepareFiles });
