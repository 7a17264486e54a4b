// The main page tests on Firefox. test/trials/firefox.trial.ts has the rest.
import { describeOnFirefox } from "./setup.ts";

describeOnFirefox(["browser", "busy-pages", "filling"]);
