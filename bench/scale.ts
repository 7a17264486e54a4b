// How glovebox's cost grows with instances, elements and pixels: bun run bench scale
// SCALE_CASES takes a comma list of the cases below. Each instance has an MCP server of its own.
import { chosen, keepsInstance, printTable, pssOf, rest } from "./measure.ts";
import { CONTENDERS } from "./peers/contenders.ts";
import { serveDashboard } from "./peers/dashboard.ts";
import { play, seat } from "./peers/play.ts";
import { ROWS } from "./peers/rows.ts";
import { openStage } from "./peers/stage.ts";

const ROUNDS = 5;
/** A browser takes longer to draw a large display, and that time is not the screenshot's. */
const onceDrawn = (row) => ({
  ...row,
  step: (player, measure) =>
    row.step(player, (work, change) => measure(work, () => change().then(() => rest(player.stage.processes(), 60)))),
});
const WORK = { Click: ROWS.click, Screenshot: onceDrawn(ROWS.screenshot), Parse: ROWS["list-changed"] };
const CASES = {
  instances: { counts: [1, 4, 16], title: (count) => `${count} instance${count > 1 ? "s" : ""}` },
  elements: { title: () => "10 times the elements, below the fold", growth: ["lengthen", 10] },
  dense: { title: () => "10 times the elements in view", growth: ["crowd", 1400] },
  // The dashboard fits on this display, and a scroll would move nothing.
  "4k": { title: () => "A 3840x2160 display", size: "3840x2160", growth: ["lengthen", 2] },
};

/** Times the newest instance while the others stand by, each with the dashboard open in a browser of its own. */
async function measureRow(stage, glovebox) {
  await rest(stage.processes(), 300, 3000);
  const cells = [];
  for (const row of Object.values(WORK)) {
    const { ms, cpu, missed } = (await play({ glovebox }, row, ROUNDS)).glovebox;
    cells.push(`${ms.toFixed(0)} (${cpu.toFixed(0)})${missed ? `, **change missed: ${missed}**` : ""}`);
  }
  const { total } = JSON.parse((await glovebox.driver.list()).text);
  const all = stage.processes();
  return [total, ...cells, ...[all.filter(keepsInstance), all].map((pids) => pssOf(...pids).toFixed(0))];
}

async function measureCase(dashboard, { counts = [1], title, ...setting }) {
  const stage = await openStage(CONTENDERS.glovebox);
  try {
    const rows = [];
    for (let count = 1; count <= counts.at(-1); count++) {
      const driver = await stage.drive();
      if (!counts.includes(count)) await dashboard.load(driver.open);
      else rows.push([title(count), ...(await measureRow(stage, await seat(stage, driver, dashboard, setting)))]);
    }
    return rows;
  } finally {
    await stage.close();
  }
}

export async function run() {
  const names = chosen("SCALE_CASES", CASES);
  const dashboard = serveDashboard();
  try {
    const times = Object.keys(WORK).map((name) => `${name}, ms (CPU)`);
    const rows = [["Case", "Elements listed", ...times, "Supervisors and guests, MB", "All processes, MB"]];
    for (const name of names) rows.push(...(await measureCase(dashboard, CASES[name])));
    printTable(rows);
  } finally {
    await dashboard.close();
  }
}

if (import.meta.main) await run();
