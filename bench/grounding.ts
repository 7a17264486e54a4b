// The element list, on pages and apps that others wrote: bun bench/grounding.ts [coverage|speed]
import { makeHome } from "../test/support/glovebox.ts";
import { coverage } from "./grounding/coverage.ts";
import { serveSites } from "./grounding/sites.ts";
import { speed } from "./grounding/speed.ts";

export async function run(only = "") {
  const [home, sites] = [makeHome(), serveSites()];
  try {
    const glovebox = await home.serve();
    if (only !== "speed") await coverage(glovebox, sites.origin);
    console.log();
    if (only !== "coverage") await speed(glovebox, sites.origin);
  } finally {
    await home.close();
    sites.close();
  }
}

if (import.meta.main) await run(process.argv[2]);
