import { join } from "node:path";
import { pythonEnvironment } from "../../../support/outside.ts";

export function django({ port }) {
  const python = pythonEnvironment(["django==5.2.20"]);
  return { command: [python, join(import.meta.dirname, "serve.py"), `127.0.0.1:${port}`], path: "/admin/" };
}
