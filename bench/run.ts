// bun run bench [TOPIC...]: runs the named benchmarks, or every file here that exports `run`, one after the other.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";

const fileOf = (topic: string) => join(import.meta.dirname, `${topic}.ts`);
const topics = readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith(".ts"))
  .map((name) => basename(name, ".ts"))
  .filter((topic) => /^export async function run\(/m.test(readFileSync(fileOf(topic), "utf8")))
  .sort();
const named = process.argv.slice(2).map((word) => basename(word, ".ts"));
const unknown = named.filter((topic) => !topics.includes(topic));
if (unknown.length) {
  console.error(`There is no benchmark ${unknown.join(", ")}. Choose from: ${topics.join(", ")}.`);
  process.exit(2);
}

const bun = (...args: string[]) => spawnSync(process.execPath, args, { stdio: "inherit" }).status === 0;
if (!bun(join(import.meta.dirname, "../build/compile.ts"))) process.exit(1);
console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Bun ${Bun.version}`);
for (const topic of named.length ? named : topics) {
  console.log(`\n## ${topic}\n`);
  // A process each, so that no benchmark pays for another's heap or timers.
  if (bun("--eval", `await (await import(${JSON.stringify(fileOf(topic))})).run(); process.exit()`)) continue;
  console.error(`${topic} failed`);
  process.exitCode = 1;
}
