// bun fuzz-child.ts HOME SEED CASES [PARSERS]: feeds each parser, and prints a line of JSON before it and one after.
import assert from "node:assert";
import { writeSync } from "node:fs";
import * as fc from "fast-check";
import { Failure } from "../../src/base/errors.ts";
import { parsersIn } from "./parsers.ts";

const LONGEST_REFUSAL = 1500;
/** Of the main thread's CPU time, which a busy machine does not stretch. */
const CASE_MS = 1000;

const [home, seed, cases, only = ""] = process.argv.slice(2);
const print = (fields) => writeSync(1, `${JSON.stringify(fields)}\n`);

function refusal(cause) {
  if (!(cause instanceof Failure)) throw cause;
  assert(cause.message && cause.fix, "a refusal names its cause and its fix");
  assert(cause.message.length + cause.fix.length < LONGEST_REFUSAL, "a refusal is short");
  return false;
}

for (const [parser, { inputs, read }] of Object.entries(parsersIn(home))) {
  if (!new RegExp(only).test(parser)) continue;
  const tally = { parser, taken: 0, refused: 0, slowestMs: 0, totalMs: 0 };
  print({ begins: parser });
  const property = fc.asyncProperty(inputs, async (input) => {
    // The cap is for what a parser takes or keeps, not for the garbage of thousands of large inputs.
    if ((tally.taken + tally.refused) % 500 === 0) Bun.gc(true);
    const before = process.threadCpuUsage();
    const taken = await Promise.try(read, input).catch(refusal);
    const { user, system } = process.threadCpuUsage(before);
    const ms = Math.ceil((user + system) / 1000);
    assert(ms <= CASE_MS, `it took ${ms} ms`);
    tally[taken ? "taken" : "refused"]++;
    tally.totalMs += (user + system) / 1000;
    tally.slowestMs = Math.max(tally.slowestMs, ms);
  });
  // Shrinking an input of a megabyte would take longer than the search.
  await fc.assert(property, { seed: Number(seed), numRuns: Number(cases), endOnFailure: true }).catch((error) => {
    tally.fault = `${error.cause?.stack}\n${error.message.slice(0, 600)}`;
  });
  print(tally);
}
