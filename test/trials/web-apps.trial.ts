// A whole job in each of several real web apps, by labels alone, while one core is kept busy. Needs pip and Node.
import { testJobs } from "./jobs/runner.ts";
import * as django from "./web-apps/django/job.ts";
import * as fava from "./web-apps/fava/job.ts";
import * as gitea from "./web-apps/gitea/job.ts";
import * as jupyterlab from "./web-apps/jupyterlab/job.ts";
import * as nodeRed from "./web-apps/node-red/job.ts";
import { startApp } from "./web-apps/start.ts";
import * as streamlit from "./web-apps/streamlit/job.ts";

testJobs(
  { django, fava, gitea, jupyterlab, "node-red": nodeRed, streamlit },
  { start: (name) => startApp(name), busy: true },
);
