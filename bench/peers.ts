// glovebox and its peers, in turn on one page: bun run bench peers
// PEERS_ROWS and PEERS_CONTENDERS take comma lists of names, and PEERS_ROUNDS a count. A whole run writes docs/peers.svg.
// PEERS_BASELINE names another glovebox binary, which takes its turns as the contender `baseline`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../test/support/glovebox.ts";
import { startApp } from "../test/trials/web-apps/start.ts";
import { chosen, rest } from "./measure.ts";
import { chart } from "./peers/chart.ts";
import { CONTENDERS, PACKAGES } from "./peers/contenders.ts";
import { serveDashboard } from "./peers/dashboard.ts";
import { play, seat } from "./peers/play.ts";
import { ROWS } from "./peers/rows.ts";
import { openStage } from "./peers/stage.ts";
import { printResults } from "./peers/table.ts";

export async function run() {
  const [rows, names] = [chosen("PEERS_ROWS", ROWS).map((name) => ROWS[name]), chosen("PEERS_CONTENDERS", CONTENDERS)];
  const { PEERS_ROUNDS, PEERS_ROWS, PEERS_CONTENDERS } = process.env;
  if (PEERS_ROUNDS && !/^[1-9]\d*$/.test(PEERS_ROUNDS)) throw new Error("PEERS_ROUNDS must be a count, such as 21.");
  await using open = new AsyncDisposableStack();
  const dashboard = open.adopt(serveDashboard(), (served) => served.close());
  const players = {};
  for (const name of names) {
    const stage = open.adopt(await openStage(CONTENDERS[name]), (opened) => opened.close());
    players[name] = rows.some(({ needs }) => needs) ? await seat(stage, await stage.drive(), dashboard) : { stage };
  }
  await rest(
    Object.values(players).flatMap(({ stage }) => stage.processes()),
    300,
    5000,
  );

  const results = [];
  for (const row of rows) {
    const site = row.app === "django" ? open.use(await startApp(row.app)) : dashboard;
    results.push({ row, figures: await play(players, { ...row, site }, Number(PEERS_ROUNDS) || undefined) });
  }
  printResults(names, results);
  const viewports = names.flatMap((name) =>
    players[name].viewport ? `${name} ${players[name].viewport.join("x")}` : [],
  );
  console.log(`\nPeers: ${PACKAGES.join(", ")}.${viewports.length ? ` Viewports: ${viewports.join(", ")}.` : ""}`);
  if (!PEERS_ROWS && !PEERS_CONTENDERS && !names.includes("baseline"))
    writeFileSync(join(ROOT, "docs/peers.svg"), chart(names, results));
}

if (import.meta.main) await run();
