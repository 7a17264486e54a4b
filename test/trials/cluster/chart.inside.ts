// The chart as its user installs it. Clients reach the server's pod over HTTP, and the site is on the node's address.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectHttp } from "../../support/front-end.ts";
import { eventually } from "../../support/glovebox.ts";
import { FOLDER } from "./cluster.ts";
import { CHART, makeNamespace, program } from "./namespaces.ts";
import { enforcePolicies } from "./policies.ts";
import { IMAGE } from "./programs.ts";

const PASSWORD = "Wq7-plum-Orbit-93";
const orders = [];
const site = Bun.serve({
  hostname: "10.200.0.1",
  port: 0,
  async fetch(request) {
    const form = request.method === "POST" ? Object.fromEntries(await request.formData()) : {};
    const isIn = form.password === PASSWORD || request.headers.get("cookie") === "user=ana";
    if (isIn && form.item) orders.push(form.item);
    const page = isIn
      ? `<p>${form.item ? `Ordered ${form.item}` : "Welcome, Ana"}</p><label>Item <input name=item></label><button>Order</button>`
      : "<label>Password <input type=password name=password></label><button>Log in</button>";
    const headers = { "content-type": "text/html; charset=utf-8", ...(isIn && { "set-cookie": "user=ana" }) };
    return new Response(`<title>Shop</title><form method=post>${page}</form>`, { headers });
  },
});

let space, stopEnforcing;
const helm = (...args) => program(["helm", "--namespace", space.name, ...args]);
const onServer = (argv, input) =>
  program(["kubectl", "--namespace", space.name, "exec", "--stdin", "glovebox-0", "--", ...argv], input);
const address = () => space.kubectl("get", "pod", "glovebox-0", "--output=jsonpath={.status.podIP}");
const token = async () => atob(await space.kubectl("get", "secret", "glovebox", "--output=jsonpath={.data.token}"));

async function connect() {
  const { call, client } = await connectHttp({ url: `http://${await address()}:8931/mcp`, token: await token() });
  const ok = async (name, args) => {
    const result = await call(name, args);
    expect(result).toMatchObject({ ok: true });
    return result;
  };
  return { ok, client };
}

beforeAll(async () => {
  stopEnforcing = enforcePolicies();
  space = await makeNamespace([]);
  await space.addVolume();
  const settings = {
    allow: [site.url.host],
    tools: "desktop,flows",
    kubernetes_pool: 2,
    kubernetes_cpu: 0.1,
    max_search_file_bytes: 2e6,
  };
  writeFileSync(join(FOLDER, "values.json"), JSON.stringify({ image: IMAGE, settings }));
  await helm("install", "glovebox", CHART, "--values", join(FOLDER, "values.json"), "--wait", "--timeout=4m");
});
afterAll(async () => {
  site.stop(true);
  await Promise.all([space.remove(), stopEnforcing()]);
});

test("check and the demo pass in the server's pod", async () => {
  const report = await onServer(["glovebox", "check"]);
  expect(report).toContain("whose network policy holds");
  expect(report).toContain("This set-up works.");
  expect(await onServer(["glovebox", "demo", "--out=/tmp/demo.png"])).toContain("exactly");
  writeFileSync(join(FOLDER, "../demo.png"), Buffer.from(await onServer(["base64", "/tmp/demo.png"]), "base64"));
});

test("a job with a secret is saved as a flow, and runs for 20 rows", async () => {
  await onServer(["glovebox", "secret", "set", "shop", "--for", site.url.origin], PASSWORD);
  const { ok, client } = await connect();
  await ok("launch_app", { command: `chromium ${site.url}`, size: "900x600" });
  await ok("fill", { label: "Password", secret: "shop", submit: true, observe: "changes" });
  await ok("fill", { label: "Item", value: "Pears" });
  await ok("click_element", { text: "Order", observe: "changes" });
  await ok("save_flow", { name: "order", params: { item: "Pears" } });
  await client.close();
  const items = Array.from({ length: 20 }, (_, at) => `Käse no. ${at + 1}`);
  await onServer(["tee", "/tmp/items.csv"], ["item", ...items].join("\n"));
  expect(await onServer(["glovebox", "run-flow", "order", "--each=/tmp/items.csv", "--parallel=2"])).toContain(
    "20 done",
  );
  expect(orders.toSorted()).toEqual(["Pears", ...items].toSorted());
}, 900_000);

test("the metrics count those calls, and MCP needs the token", async () => {
  const metrics = await (await fetch(`http://${await address()}:9464/metrics`)).text();
  expect(metrics).toContain('glovebox_tool_calls_total{tool="fill",outcome="ok"} 2\n');
  expect(metrics).toContain("glovebox_instances 1\n");
  expect((await fetch(`http://${await address()}:8931/mcp`, { method: "POST" })).status).toBe(401);
});

test.each([
  ["is killed", () => space.kubectl("delete", "pod", "glovebox-0", "--grace-period=1")],
  ["is upgraded", () => helm("upgrade", "glovebox", CHART, "--reuse-values", "--set=settings.max_instances=20")],
])("a desktop keeps its session's login when the server %s", async (_, restart) => {
  const uid = () =>
    space.kubectl("get", "pod", "glovebox-0", "--ignore-not-found", "--output=jsonpath={.metadata.uid}");
  const [before, earlier] = [await token(), await uid()];
  await restart();
  await eventually(async () => ![earlier, ""].includes(await uid()), "a new pod", 120_000);
  await space.kubectl("wait", "pod/glovebox-0", "--for=condition=Ready", "--timeout=3m");
  expect(await token()).toBe(before);
  const { ok, client } = await connect();
  expect((await ok("list_instances")).instances).toMatchObject([{ instance: 2, isolation: "kubernetes", up: true }]);
  await ok("browser", { action: "navigate", url: site.url.href, instance: 2 });
  expect((await ok("browser", { action: "text", instance: 2 })).text).toContain("Welcome, Ana");
  await client.close();
});
