import { expect, test } from "bun:test";
import { fuzz } from "./fuzz.ts";

test("every parser takes or clearly refuses what it is fed, within its memory and time", async () => {
  const { results } = await fuzz({ seed: 1, cases: 1500 });
  expect(results.filter(({ fault }) => fault)).toEqual([]);
  expect(results).toHaveLength(37);
  // Inputs that were all taken, or all refused, would have tried little.
  expect(results.filter(({ taken, refused }) => Math.min(taken, refused) < 50)).toEqual([]);
}, 120_000);
