import { randomUUID } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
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
  const api = async (path, method = "GET") => {
    const response = await fetch(`http://127.0.0.1:${port}/api/${path}?token=${token}`, { method });
    if (!response.ok) throw new Error(`JupyterLab answered ${method} ${path} with ${response.status}`);
    return response;
  };
  const reset = async () => {
    for (const { id } of await (await api("sessions")).json()) await api(`sessions/${id}`, "DELETE");
    const made = readdirSync(join(folder, "work")).filter((name) => name !== "sales.csv");
    for (const path of [".jupyter/lab/workspaces", ...made.map((name) => `work/${name}`)])
      rmSync(join(folder, path), { recursive: true, force: true });
  };
  return { command: [python, "-m", "jupyterlab", ...flags], path: `/lab?token=${token}`, reset };
}
