// Whole tasks through the tools alone: MiniWoB++ within each task's own time limit, and LibreOffice Calc.
import { findProgram } from "../src/base/system/programs.ts";
import { makeHome } from "../test/support/glovebox.ts";
import { serveMiniwob } from "../test/support/miniwob/server.ts";
import { SOLVERS } from "../test/support/miniwob/solvers.ts";
import { check, median, timed } from "./measure.ts";

const SEEDS = Array.from({ length: 20 }, (_, at) => 8000 + at);

async function miniwob(glovebox) {
  const tasks = serveMiniwob();
  console.log("| MiniWoB++ task | Solved | Median episode |\n|---|---|---|");
  for (const [task, solve] of Object.entries(SOLVERS)) {
    const times = [];
    let solved = 0;
    for (const seed of SEEDS) {
      const play = async () => {
        const score = await tasks.play(glovebox, task, seed, solve).catch(String);
        if (score === 1) solved++;
        else console.error(`${task}, seed ${seed}: ${score}`);
      };
      times.push(await timed(play));
    }
    console.log(`| ${task} | ${solved} of ${SEEDS.length} | ${(median(times) / 1000).toFixed(1)} s |`);
  }
  tasks.close();
}

async function calc({ ok }) {
  check(findProgram("libreoffice"), "LibreOffice is there: apt install libreoffice-calc libreoffice-gtk3");
  const { instance } = await ok("launch_app", { command: "libreoffice --calc --norestore" });
  // A new profile opens a tip.
  if ((await ok("wait_for_text", { text: "Did you know", instance })).found)
    await ok("click_element", { text: "OK", instance, observe: "changes" });
  const ms = await timed(async () => {
    await ok("click_element", { text: "A1", instance });
    const { changes } = await ok("type_text", { text: "12\n30\n=SUM(A1:A2)\n", instance, observe: "changes" });
    check(changes.appeared.find(({ label }) => label === "A3")?.value === "42", "A3 shows the sum");
  });
  console.log(`\nLibreOffice Calc: a formula was entered and its result read in ${(ms / 1000).toFixed(1)} s.`);
}

export async function run(only = "") {
  const home = makeHome();
  try {
    const glovebox = await home.serve();
    if (only !== "calc") await miniwob(glovebox);
    if (only !== "miniwob") await calc(glovebox);
  } finally {
    await home.close();
  }
}

if (import.meta.main) await run(process.argv[2]);
