// A command against xdotool, on the same display and in turn; the time to `initialize`; the compressed size.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { homeWithoutHost, INITIALIZE } from "../test/support/front-end.ts";
import { BINARY, eventually } from "../test/support/glovebox.ts";
import { median } from "./measure.ts";

const ROUNDS = 41;

/** Wall time from the start of a process to its exit. */
function timed([program, ...args]: string[], env: NodeJS.ProcessEnv): number {
  const begun = performance.now();
  const { status, stderr } = spawnSync(program, args, { env });
  if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
  return performance.now() - begun;
}

async function timeInitialize(env: NodeJS.ProcessEnv): Promise<number> {
  const begun = performance.now();
  const server = spawn(BINARY, { env });
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...INITIALIZE })}\n`);
  const [reply] = await once(server.stdout, "data");
  const elapsed = performance.now() - begun;
  if (JSON.parse(reply).result.serverInfo.name !== "glovebox") throw new Error(`A wrong reply: ${reply}`);
  server.stdin.end();
  await once(server, "exit");
  return elapsed;
}

export async function run() {
  const home = homeWithoutHost();
  try {
    const launched = await home.cli(["launch-app", "sh -c 'exec stdbuf -oL xev -event button > events'", "--json"]);
    const { instance, files_dir } = JSON.parse(launched.stdout);
    const display = await home.reach(instance);
    const ways: Record<string, (x: string, y: string) => number> = {
      "glovebox click X Y": (x, y) => timed([BINARY, "click", x, y], home.env),
      "xdotool mousemove X Y click 1": (x, y) => timed(["xdotool", "mousemove", x, y, "click", "1"], display),
      "xdotool mousemove X Y click --delay 0 1": (x, y) =>
        timed(["xdotool", "mousemove", x, y, "click", "--delay", "0", "1"], display),
    };
    const times = Object.keys(ways).map((): number[] => []);
    const starts: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, click] of Object.values(ways).entries()) {
        const [x, y] = [`${100 + round * 20}`, `${200 + index * 200}`];
        times[index].push(click(x, y));
        const released = new RegExp(`ButtonRelease.*\\n.*root:\\(${x},${y}\\)`);
        await eventually(() => released.test(readFileSync(join(files_dir, "events"), "utf8")), `a click at ${x},${y}`);
      }
      starts.push(await timeInitialize(home.env));
    }
    console.log(`| Command | Median of ${ROUNDS} |\n|---|---|`);
    for (const [index, way] of Object.keys(ways).entries())
      console.log(`| \`${way}\` | ${median(times[index]).toFixed(1)} ms |`);
    console.log(`| \`glovebox mcp\`, until it answers \`initialize\` | ${median(starts).toFixed(1)} ms |`);
    const ratio = median(times[0]) / median(times[1]);
    console.log(`\n\`glovebox click\` takes ${ratio.toFixed(2)} of xdotool's time (target: 1 at most).\n`);
  } finally {
    await home.close();
  }
  const binary = readFileSync(BINARY);
  const megabytes = ({ length }: Uint8Array) => `${(length / 1e6).toFixed(1)} MB`;
  console.log("| Binary | With gzip -9 | Target |\n|---|---|---|");
  console.log(`| ${megabytes(binary)} | ${megabytes(gzipSync(binary, { level: 9 }))} | 80 MB at most |`);
}

if (import.meta.main) await run();
