import { check, cpuOf, median, rest, sum } from "../measure.ts";
import { LABELS } from "./rows.ts";

const ROUNDS = 11;
/** A contender leaves a row early once its steps have taken this long. */
const BUDGET_MS = 2500;
/** From a frame's painting to its being on the screen. */
const SHOWN_MS = 50;

/** A contender with the dashboard open, and with the handles that its own list gave for the controls. */
export async function seat(stage, driver, dashboard, { size = undefined, growth = undefined } = {}) {
  const page = await dashboard.load((url) => driver.open(url, size));
  if (growth) await page("grow", growth);
  // The dashboard's charts are animated for a second.
  await rest(stage.processes(), 300, 10_000);
  const handles = {};
  if (driver.list) {
    const { text } = await driver.list();
    for (const label of LABELS) {
      handles[label] = new RegExp(driver.pattern(label)).exec(text)?.[1];
      check(handles[label], `${label} is listed`);
    }
  }
  return { stage, driver, page, handles, ...(await page("layout")), clicks: 0, changes: 0 };
}

/** One step. Its CPU time runs from before the page's own `change` until all the contender's processes are at rest. */
async function sample(player, { step }) {
  const { processes } = player.stage;
  const taken = {};
  async function measure(work, change) {
    const before = cpuOf(...processes());
    if (change) await change().then(() => Bun.sleep(SHOWN_MS));
    const begun = performance.now();
    const reply = await work();
    taken.ms = performance.now() - begun;
    await rest(processes());
    taken.cpu = cpuOf(...processes()) - before;
    taken.bytes = Buffer.byteLength(reply.text ?? "") + (reply.image?.length ?? 0);
    return reply;
  }
  const { missed = false, doneAfter = 0 } = (await step(player, measure)) ?? {};
  return { ...taken, missed, ms: Math.max(taken.ms, doneAfter) };
}

/** Has the players do a row in turn, and gives each one's figures. With `rounds`, nobody leaves early. */
export async function play(players, row, rounds = undefined) {
  const able = Object.entries(players).filter(([, { driver }]) => !row.needs || driver[row.needs]);
  const samples = Object.fromEntries(able.map(([name]) => [name, []]));
  const spent = (name) => sum(samples[name].map(({ ms }) => ms));
  const once = (name, player) =>
    sample(player, row).catch((cause) => Promise.reject(new Error(`${name}: ${row.title}`, { cause })));
  if (!row.cold) for (const [name, player] of able) await once(name, player);
  for (let round = 0; round < (rounds ?? row.rounds ?? ROUNDS); round++) {
    for (const [name, player] of able)
      if (rounds || spent(name) < BUDGET_MS) samples[name].push(await once(name, player));
  }
  for (const [, { page }] of able) await page?.("show", { scroll: 0 });
  const figures = (taken) => {
    const of = (field) => taken.map((one) => one[field]);
    // A mean for CPU time, so that work which is done only now and then counts.
    const cpu = sum(of("cpu")) / taken.length;
    return { ms: median(of("ms")), bytes: median(of("bytes")), cpu, missed: sum(of("missed")), rounds: taken.length };
  };
  return Object.fromEntries(Object.entries(samples).map(([name, taken]) => [name, figures(taken)]));
}
