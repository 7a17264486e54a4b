// The element list, on pages and apps that others wrote: bun bench/grounding.ts [coverage|speed|calc]

import { makeHome } from "../test/support/glovebox.ts";
import { calc } from "./grounding/calc.ts";
import { coverage } from "./grounding/coverage.ts";
import { serveSites } from "./grounding/sites.ts";
import { speed } from "./grounding/speed.ts";

export async function run(only = "") {
  const [home, sites] = [makeHome(), serveSites()];
  try {
    const glovebox = await home.serve();
    if (!only || only === "coverage") await coverage(glovebox, sites.origin);
    console.log();
    if (!only || only === "speed") await speed(glovebox, sites.origin);
    console.log();
    if (!only || only === "calc") await calc();
  } finally {
    await home.close();
    sites.close();
  }
}

if (import.meta.main) await run(process.argv[2]);
