import { existsSync } from "node:fs";
import { join } from "node:path";
import { PATH, ROOT } from "./glovebox.ts";

/** The command, in test/support/bin, that starts it offline. */
export const FIREFOX = "firefox-esr";

/** Debian's Firefox, or else conda-forge's, which test/run.sh installs where apt has only a snap. */
export function firefox() {
  const path =
    Bun.which("firefox-esr", { PATH: PATH.replace(/^.*?:/, "") }) ?? join(ROOT, ".tools/firefox/bin/firefox");
  if (!existsSync(path)) throw new Error("The tests have no Firefox. Run test/run.sh, which installs it.");
  return path;
}
