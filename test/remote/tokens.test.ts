// An instance's token, against every tool and resource. The instances are sandboxes, so that files are kept apart too.
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TOOLSETS } from "../../src/tools/catalog.ts";
import { connectHttp, homeWithoutHost, INITIALIZE, RECORDER, startHttp, typedInto } from "../support/front-end.ts";
import { eventually } from "../support/glovebox.ts";
import { inspect } from "../support/processes.ts";
import { setSecret } from "../support/secrets.ts";
import { serveSite } from "../support/site.ts";
import { openSocket } from "../support/viewer.ts";

setDefaultTimeout(120_000);
const site = serveSite({
  "/": `<title>Shop</title><p>Some words</p><input type=file>
    <label>Name <input></label><label>Password <input type=password oninput="report('password', value)"></label>
    <button onclick="report('saved')">Save</button>`,
});
const home = homeWithoutHost({ GLOVEBOX_ISOLATION: "sandbox", GLOVEBOX_ALLOW: new URL(site.origin).host });
const state = (...names) => join(home.env.GLOVEBOX_HOME, ...names);
/** In the name of everything that no token here is given. */
const HIDDEN = "zebra";
const DENIED = Symbol("not offered");
const POINT = { x: 400, y: 450 };
const ALL_TOOLS = new Map(Object.values(TOOLSETS).flatMap((tools) => tools.map((tool) => [tool.name, tool])));

/** A call of each tool that works on the token's instance. A new tool needs a row, and `DENIED` until it is allowed. */
const CALLS = {
  status: {},
  list_instances: {},
  write_file: { path: "note.txt", content: "one" },
  edit_file: { path: "note.txt", old_text: "one", new_text: "two" },
  read_file: { path: "note.txt" },
  terminal_execute: { command: "ps ax; ls -a . .. ~" },
  list_files: {},
  browser: { action: "text" },
  parse_screen: { source: "a11y", image: false },
  screenshot: {},
  get_screen_size: {},
  window_info: {},
  click_element: { text: "Save" },
  fill: { label: "Name", value: "Ana" },
  read_element: { label: "Name" },
  select_text: { text: "Some words" },
  batch: { steps: ["status", "list_instances"].map((tool) => ({ tool, args: {} })) },
  click: POINT,
  double_click: POINT,
  move_mouse: POINT,
  drag: { x1: 400, y1: 450, x2: 420, y2: 450 },
  scroll: { amount: 1, direction: "down", ...POINT },
  type_text: { text: "a" },
  press_keys: { keys: "shift" },
  clipboard: {},
  wait_for_text: { text: "Save" },
  wait_for_stable: { interval_ms: 50 },
  wait_ms: { ms: 1 },
  upload_file: { filepath: "note.txt" },
  app_log: {},
  computer: { action: "cursor_position" },
  computer_ui: {},
  ask_person: { reason: "Log in", timeout_ms: 0 },
  browser_console: {},
  browser_network: {},
  browser_emulate: { reset: true },
  browser_inspect: { selector: "p" },
  browser_storage: {},
  browser_audit: { only: "timings" },
  list_flows: {},
  run_flow: { name: "look around" },
  launch_app: { command: "xterm -T First" },
  open_file: { filepath: "note.txt", app: "xterm -T Second -e tail -f" },
  manage_window: { action: "focus", window: "Shop" },
  // Its own test closes a token's instance.
  close_instance: undefined,
  save_flow: DENIED,
  glovebox_list: DENIED,
  glovebox_stat: DENIED,
  glovebox_search: DENIED,
  glovebox_aggregate: DENIED,
};

const FLOWS = {
  "look around": "  - list_instances: {}\n  - status: {}\n  - click_element: { text: Save }",
  login: "  - fill: { label: Password, secret: shop }",
  borrow: `  - fill: { label: Password, secret: ${HIDDEN}-pin }`,
  fork: "  - launch_app: { command: xterm, from: 3 }",
  mended: "  - click_element: { text: Store }",
  slow: "  - terminal_execute: { command: 'touch flow-begun; exec sleep 3001', timeout: 40 }",
  [`${HIDDEN}-job`]: "  - click_element: { text: Save }",
};

let http, owner, own, other, token, holder;
const clients = [];
async function connect(token) {
  clients.push(await connectHttp({ url: http.url, token }));
  return clients.at(-1);
}
async function issue(...args) {
  const { code, stdout, stderr } = await home.cli(["token", ...args.map(String)]);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return stdout.trim();
}
const running = async () => (await owner.call("list_instances")).instances.map(({ instance }) => instance);

/** One request to the test's own server. */
async function post(token, session = undefined, { url = http.url, method = "POST" } = {}) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...(session && { "mcp-session-id": session }),
  };
  const body = JSON.stringify({ jsonrpc: "2.0", ...(session ? { id: 1, method: "ping" } : INITIALIZE) });
  const response = await fetch(url, { method, headers, body: method === "POST" ? body : undefined });
  await response.text();
  return { status: response.status, session: response.headers.get("mcp-session-id") };
}

beforeAll(async () => {
  const root = join(home.folder, "data");
  for (const folder of [root, state("flows")]) mkdirSync(folder, { recursive: true });
  for (const [name, steps] of Object.entries(FLOWS))
    writeFileSync(state("flows", `${name}.yaml`), `version: 1\ntimeout_ms: 300\nsteps:\n${steps}\n`);
  await setSecret(home, "shop", "Xk29-granted", "--for", site.origin);
  await setSecret(home, `${HIDDEN}-pin`, "Qm71-withheld", "--for", site.origin);
  http = await startHttp({ ...home.env, GLOVEBOX_TOOLS: "all,data", GLOVEBOX_ROOT: root });
  owner = await connect(http.token);
  own = await owner.call("launch_app", { command: `chromium ${site.origin}`, size: "800x600" });
  other = await owner.call("launch_app", { command: RECORDER, name: HIDDEN, size: "400x300" });
  expect([own.instance, other.instance]).toEqual([2, 3]);
  await owner.call("wait_for_text", { text: "Save", instance: 2 });
  const flows = Object.keys(FLOWS).filter((name) => !name.includes(HIDDEN));
  token = await issue(2, "--secrets", "shop", "--flows", flows.join(", "));
  holder = await connect(token);
});
afterAll(async () => {
  await Promise.all(clients.map(({ client }) => client.close()));
  await http.close();
  await home.close();
  site.close();
});

test("only a hash is stored, in a private file with a version", () => {
  expect(token).toMatch(/^gbx_[\w-]{32}$/);
  const text = readFileSync(state("tokens.json"), "utf8");
  expect(JSON.parse(text)).toMatchObject({ version: 1, tokens: [{ sha256: hash("sha256", token), instance: 2 }] });
  expect(text).not.toContain(token.slice(4, 16));
  expect(statSync(state("tokens.json")).mode & 0o077).toBe(0);
});

test("every tool has a row, and only those that are not denied are offered", async () => {
  const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name).sort();
  expect(Object.keys(CALLS).sort()).toEqual([...ALL_TOOLS.keys()].sort());
  expect(await names(owner)).toEqual([...ALL_TOOLS.keys()].sort());
  expect(await names(holder)).toEqual((await names(owner)).filter((name) => CALLS[name] !== DENIED));
});

test.each(Object.keys(CALLS))("%s reaches the token's instance and no other", async (name) => {
  const args = CALLS[name];
  const asStep = (args) => holder.call("batch", { steps: [{ tool: name, args }] });
  if (args === DENIED) {
    for (const result of [await holder.call(name), await asStep({})])
      expect(result).toMatchObject({ ok: false, error: expect.stringContaining(`there is no tool "${name}"`) });
    return;
  }
  const takesInstance = "instance" in ALL_TOOLS.get(name).input.shape;
  if (args) {
    const result = await holder.call(name, args);
    expect(result).toMatchObject({ ok: true, instance: takesInstance ? 2 : null });
    expect(JSON.stringify(result)).not.toMatch(new RegExp(`${HIDDEN}|"instance":3`));
  }
  if (!takesInstance) return;
  const [refused, absent] = await Promise.all([3, 9].map((instance) => holder.call(name, { ...args, instance })));
  expect(refused).toMatchObject({ ok: false, code: "not-found" });
  expect(JSON.stringify(refused).replaceAll("3", "9")).toBe(JSON.stringify(absent));
  expect(await asStep({ ...args, instance: 3 })).toMatchObject({ ok: false, code: "usage" });
});

test("status and the lists hold what was granted, and nothing else", async () => {
  const { instances, secrets } = await holder.call("status");
  expect([instances.map(({ instance }) => instance), secrets.map(({ name }) => name)]).toEqual([[2], ["shop"]]);
  expect((await holder.call("list_instances")).count).toBe(1);
  expect((await holder.call("list_flows")).count).toBe(Object.keys(FLOWS).length - 1);
  const bare = await connect(await issue(2));
  expect([(await bare.call("status")).secrets, (await bare.call("list_flows")).flows]).toEqual([[], []]);
});

test("every resource shows the token's instance", async () => {
  const shows = {
    "computer://screen/current.png": ({ blob }) => Buffer.from(blob, "base64").readUInt32BE(16) === 800,
    "computer://screen/accessibility.json": ({ text }) => JSON.parse(text).instance === 2,
    "computer://guide/AGENTS.md": ({ text }) => text.startsWith("#"),
    "ui://glovebox/view.html": ({ text }) => !/127\.0\.0\.1:\d/.test(text),
  };
  const { resources } = await holder.client.listResources();
  expect(resources.map(({ uri }) => uri).sort()).toEqual(Object.keys(shows).sort());
  for (const [uri, isRight] of Object.entries(shows))
    expect([uri, isRight((await holder.client.readResource({ uri })).contents[0])]).toEqual([uri, true]);
});

test("no instance is started or forked, by a call, a batch or a flow", async () => {
  for (const from of [2, 3, HIDDEN, "nobody"]) {
    const args = { command: "xterm", from };
    expect((await holder.call("launch_app", args)).error).toContain("no instance can be started or forked");
    expect((await holder.call("batch", { steps: [{ tool: "launch_app", args }] })).code).toBe("refused");
  }
  expect((await holder.call("run_flow", { name: "fork" })).error).toContain("no instance can be started or forked");
  expect(await running()).toEqual([2, 3]);
});

test("the file tools reach neither the other instance's files nor the stores", async () => {
  writeFileSync(join(other.files_dir, "kept.txt"), "kept");
  for (const path of [join(other.files_dir, "kept.txt"), state("secrets.json"), state("tokens.json")]) {
    expect(existsSync(path)).toBe(true);
    expect((await holder.call("read_file", { path })).ok).toBe(false);
    expect((await holder.call("upload_file", { filepath: path })).ok).toBe(false);
    expect((await holder.call("terminal_execute", { args: ["cat", path] })).stdout).toBe("");
  }
});

test("only a granted secret is typed, by fill, in a batch or in a flow", async () => {
  const fill = (secret) => ({ label: "Password", secret });
  const [withheld, absent] = [await holder.call("fill", fill(`${HIDDEN}-pin`)), await holder.call("fill", fill("x"))];
  expect([withheld.code, withheld.error.replace(`${HIDDEN}-pin`, "x")]).toEqual(["refused", absent.error]);
  expect((await holder.call("batch", { steps: [{ tool: "fill", args: fill(`${HIDDEN}-pin`) }] })).code).toBe("refused");
  expect((await holder.call("run_flow", { name: "borrow" })).error).toContain("there is no secret");
  expect(site.all("password")).toEqual([]);
  expect(await holder.call("run_flow", { name: "login" })).toMatchObject({ status: "done", instance: 2 });
  await eventually(() => site.all("password").at(-1) === "Xk29-granted");
});

test("a flow that was not granted is as one that does not exist, and no flow's file changes", async () => {
  for (const tool of ["run_flow", "list_flows"])
    for (const name of [`${HIDDEN}-job`, `${HIDDEN}-job.yaml`, "zebr-job"])
      expect(await holder.call(tool, { name })).toMatchObject({ error: `this token has no flow "${name}"` });
  expect((await holder.call("run_flow", { name: state("flows", `${HIDDEN}-job.yaml`) })).code).toBe("usage");

  expect((await holder.call("run_flow", { name: "mended" })).status).toBe("halted");
  await holder.call("click_element", { text: "Save" });
  const done = await holder.call("run_flow", { name: "mended", resume: true });
  expect(done).toMatchObject({ status: "done", diff: expect.stringContaining("Save") });
  expect(readdirSync(state("flows")).length).toBe(Object.keys(FLOWS).length);
});

test("the other instance has had no call and no input", async () => {
  const steps = (await home.cli(["log", "3", "--json"])).stdout.trim().split("\n").map(JSON.parse);
  expect(steps.map(({ action }) => action)).toEqual([expect.stringMatching(/^(launch|start)/)]);
  await owner.call("type_text", { text: "first\n", instance: 3 });
  await typedInto(other, "first\n");
  expect(readFileSync(join(other.files_dir, "typed"), "utf8")).toBe("first\n");
});

test("a token neither uses, ends nor crowds out another's sessions", async () => {
  const [{ session }, second] = [await post(http.token), await issue(2)];
  expect((await post(token, session)).status).toBe(404);
  expect((await post(token, session, { method: "DELETE" })).status).toBe(404);
  expect((await post(second, holder.transport.sessionId)).status).toBe(404);
  const first = await post(second);
  for (let count = 0; count < 64; count++) expect((await post(second)).status).toBe(200);
  expect((await post(second, first.session)).status).toBe(404);
  expect((await post(http.token, session)).status).toBe(200);
  expect((await post(hash("sha256", token))).status).toBe(401);
});

test("a server for one instance takes only that instance's tokens", async () => {
  const narrow = await startHttp(home.env, ["--instance", "3"]);
  const statuses = [await post(token, undefined, narrow), await post(await issue(3), undefined, narrow)];
  await narrow.close();
  expect(statuses.map(({ status }) => status)).toEqual([401, 200]);
});

test("revoking ends open sessions, with their calls, flows and view links, and leaves other tokens", async () => {
  const neighbour = await connect(await issue(3));
  const { url } = await holder.call("computer_ui");
  const view = await openSocket(url);
  const listed = await eventually(() => view.messages.find(({ instances }) => instances?.length));
  expect(listed).toMatchObject({ controls: false, instances: [{ instance: 2 }] });
  expect((await holder.call("run_flow", { name: "slow", wait_ms: 0 })).status).toBe("running");
  const running = holder.call("terminal_execute", { command: "touch call-begun; exec sleep 3002", timeout: 40 });
  await eventually(() => ["flow-begun", "call-begun"].every((name) => existsSync(join(own.files_dir, name))));

  expect(JSON.parse(await issue(2, "--revoke", "--json"))).toEqual({ ok: true, instance: 2, revoked: 3 });
  expect((await post(token, holder.transport.sessionId)).status).toBe(401);
  expect((await post(token)).status).toBe(401);
  expect(await running).toMatchObject({ ok: false, code: "refused", error: "this token has been revoked" });
  const processes = async () => (await owner.call("terminal_execute", { command: "ps ax", instance: 2 })).stdout;
  await eventually(async () => !/sleep 300/.test(await processes()));
  await eventually(() => fetch(url).then(() => false, Boolean));
  expect((await neighbour.call("window_info")).instance).toBe(3);
});

test("a token outlasts a restart, and not its run: the next instance with its number is another's", async () => {
  const third = await issue(3);
  const { call, transport } = await connect(third);
  expect((await home.cli(["restart", "3"])).code).toBe(0);
  expect((await call("close_instance", { instance: 3 })).ok).toBe(true);
  expect((await owner.call("launch_app", { command: "xterm", size: "400x300" })).instance).toBe(3);
  expect([(await post(third, transport.sessionId)).status, (await post(third)).status]).toEqual([401, 401]);
  const fourth = await issue(3);
  expect(JSON.parse(readFileSync(state("tokens.json"), "utf8")).tokens.length).toBe(1);
  expect((await post(fourth)).status).toBe(200);
});

test("a token dies with a run that is killed", async () => {
  const fifth = await issue(3);
  const instance = inspect(home, 3);
  process.kill(instance.pid(/__supervisor/), "SIGKILL");
  await instance.ended();
  expect((await post(fifth)).status).toBe(401);
});

test("bad arguments make no token, and a store that cannot be read grants nothing", async () => {
  const outcome = async (...args) => {
    const { code, stdout, stderr } = await home.cli(["token", ...args]);
    return `${code} ${stdout && "token "}${stderr}`;
  };
  expect(await outcome("9")).toMatch(/^3 error: instance 9 is not running/);
  expect(await outcome("2", "--secrets", "shop,none")).toMatch(/^3 error: there is no secret "none"/);
  expect(await outcome("2", "--flows", "logn")).toMatch(/^3 error: there is no flow.*\nDid you mean "login"/);
  expect(await outcome("2", "--revoke", "--flows", "login")).toMatch(/^2 error: --revoke ends whole tokens/);
  expect(await outcome("2", "--flows", "login")).toMatch(/^0 token warning: .* will halt at the secret "shop"/);
  const launched = await home.cli(["launch-app", "xterm", "--isolation", "display", "--size", "400x300", "--json"]);
  expect(await outcome(`${JSON.parse(launched.stdout).instance}`)).toMatch(
    /^0 token .*warning: Instance \d has display isolation/s,
  );

  const valid = await issue(2);
  const text = readFileSync(state("tokens.json"), "utf8");
  for (const [stored, error] of [
    [text.slice(0, -9), "is damaged"],
    [text.replace('"version": 1', '"version": 2'), "format version 2"],
  ]) {
    writeFileSync(state("tokens.json"), stored);
    expect([(await post(valid)).status, (await post(http.token)).status]).toEqual([401, 200]);
    expect(await outcome("2")).toContain(error);
    expect(readFileSync(state("tokens.json"), "utf8")).toBe(stored);
  }
});
