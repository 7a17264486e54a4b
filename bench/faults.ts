// Seeded faults under load. SEED, FIRST and ROUNDS choose the rounds, and ONLY keeps the faults that match a pattern.
import { enclosed } from "../test/faults/enclosure.ts";
import { check, numberFrom, printTable } from "./measure.ts";

export async function run() {
  const options = { seed: numberFrom("SEED", 1), first: numberFrom("FIRST", 0), rounds: numberFrom("ROUNDS", 200) };
  const results = [];
  for await (const result of enclosed("rounds.ts", { ...options, only: process.env.ONLY }, 128)) {
    const { round, fault, app, ms, slowest, problems } = result;
    if (app)
      console.error(`round ${round}: ${fault}, ${app}, ${ms} ms; ${slowest.name} took ${Math.round(slowest.ms)}`);
    for (const problem of problems) console.error(`  ${problem}`);
    results.push(result);
  }
  console.log(`Seed ${options.seed}, ${options.rounds} rounds from ${options.first}\n`);
  const rounds = results.filter(({ app }) => app).sort((a, b) => a.fault.localeCompare(b.fault));
  const rows = [...Map.groupBy(rounds, (one) => one.fault)].map(([fault, own]) => {
    const sum = (figure) => own.reduce((total, one) => total + figure(one), 0);
    const slowest = `${(Math.max(...own.map((one) => one.slowest.ms)) / 1000).toFixed(1)} s`;
    const figures = [sum((one) => one.calls), sum((one) => one.refusals), slowest, sum((one) => one.problems.length)];
    return [fault, own.length, ...figures];
  });
  printTable([["Fault", "Rounds", "Calls", "Failed or warned", "Slowest answer", "Broken promises"], ...rows]);
  check(!results.some(({ problems }) => problems.length), "every promise holds");
}
