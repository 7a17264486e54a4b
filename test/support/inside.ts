import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./glovebox.ts";

/** An app that runs each script that appears in its staging folder. */
export const SCRIPT_RUNNER = `xterm -e sh -c 'while :; do for job in *.job; do [ -f "$job" ] && mv "$job" "$job.sh" && sh "$job.sh" >"$job.part" 2>&1; [ -f "$job.part" ] && mv "$job.part" "$job.out"; done; sleep 0.03; done'`;

/** What a shell script prints inside an instance that was launched with `SCRIPT_RUNNER`. */
export async function runInside({ files_dir, files = files_dir }, script) {
  const job = join(files, `${randomUUID()}.job`);
  writeFileSync(`${job}.draft`, script);
  renameSync(`${job}.draft`, job);
  await eventually(() => existsSync(`${job}.out`), `this ends: ${script}`, 40_000);
  const output = readFileSync(`${job}.out`, "utf8");
  for (const ending of ["sh", "out"]) rmSync(`${job}.${ending}`);
  return output.trim();
}
