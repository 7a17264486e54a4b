// Seeded fuzzing of the parsers. SEED and CASES (for each parser) change it.
import { fuzz } from "../test/faults/fuzz.ts";
import { check, numberFrom, printTable } from "./measure.ts";

export async function run() {
  const seed = numberFrom("SEED", 1);
  const { results, peakMb } = await fuzz({ seed, cases: numberFrom("CASES", 20_000) });
  printTable([
    ["Parser", "Taken", "Refused", "Slowest case"],
    ...results.map(({ parser, taken, refused, slowestMs }) => [parser, taken, refused, `${slowestMs} ms`]),
  ]);
  console.log(`\nSeed ${seed}, ${peakMb} MB at most`);
  for (const { parser, fault } of results) if (fault) console.error(`${parser}: ${fault}`);
  check(!results.some(({ fault }) => fault), "each input is taken or clearly refused");
}
