// WHERE is display, sandbox, container or xephyr.
import { expect, test } from "bun:test";
import { FAULTS } from "../faults/faults.ts";
import { runIn } from "../faults/places.ts";

test("the promises hold through each fault, under load", async () => {
  const results = await Array.fromAsync(runIn("rounds.ts", { seed: 1, where: process.env.WHERE }));
  expect(results.filter(({ problems }) => problems.length)).toEqual([]);
  expect(results.map(({ fault }) => fault).sort()).toEqual([...Object.keys(FAULTS), "closing"].sort());
}, 1_200_000);
