import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { pythonEnvironment } from "../../../support/outside.ts";

export async function jupyterlab({ port, folder }) {
  const python = pythonEnvironment(["jupyterlab==4.6.6", "ipykernel==7.4.0"]);
  const token = randomUUID();
  await Bun.write(join(folder, "work/sales.csv"), "city,amount\nRome,12\nParis,7\nRome,30\n");
  await Bun.write(
    join(folder, ".jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"),
    JSON.stringify({ fetchNews: "false", checkForUpdates: false }),
  );
  const flags = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    `--port=${port}`,
    "--ServerApp.port_retries=0",
    `--ServerApp.root_dir=${join(folder, "work")}`,
    `--IdentityProvider.token=${token}`,
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  return { command: [python, "-m", "jupyterlab", ...flags], path: `/lab?token=${token}` };
}
