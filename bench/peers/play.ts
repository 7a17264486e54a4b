import { check, cpuOf, median, rest, sum } from "../measure.ts";
import { LABELS } from "./rows.ts";

const ROUNDS = 21;
/** A contender leaves a row early once its steps have taken this long. */
const BUDGET_MS = 5000;
/** From a frame's painting to its being on the screen. */
const SHOWN_MS = 50;
const QUIET_MS = 60;
const LAST_QUIET_MS = 300;

/** A contender with the dashboard open, and with the handles that its own list gave for the controls. */
export async function seat(stage, driver, dashboard, { size = undefined, growth = undefined } = {}) {
  const page = await dashboard.load((url) => driver.open(url, size));
  if (growth) await page(...growth);
  // The dashboard's charts are animated for a second.
  await rest(stage.processes(), 300, 10_000);
  const handles = {};
  if (driver.list) {
    const { text } = await driver.list();
    for (const label of LABELS) {
      handles[label] = new RegExp(driver.pattern(label)).exec(text)?.[1];
      check(handles[label], `${label} is listed in ${text.slice(0, 500)}`);
    }
  }
  return { stage, driver, page, handles, ...(await page("layout")), clicks: 0, changes: 0 };
}

/** One step. Its CPU time runs from before the page's own `change` to the call of `end`, so that it has work left for later. */
async function sample(seated, { step, needs, fresh, site }) {
  await using open = new AsyncDisposableStack();
  const player = fresh ? { stage: open.adopt(await seated.stage.afresh(), (stage) => stage.close()) } : seated;
  const { processes } = player.stage;
  const taken = {};
  async function measure(work, change) {
    const before = cpuOf(...processes());
    if (change) await change().then(() => Bun.sleep(SHOWN_MS));
    const begun = performance.now();
    const reply = await work();
    taken.ms = performance.now() - begun;
    await rest(processes(), QUIET_MS);
    taken.end = () => (taken.cpu ??= cpuOf(...processes()) - before);
    // A server that was only started is closed at once, and takes its count with it.
    if (!needs || fresh) taken.end();
    taken.bytes = Buffer.byteLength(reply.text ?? "") + (reply.image?.length ?? 0);
    return reply;
  }
  const { missed = false, doneAfter = 0, tokens } = (await step(player, measure, site)) ?? {};
  return Object.assign(taken, { missed, tokens, ms: Math.max(taken.ms, doneAfter) });
}

function figuresOf(samples) {
  const of = (field) => samples.map((taken) => taken[field]);
  // A mean for CPU time, so that work which is done only now and then counts.
  const cpu = sum(of("cpu")) / samples.length;
  const [ms, bytes, tokens] = ["ms", "bytes", "tokens"].map((field) => median(of(field)));
  return { ms, times: of("ms"), bytes, tokens, cpu, missed: sum(of("missed")), rounds: samples.length };
}

/** Has the players do a row in turn, and gives each one's figures. With `rounds`, nobody leaves early. */
export async function play(players, row, rounds = undefined) {
  const turns = Object.entries(players)
    .filter(([, { driver }]) => !row.needs || driver[row.needs])
    .map(([name, player]) => ({ name, player, samples: [] }));
  const once = ({ name, player }) =>
    sample(player, row).catch((cause) => Promise.reject(new Error(`${name}: ${row.title}`, { cause })));
  if (!row.cold) for (const turn of turns) await once(turn);
  for (let round = 0; round < (rounds ?? row.rounds ?? ROUNDS); round++) {
    for (const turn of turns) {
      turn.samples.at(-1)?.end();
      const spent = sum(turn.samples.map(({ ms }) => ms));
      if (rounds || spent < (row.budgetMs ?? BUDGET_MS)) turn.samples.push(await once(turn));
    }
  }
  await Bun.sleep(LAST_QUIET_MS);
  for (const { player, samples } of turns) {
    samples.at(-1).end();
    if (!row.app) await player.page?.("reset");
  }
  return Object.fromEntries(turns.map(({ name, samples }) => [name, figuresOf(samples)]));
}
