// A whole job in each of several real desktop apps, by labels alone, with the saved files as witness. Needs apt.

import { testJobs } from "./jobs/runner.ts";
import * as calc from "./native-apps/calc.ts";
import { prepareFiles } from "./native-apps/files.ts";
import * as gimp from "./native-apps/gimp.ts";
import * as gnumeric from "./native-apps/gnumeric.ts";
import * as inkscape from "./native-apps/inkscape.ts";
import * as jedit from "./native-apps/jedit.ts";
import * as keepassxc from "./native-apps/keepassxc.ts";
import * as sqlitebrowser from "./native-apps/sqlitebrowser.ts";
import * as thunar from "./native-apps/thunar.ts";
import * as writer from "./native-apps/writer.ts";

const JOBS = {
  calc,
  gimp,
  gnumeric,
  inkscape,
  jedit,
  keepassxc,
  sqlitebrowser,
  thunar,
  writer,
};

testJobs(JOBS, { start: prepareFiles });
