import { expect, test } from "bun:test";
import { enclosed } from "../faults/enclosure.ts";
import { FAULTS } from "../faults/faults.ts";

test("the promises hold through each fault, under load", async () => {
  const results = await Array.fromAsync(enclosed("rounds.ts", { seed: 1 }, 128));
  expect(results.filter(({ problems }) => problems.length)).toEqual([]);
  expect(results.map(({ fault }) => fault).sort()).toEqual([...Object.keys(FAULTS), "closing"].sort());
}, 300_000);
