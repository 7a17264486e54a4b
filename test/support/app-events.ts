import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./glovebox.ts";

/** What an app of test/apps has reported since this was last asked, once that is `count` events or more. */
export async function takeEvents({ files_dir }, count = 1) {
  const path = join(files_dir, "events.jsonl");
  const lines = () => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []);
  await eventually(() => lines().length >= count, `the app reports ${count} events`);
  const events = lines().map((line) => JSON.parse(line));
  rmSync(path);
  return events;
}
