// Jobs in real apps, recorded once and replayed with no model, and one app's job under each kind of drift.
import { expect, test } from "bun:test";
import { doJob, HALTING, PASSWORD, SURVIVED, serveShop } from "../flows/shop.ts";
import { eventually, makeHome } from "../support/glovebox.ts";
import { damageIn } from "./jobs/damage.ts";
import { cleanCopies, firstFault, RUNS, saveScreen } from "./jobs/runner.ts";
import * as calc from "./native-apps/calc.ts";
import { prepareFiles } from "./native-apps/files.ts";
import * as thunar from "./native-apps/thunar.ts";
import * as django from "./web-apps/django/job.ts";
import * as fava from "./web-apps/fava/job.ts";
import * as gitea from "./web-apps/gitea/job.ts";
import * as jupyterlab from "./web-apps/jupyterlab/job.ts";
import * as nodeRed from "./web-apps/node-red/job.ts";
import { startApp } from "./web-apps/start.ts";
import * as streamlit from "./web-apps/streamlit/job.ts";

const WEB = { django, fava, gitea, jupyterlab, "node-red": nodeRed, streamlit };
const LIMIT_MS = 600_000 + RUNS * 300_000;

/** What differs from one copy of an app to the next. */
const placesOf = ({ url, folder }) => ({ ...(url && { site: new URL(url).origin }), folder });

async function record(agent, name, job, app) {
  const fault = await firstFault(agent, job, app);
  expect(fault && `${fault}\n  Screenshot: ${await saveScreen(agent, `flow-${name}`)}`).toBeUndefined();
  const typed = job.steps(app).filter(({ tool, args }) => tool === "fill" && /password/i.test(args.label));
  const written = JSON.stringify(job.steps(app));
  const places = Object.entries(placesOf(app)).filter(([, value]) => written.includes(value));
  const passwords = Object.fromEntries(typed.slice(0, 1).map(({ args }) => ["password", args.value]));
  const saved = await agent.ok("save_flow", { name: "job", params: { ...Object.fromEntries(places), ...passwords } });
  console.log(saved.flow, saved.warnings ?? "");
  return (copy) => ({ ...Object.fromEntries(places.map(([name]) => [name, placesOf(copy)[name]])), ...passwords });
}

/** Undefined where the witness finds nothing to read, as before a job has saved its file. */
const reportOf = (job, app) =>
  Promise.try(job.witness, app).catch((cause) => console.log(`  No data yet: ${cause.message}`));

/** What is wrong with the app's data after a replay. One that halted may have left work undone, and nothing else. */
async function faultAfter(result, agent, job, app, before) {
  // With no steps, only the app's data is judged.
  if (result.ok) return firstFault(agent, { ...job, steps: () => [] }, app);
  const now = await reportOf(job, app);
  const damage = now === undefined ? [] : damageIn(now, before, job.expected);
  return damage.length ? `before it halted, the app's data went wrong: it ${damage.join(", ")}` : undefined;
}

test.each(Object.entries({ ...WEB, thunar, calc }))(
  "the job in %s is replayed",
  async (name, job) => {
    const flows = makeHome();
    const env = { GLOVEBOX_TOOLS: "desktop,flows", GLOVEBOX_FLOWS_DIR: flows.folder };
    const counts = { right: 0, halted: 0, wrong: 0 };
    let [paramsFor, before, run] = [undefined, undefined, 0];
    for await (const { app, home } of cleanCopies(
      () => (name in WEB ? startApp(name) : prepareFiles(name, job)),
      env,
    )) {
      const agent = await home.serve();
      if (paramsFor) {
        const result = await agent.call(
          "run_flow",
          { name: "job", params: paramsFor(app), wait_ms: 280_000 },
          { timeout: 300_000 },
        );
        const fault = await faultAfter(result, agent, job, app, before);
        const outcome = fault ? "wrong" : result.ok ? "right" : "halted";
        counts[outcome]++;
        console.log(`${name}, replay ${++run}: ${outcome}, ${result.error ?? `${result.elapsed_ms} ms`}`);
        if (fault) console.log(`  ${fault}`);
        const onItsInstance = { call: (tool, args) => agent.call(tool, { ...args, instance: result.instance }) };
        if (!result.ok) console.log(`  Screenshot: ${await saveScreen(onItsInstance, `flow-${name}-${run}`)}`);
      } else {
        before = await reportOf(job, app);
        paramsFor = await record(agent, name, job, app);
      }
      await agent.close();
      await home.cli(["stop", "--all"]);
      if (run === RUNS) break;
    }
    await flows.close();
    expect(counts).toEqual({ right: RUNS, halted: 0, wrong: 0 });
  },
  LIMIT_MS,
);

test(
  "under drift, a replay is right or halts",
  async () => {
    const [home, shop] = [makeHome({ GLOVEBOX_TOOLS: "desktop,flows" }), serveShop()];
    try {
      const agent = await home.serve();
      const instance = await doJob(agent, shop);
      await eventually(() => shop.removed.length);
      const { path, flow } = await agent.ok("save_flow", { name: "job", params: { who: "Omar" } });
      await Bun.write(path, `${flow}timeout_ms: 2000\n`);
      const counts = {};
      for (const [kind, drift] of Object.entries({ ...SURVIVED, ...HALTING })) {
        counts[kind] = { right: 0, halted: 0, wrong: 0 };
        for (let run = 0; run < RUNS; run++) {
          shop.reset(drift);
          const { ok } = await agent.call("run_flow", { name: "job", params: { password: PASSWORD }, instance });
          const isAsSaid = Bun.deepEquals(shop.removed, ok ? ["Omar"] : []);
          counts[kind][!isAsSaid ? "wrong" : ok ? "right" : "halted"]++;
        }
      }
      console.table(counts);
      const wanted = (kind) => ({ right: kind in SURVIVED ? RUNS : 0, halted: kind in HALTING ? RUNS : 0, wrong: 0 });
      expect(counts).toEqual(Object.fromEntries(Object.keys(counts).map((kind) => [kind, wanted(kind)])));
    } finally {
      await home.close();
      shop.close();
    }
  },
  LIMIT_MS,
);
