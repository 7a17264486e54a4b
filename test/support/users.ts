import { chownSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, makeHome, run } from "./glovebox.ts";

export const IS_ROOT = process.getuid() === 0;
const NOBODY = 65_534;

/** A home whose commands and servers run as an ordinary user: `uid` where the tests run as root, else their own. */
export function makeUserHome(extra = {}, uid = NOBODY) {
  if (!IS_ROOT) return makeHome(extra);
  const home = makeHome({ XDG_CACHE_HOME: "", ...extra });
  // The checkout may lie where only root can go.
  const binary = join(home.folder, "glovebox");
  copyFileSync(BINARY, binary);
  chownSync(home.folder, uid, uid);
  const become = ["setpriv", `--reuid=${uid}`, `--regid=${uid}`, "--clear-groups", "env", "--chdir=/"];
  const cli = (args, more = {}) => run([...become, binary, ...args], { ...home.env, ...more });
  return {
    ...home,
    become,
    cli,
    serve: (more = {}) => home.serve(more, [...become, binary]),
    async close() {
      await Promise.all([cli(["stop", "--all"]), cli(["vision-service", "stop"])]);
      await home.close();
    },
  };
}
