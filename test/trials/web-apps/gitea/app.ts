import { execFileSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { condaPackage } from "../../../support/outside.ts";
import { IS_ROOT } from "../../../support/users.ts";

export const PASSWORD = "trial-password";
/** Gitea does not run as root. */
const AS_USER = IS_ROOT ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : [];

const settings = (port, folder) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
[git]
PATH = /usr/bin/git
[cron.update_checker]
ENABLED = false
`;

export function gitea({ port, folder }) {
  // The checkout may lie where only root can go.
  const program = join(folder, "gitea");
  copyFileSync(join(condaPackage("gitea", "1.25.5"), "bin/gitea"), program);
  const config = join(folder, "app.ini");
  writeFileSync(config, settings(port, folder));
  if (IS_ROOT) execFileSync("chown", ["-R", "65534:65534", folder]);
  const command = [...AS_USER, program, "--work-path", folder, "--config", config];
  const run = (...args) =>
    execFileSync(command[0], [...command.slice(1), ...args], { cwd: folder, env: { HOME: folder }, stdio: "pipe" });
  run("migrate");
  const account = ["--username", "ana", "--password", PASSWORD, "--email", "ana@example.com"];
  run("admin", "user", "create", ...account, "--must-change-password=false");
  writeFileSync(join(folder, "trace.txt"), "Error: no such order");
  const reset = () =>
    fetch(`http://127.0.0.1:${port}/api/v1/repos/ana/shop`, {
      method: "DELETE",
      headers: { authorization: `Basic ${btoa(`ana:${PASSWORD}`)}` },
    });
  return { command: [...command, "web"], path: "/user/login", reset };
}
