// What a pod keeps, and what it lets go, when its link or its supervisor is lost. The cluster is the stand-in.
import { afterAll, afterEach, beforeAll, expect, test } from "bun:test";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Link } from "../../src/protocol/link.ts";
import { PROTOCOL } from "../../src/protocol/supervisor.ts";
import { Cluster } from "../../src/runtimes/kubernetes/cluster.ts";
import { exec } from "../../src/runtimes/kubernetes/exec.ts";
import { eventually } from "../support/glovebox.ts";
import { inspect } from "../support/processes.ts";
import { startRelay } from "../support/relay.ts";
import { startStandInCluster } from "../support/stand-in-cluster.ts";
import { openSocket, startView } from "../support/viewer.ts";
import { TERMINAL } from "./pod-suite.ts";

let cluster, home, relay;
beforeAll(async () => {
  cluster = await startStandInCluster();
});
afterAll(() => cluster.remove());
afterEach(async () => {
  relay.refuses = false;
  await home.close();
  relay.close();
  for (const { metadata } of await cluster.pods()) await cluster.deletePod(metadata.name);
});

async function launch(settings = {}) {
  relay = await startRelay(cluster.port);
  const usual = { GLOVEBOX_TOOLS: "desktop,workspace,flows", GLOVEBOX_VISION: "none" };
  home = cluster.newHome({ ...usual, ...settings }, `https://127.0.0.1:${relay.port}`);
  const server = await home.serve();
  await server.ok("launch_app", TERMINAL);
  return server;
}

/** Leaves what a restart of the server's machine does. */
async function loseSupervisor() {
  const instance = inspect(home, 2);
  process.kill(instance.pid(/__supervisor/), "SIGKILL");
  await instance.ended();
  rmSync(instance.folder, { recursive: true });
}

test("a dropped link closes the pod's connections, and a frozen display does not make it the desktop's end", async () => {
  const host = createServer();
  await once(host.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${host.address().port}`;
  const server = await launch({ GLOVEBOX_ALLOW: address });
  const connected = once(host, "connection");
  const asked = server.fails("terminal_execute", { command: `curl -s http://${address}/` });
  const [socket] = await connected;
  socket.resume();
  relay.cut();
  await asked;
  await eventually(() => socket.destroyed, "the host's connection closes");
  host.close();

  // A pod sees only its own processes.
  const display = Number((await server.ok("terminal_execute", { command: "pidof Xvfb" })).stdout);
  await server.ok("terminal_execute", { command: `kill -STOP ${display}` });
  expect((await server.fails("screenshot")).error).toContain("frozen");
  relay.cut();
  await eventually(async () => {
    const { ok, code } = await server.call("terminal_execute", { command: `kill -CONT ${display}` });
    return ok || code === "not-found";
  });
  await server.ok("screenshot");
});

test("a desktop with no supervisor is listed, guarded and taken over once, and a flow says what was forgotten", async () => {
  await (await launch({ GLOVEBOX_ALLOW: "example.com" })).close();
  await loseSupervisor();
  const view = await startView(home.env, ["--no-open"]);
  try {
    const page = await openSocket(view.url);
    const { instances } = await eventually(() => page.messages.find(({ type }) => type === "instances"));
    page.close();
    expect(instances).toMatchObject([{ instance: 2 }]);
  } finally {
    await view.stop();
  }

  await loseSupervisor();
  const narrower = await home.cli(["close-instance", "--instance", "2"], { GLOVEBOX_ALLOW: "example.org" });
  expect(narrower.stderr).toContain("was started with example.com allowed");

  await loseSupervisor();
  const rivals = await Promise.all([1, 2, 3].map(() => home.cli(["get-screen-size", "--instance", "2"])));
  expect(rivals.map(({ code }) => code)).toEqual([0, 0, 0]);
  await eventually(() => inspect(home, 2).processes.length === 1, "the other supervisors exit");

  const server = await home.serve();
  await server.ok("press_keys", { keys: "Return", instance: 2 });
  const { warnings } = await server.ok("save_flow", { name: "rest", instance: 2 });
  expect(warnings.join()).toContain("any before it are forgotten");

  relay.refuses = true;
  relay.cut();
  expect((await home.cli(["stop", "2"])).stderr).toContain("its desktop could not be removed");
});

test("a guest starts no second desktop, as it would be asked to after a restart's `stop` was lost", async () => {
  await launch();
  const records = join(home.env.GLOVEBOX_HOME, "profiles/remote");
  const { address, pass } = JSON.parse(readFileSync(join(records, readdirSync(records)[0]), "utf8"));
  const attach = async () => {
    const { stdout, stdin } = await exec(new Cluster(address.cluster), address.name, []);
    const link = new Link(stdout, stdin);
    await link.call("attach", { protocol: PROTOCOL, pass });
    return link;
  };
  const supervisor = inspect(home, 2).pid(/__supervisor/);
  process.kill(supervisor, "SIGSTOP");
  try {
    const started = (await attach()).call("start", { protocol: PROTOCOL });
    expect(await started.catch(({ message }) => message)).toBe("the guest already runs another desktop");
  } finally {
    process.kill(supervisor, "SIGCONT");
  }
});

test("a damaged record frees its instance's number, and a later release's keeps it", async () => {
  const server = await launch();
  await loseSupervisor();
  const records = join(home.env.GLOVEBOX_HOME, "profiles/remote");
  const [damaged] = readdirSync(records);
  truncateSync(join(records, damaged), 100);
  writeFileSync(join(records, "3-0123456789ab.json"), '{"version":2}');
  expect((await server.ok("launch_app", TERMINAL)).instance).toBe(2);
  expect((await server.ok("launch_app", TERMINAL)).instance).toBe(4);
  expect(readdirSync(records)).toContain(`${damaged}.damaged`);
});

test("a launch outlasts a clash in counting the quota, and deletes the pods that never started", async () => {
  cluster.refusals.push([409, 'Operation cannot be fulfilled on resourcequotas "team": the object has been modified']);
  const server = await launch();
  const [stuck] = await cluster.pods();
  stuck.status.phase = "Pending";
  stuck.metadata.creationTimestamp = new Date(Date.now() - 3_600_000);
  await server.ok("launch_app", TERMINAL);
  await eventually(async () => !(await cluster.pods()).includes(stuck), "the stuck pod is deleted");
  expect(await cluster.pods()).toHaveLength(1);
});
