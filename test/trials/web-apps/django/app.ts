import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pythonEnvironment } from "../../../support/outside.ts";

export function django({ port, folder }) {
  const python = pythonEnvironment(["django==5.2.20"]);
  const reset = () => copyFileSync(join(folder, "seeded.sqlite3"), join(folder, "shop.sqlite3"));
  return { command: [python, join(import.meta.dirname, "serve.py"), `127.0.0.1:${port}`], path: "/admin/", reset };
}
