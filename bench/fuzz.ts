// Seeded fuzzing of the parsers. SEED, CASES (for each parser) and PARSERS (a pattern of their names) change it.
import { fuzz } from "../test/faults/fuzz.ts";
import { check, numberFrom, printTable } from "./measure.ts";

export async function run() {
  const seed = numberFrom("SEED", 1);
  const { results, peakMb } = await fuzz({ seed, cases: numberFrom("CASES", 20_000), only: process.env.PARSERS });
  printTable([
    ["Parser", "Taken", "Refused", "Slowest case", "All cases"],
    ...results
      .filter(({ taken }) => taken !== undefined)
      .map(({ parser, taken, refused, slowestMs, totalMs }) => [
        parser,
        taken,
        refused,
        `${slowestMs} ms`,
        `${Math.round(totalMs)} ms`,
      ]),
  ]);
  console.log(`\nSeed ${seed}, ${peakMb} MB at most`);
  for (const { parser, fault } of results) if (fault) console.error(`${parser}: ${fault}`);
  check(!results.some(({ fault }) => fault), "each input is taken or clearly refused");
}
