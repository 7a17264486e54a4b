// Starts a fresh copy of an app on loopback. As a command: bun test/trials/web-apps/start.ts APP [PORT]
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually, ROOT } from "../../support/glovebox.ts";
import { django } from "./django/app.ts";
import { fava } from "./fava/app.ts";
import { gitea } from "./gitea/app.ts";
import { jupyterlab } from "./jupyterlab/app.ts";
import { nodeRed } from "./node-red/app.ts";
import { streamlit } from "./streamlit/app.ts";

/**
 * Each installs its app on first use, seeds `folder`, and returns the server's command and the first page's path.
 * One that also returns `reset`, which puts the running server's data back as seeded, is started once for all runs.
 */
const APPS = { django, fava, gitea, jupyterlab, "node-red": nodeRed, streamlit };

function freePort() {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}

/** Resolves once the app answers. Its data and `server.log` are in `folder`, which disposal deletes. */
export async function startApp(name, port = freePort()) {
  if (!APPS[name]) throw new Error(`There is no app ${name}. Name one of: ${Object.keys(APPS).join(", ")}`);
  await using stack = new AsyncDisposableStack();
  const folder = mkdtempSync(`/tmp/glovebox-${name}-`);
  stack.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const { command, path, reset } = await APPS[name]({ port, folder });
  const logFile = join(folder, "server.log");
  const log = openSync(logFile, "w");
  const env = {
    HOME: folder,
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    PYTHONPYCACHEPREFIX: join(ROOT, ".tools/pycache"),
  };
  const server = Bun.spawn(command, { cwd: folder, env, stdio: ["ignore", log, log] });
  stack.defer(async () => {
    server.kill();
    await server.exited;
  });
  const url = `http://127.0.0.1:${port}${path}`;
  const answers = () => {
    if (server.exitCode !== null) throw new Error(`${name} ended:\n${readFileSync(logFile, "utf8")}`);
    return fetch(url).then(
      ({ ok }) => ok,
      () => false,
    );
  };
  await eventually(answers, `${name} answers at ${url}`, 180_000);
  return Object.assign(stack.move(), { url, folder, reset });
}

if (import.meta.main) {
  const [name, port] = process.argv.slice(2);
  const interrupted = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  await using app = await startApp(name, port && Number(port));
  console.log(`${name} is at ${app.url}, with its data in ${app.folder}. To stop it: kill ${process.pid}`);
  await interrupted;
}
