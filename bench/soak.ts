// A long mixed load, checked against what the apps received. SEED, ACTIONS and LAUNCHES change it.
// WHERE is display, sandbox, container or xephyr.
import { countProblems } from "../test/faults/audit.ts";
import { runIn } from "../test/faults/places.ts";
import { check, median, numberFrom, printTable } from "./measure.ts";

/** How much more memory the last quarter may take than the second. The first is for warming up. */
const GROWTH = 1.1;

export async function run() {
  const [seed, actions, launches] = [numberFrom("SEED", 1), numberFrom("ACTIONS", 20_000), numberFrom("LAUNCHES", 200)];
  check(launches >= 4, "LAUNCHES is at least 4");
  const where = process.env.WHERE ?? "display";
  const begun = performance.now();
  const minutes = () => ((performance.now() - begun) / 60_000).toFixed(1);
  const [laps, problems] = [[], []];
  for await (const result of runIn("soak.ts", { seed, actions, launches, where }, 4096)) {
    for (const problem of result.problems) console.error(`lap ${result.lap ?? "last"}: ${problem}`);
    problems.push(...result.problems);
    if (!result.use) continue;
    const use = Object.values(result.use).map(({ mb, descriptors }) => `${mb.toFixed(0)} MB/${descriptors}`);
    if (laps.push(result) % 10 === 0) console.error(`${laps.length} laps in ${minutes()} min: ${use.join(", ")}`);
  }
  const total = (name) => laps.reduce((sum, lap) => sum + lap[name], 0);
  console.log(
    `Seed ${seed}, in ${where}: ${total("actions")} actions, ${total("inputs")} of them input, and ${laps.length} launches`,
  );
  const byName = Map.groupBy(laps.flatMap(({ names }) => names).sort(), (name) => name);
  console.log([...byName].map(([name, { length }]) => `${name} ${length}`).join(", "));
  const { faults, timeOuts } = countProblems(problems);
  console.log(`${faults} faults and ${timeOuts} time-outs in ${minutes()} minutes\n`);
  const quarters = Object.values(Object.groupBy(laps, ({ lap }) => Math.floor((lap * 4) / laps.length)));
  const rows = Object.keys(laps[0].use).map((role) => {
    const course = (figure) => quarters.map((own) => Math.round(median(own.map(({ use }) => use[role][figure]))));
    return [role, course("mb"), course("descriptors")];
  });
  printTable([
    ["Processes", "MB in each quarter", "Descriptors in each quarter"],
    ...rows.map(([role, ...courses]) => [role, ...courses.map((course) => course.join(", "))]),
  ]);
  check(problems.length === 0, "no input is lost or misplaced, no secret leaks, and nothing is left");
  for (const [role, mb, descriptors] of rows) {
    check(mb[3] <= mb[1] * GROWTH, `the memory of the ${role} is flat`);
    check(descriptors[3] <= descriptors[1], `the descriptors of the ${role} are flat`);
  }
}
