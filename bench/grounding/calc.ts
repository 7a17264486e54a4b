// Steps by label in LibreOffice Calc, against a plain click: bun bench/grounding/calc.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeHome } from "../../test/support/glovebox.ts";
import { soffice, spreadsheet } from "../../test/support/office.ts";
import { check, cpuOf, inTurn, numberFrom, printTable, processesOf, rest, sum, timed } from "../measure.ts";

const ROUNDS = numberFrom("BENCH_ROUNDS", 15);

export async function calc() {
  const home = makeHome();
  try {
    const file = join(home.folder, "parts.fods");
    const parts = Array.from({ length: 300 }, (_, at) => [`Part ${at + 2}`, at + 2, { dollars: 10 + at }]);
    writeFileSync(file, spreadsheet([["Item", "Count", "Price"], ...parts]));
    const { ok } = await home.serve();
    await ok("launch_app", { command: soffice(file) });
    await ok("wait_for_text", { text: "Part 2", timeout_ms: 50_000 });
    const pids = processesOf(home.folder);
    const fill = async (label, value) => check((await ok("fill", { label, value })).verified, `${label} is filled`);
    const click = async (text) => check(!(await ok("click_element", { text })).warnings, `${text} is clicked`);
    const steps = {
      "`click`": (round) => ok("click", { x: 600, y: 250 + (round % 20) * 17 }),
      "`click_element`, a cell": (round) => click(`F${5 + (round % 20)}`),
      "`click_element`, a toolbar button": () => click("Bold"),
      // What Calc itself takes for a fill's keys.
      "`type_text`, a text and Return": (round) => ok("type_text", { text: `Note ${round}\n` }),
      "`fill`, a text": (round) => fill(`E${2 + (round % 20)}`, `Note ${round}`),
      "`fill`, a formula": (round) => fill(`D${2 + (round % 20)}`, `=B${2 + round}*C${2 + round}`),
    };
    const work = Object.values(steps).map(() => []);
    const contenders = Object.values(steps).map((step, at) => async (round) => {
      await rest(pids, 200);
      const before = cpuOf(...pids);
      const ms = await timed(() => step(round));
      work[at].push(cpuOf(...pids) - before);
      return ms;
    });
    const times = await inTurn(ROUNDS, contenders);
    const rows = Object.keys(steps).map((name, at) => [
      name,
      times[at].toFixed(0),
      (times[at] / times[0]).toFixed(1),
      (sum(work[at]) / ROUNDS).toFixed(0),
    ]);
    printTable([["In Calc", "Median, ms", "Times a `click`", "Mean CPU, ms"], ...rows]);
  } finally {
    await home.close();
  }
}

if (import.meta.main) await calc();
