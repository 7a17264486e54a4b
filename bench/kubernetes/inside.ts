// The part of bench/kubernetes.ts that runs in the cluster's network. Its argument is a container's settings.
import { eventually, makeHome } from "../../test/support/glovebox.ts";
import { startRelay } from "../../test/support/relay.ts";
import { serveSite } from "../../test/support/site.ts";
import { makeNamespace } from "../../test/trials/cluster/namespaces.ts";
import { check, inTurn, numberFrom, printTable, timed } from "../measure.ts";

const LAUNCHES = numberFrom("KUBERNETES_LAUNCHES", 7);
const CLICKS = 41;
const DELAY_MS = 40;
/** For the last step's work, such as a pod's deletion or a warm one's browser, to end. */
const REST_MS = 4000;

const site = serveSite({
  "/": `<title>Counter</title><p id="shown">Count 0</p><script>let count = 0</script>
    <button style="width: 600px; height: 400px" onclick="shown.textContent = 'Count ' + ++count">Add</button>`,
});
const usual = { GLOVEBOX_ALLOW: new URL(site.origin).host, GLOVEBOX_KUBERNETES_OPEN_NETWORK: "1" };
const space = await makeNamespace();
const relay = await startRelay(space.port);
const homes = [
  makeHome({ ...usual, ...JSON.parse(process.argv[2]) }),
  space.newHome(usual),
  space.newHome({ ...usual, GLOVEBOX_KUBERNETES_POOL: "1" }),
  space.newHome(usual, `https://127.0.0.1:${relay.port}`),
];
const BROWSER = { command: `chromium ${site.origin}` };

/** A browser is usable once a click on its page has been answered. */
async function launch({ ok }) {
  const isWarm = async () => (await space.pods("glovebox/role=warm")).some(({ status }) => status.phase === "Running");
  await eventually(isWarm, "the pool is full", 60_000);
  await Bun.sleep(REST_MS);
  let instance = 0;
  const ms = await timed(async () => {
    ({ instance } = await ok("launch_app", BROWSER));
    const { raw } = await ok("click_element", { instance, text: "Add", observe: "changes" });
    check(raw.includes("Count 1"), "the first click showed");
  });
  await ok("close_instance", { instance });
  return ms;
}

async function clicker({ ok }) {
  const { instance } = await ok("launch_app", BROWSER);
  let count = 0;
  const click = async (tool, args) => {
    let result = { raw: "" };
    await Bun.sleep(100);
    const ms = await timed(async () => {
      result = await ok(tool, { instance, ...args });
    });
    const shown = args.observe
      ? result
      : await ok("wait_for_text", { instance, text: `Count ${count + 1}`, timeout_ms: 5000 });
    check(args.observe ? shown.raw.includes(`Count ${++count}`) : shown.found && ++count, "a click landed once");
    return ms;
  };
  return {
    point: () => click("click", { x: 300, y: 350 }),
    element: () => click("click_element", { text: "Add", observe: "changes" }),
  };
}

try {
  const [container, cold, warm, distant] = await Promise.all(homes.map((home) => home.serve()));
  const launches = await inTurn(
    LAUNCHES,
    [container, cold, warm].map((server) => () => launch(server)),
  );
  const [local, pod, far] = [await clicker(container), await clicker(cold), await clicker(distant)];
  await Bun.sleep(REST_MS);
  const points = await inTurn(CLICKS, [local.point, pod.point]);
  const withDelay = (ms) => () => {
    relay.delayMs = ms;
    return far.element();
  };
  const elements = await inTurn(CLICKS, [local.element, pod.element, withDelay(0), withDelay(DELAY_MS)]);
  const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
  const beside = ([base, own]) => [ms(base), `${ms(own)} (${(own / base).toFixed(2)} times)`];
  printTable([
    ["Work", "Container", "Pod"],
    ["Click a point", ...beside(points)],
    ["Click an element, with its changes", ...beside(elements)],
    ["Launch a browser, and click in it", ...beside(launches)],
    ["The same from the pool", "", `${ms(launches[2])} (${(launches[2] / launches[1]).toFixed(2)} of a cold one)`],
  ]);
  const added = elements[3] - elements[2];
  console.log(
    `\nWith ${DELAY_MS} ms added to a round trip, a click with its changes takes ${ms(added)} longer: ${(added / DELAY_MS).toFixed(2)} round trips.`,
  );
} finally {
  await Promise.all(homes.map((home) => home.close()));
  relay.close();
  site.close();
  await space.remove();
}
