// Seeded faults under load. SEED, FIRST and ROUNDS choose the rounds, and ONLY keeps the faults that match a pattern.
// WHERE is display, sandbox, container or xephyr.
import { countProblems } from "../test/faults/audit.ts";
import { runIn } from "../test/faults/places.ts";
import { check, numberFrom, printTable } from "./measure.ts";

export async function run() {
  const options = { seed: numberFrom("SEED", 1), first: numberFrom("FIRST", 0), rounds: numberFrom("ROUNDS", 200) };
  const [where, results] = [process.env.WHERE ?? "display", []];
  for await (const result of runIn("rounds.ts", { ...options, only: process.env.ONLY, where })) {
    const { round, fault, app, ms, slowest, problems } = result;
    if (app)
      console.error(`round ${round}: ${fault}, ${app}, ${ms} ms; ${slowest.name} took ${Math.round(slowest.ms)}`);
    for (const problem of problems) console.error(`  ${problem}`);
    results.push(result);
  }
  console.log(`Seed ${options.seed}, ${options.rounds} rounds from ${options.first}, in ${where}\n`);
  const rounds = results.filter(({ app }) => app).sort((a, b) => a.fault.localeCompare(b.fault));
  const rows = [...Map.groupBy(rounds, (one) => one.fault)].map(([fault, own]) => {
    const sum = (figure) => own.reduce((total, one) => total + figure(one), 0);
    const slowest = `${(Math.max(...own.map((one) => one.slowest.ms)) / 1000).toFixed(1)} s`;
    const { faults, timeOuts } = countProblems(own.flatMap((one) => one.problems));
    const figures = [sum((one) => one.calls), sum((one) => one.refusals), slowest, faults, timeOuts];
    return [fault, own.length, ...figures];
  });
  printTable([
    ["Fault", "Rounds", "Calls", "Failed or warned", "Slowest answer", "Broken promises", "Time-outs"],
    ...rows,
  ]);
  check(!results.some(({ problems }) => problems.length), "every promise holds");
}
