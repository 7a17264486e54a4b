// The data toolset beside PyPI's mcp-glovebox 0.3.1: the same answers, their times, and large files.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { lines, makeRoot } from "../test/support/data.ts";
import { BINARY, PATH, ROOT } from "../test/support/glovebox.ts";
import { median } from "./measure.ts";

const PEER = join(ROOT, ".tools/mcp-glovebox-0.3.1");
const ROUNDS = 21;
const LARGE_ROUNDS = 3;
const HEADER = "id,name,email,city,pay,note\n";
const NAMES = ["Ana Kovačič", "Bob Smith", "Eve Li", "Zoë Müller", "Tom Ray"];
const CITIES = ["Oslo", "Bled", "Lyon", "Oslo", "Köln", "Bled", "Oslo"];

const row = (at) =>
  `${at},${NAMES[at % 5]},u${at}@example.com,${CITIES[at % 7]},${20_000 + ((at * 7919) % 70_001)},"paid, ref ${100 + (at % 900)}-${1000 + ((at * 31) % 9000)}"`;

const search = (pattern, more = {}) => ["search", { relative_path: "1.csv", pattern, ...more }];
const aggregate = (more = {}) => ["aggregate", { relative_path: "1.csv", format: "csv", ...more }];
const CASES = {
  "list, 200 files": ["list", { relative_path: "folder" }],
  stat: ["stat", { relative_path: "1.csv" }],
  "search, a word": search("Oslo"),
  "search, `\\d{3}-\\d{4}`": search("\\d{3}-\\d{4}"),
  "search, e-mail addresses": search("[\\w.]+@\\w+\\.com"),
  "search, a whole word in any case": search("(?i)\\bkovačič\\b"),
  "search, a small count": search("u1234@"),
  "search, line numbers": search("Köln", { mode: "line_numbers_only" }),
  "search, one column": search("^Bled$", { csv_column: "city" }),
  "aggregate, text": aggregate({ format: "text" }),
  "aggregate, csv": aggregate(),
  "aggregate, groups": aggregate({ group_by: "city" }),
  "aggregate, mean": aggregate({ numeric_op: "mean", column: "pay", filter_col: "city", filter_val: "Lyon" }),
  "aggregate, percentile": aggregate({ numeric_op: "percentile", column: "pay", percentile: 90 }),
};
const REFUSED = [
  ["stat", { relative_path: "/etc" }],
  ["list", { relative_path: ".." }],
  ["stat", { relative_path: "absent" }],
  search("("),
  search("x", { csv_column: "absent" }),
  aggregate({ relative_path: "10.csv" }),
];

function installPeer() {
  if (existsSync(join(PEER, "bin/glovebox"))) return;
  // It does not start with version 2 of its MCP library, which it would otherwise get.
  execFileSync(
    "python3",
    ["-m", "pip", "install", "--quiet", "--no-warn-conflicts", "--target", PEER, "mcp-glovebox==0.3.1", "mcp<2"],
    {
      stdio: ["ignore", 2, 2],
    },
  );
}

async function start(command, env) {
  const begun = performance.now();
  const client = new Client({ name: "bench", version: "0" });
  const transport = new StdioClientTransport({
    command,
    env: { PATH, GLOVEBOX_SEARCH_BUDGET: "0", ...env },
    stderr: "ignore",
  });
  await client.connect(transport);
  const ask = async ([tool, args]) => {
    const asked = performance.now();
    const { content } = await client.callTool({ name: `glovebox_${tool}`, arguments: args });
    return { ms: performance.now() - asked, body: JSON.parse(content[0].text) };
  };
  return { ask, begun, pid: transport.pid, close: () => client.close() };
}

/** The peer's fields of a result, less the differences that docs/data.md lists. */
function comparable(value, peer, field = "") {
  if (field === "groups") return value.map(({ count }) => count).sort();
  if (field === "mtime_utc") return Math.floor(Date.parse(value) / 1000);
  if (field === "mean" || field === "value") return Number(value.toPrecision(4));
  if (Array.isArray(value)) return value.map((item, at) => comparable(item, peer[at] ?? {}));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.keys(peer).map((key) => [key, comparable(value[key], peer[key], key)]));
}

const line = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const head = (...cells) => console.log(`| ${cells.join(" | ")} |\n|${" --- |".repeat(cells.length)}`);

async function compare(data) {
  const launchers = [
    () => start(BINARY, { ...data.env, GLOVEBOX_ROOT: data.root }),
    () => start(join(PEER, "bin/glovebox"), { PYTHONPATH: PEER, GLOVEBOX_ROOT: data.root }),
  ];
  const report = (name, times) => {
    const [ours, theirs] = times.map(median);
    line(name, ours.toFixed(1), theirs.toFixed(1), `${(theirs / ours).toFixed(1)}x`);
  };
  head("Call, on a 1 MB CSV", "glovebox, ms", "mcp-glovebox, ms", "Speed-up");
  const starts = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const [side, launch] of launchers.entries()) {
      const server = await launch();
      await server.ask(CASES["search, a word"]);
      starts[side].push(performance.now() - server.begun);
      await server.close();
    }
  }
  report("start and first search", starts);
  const servers = [await launchers[0](), await launchers[1]()];
  for (const [name, call] of Object.entries(CASES)) {
    const times = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const [ours, theirs] = [await servers[0].ask(call), await servers[1].ask(call)];
      const [a, b] = [ours, theirs].map(({ body }) => comparable(body, theirs.body));
      if (!a.ok || !isDeepStrictEqual(a, b))
        throw new Error(`${name} differs: ${JSON.stringify([a, b]).slice(0, 2000)}`);
      times[0].push(ours.ms);
      times[1].push(theirs.ms);
    }
    report(name, times);
  }
  for (const call of REFUSED) {
    for (const server of servers)
      if ((await server.ask(call)).body.ok) throw new Error(`${JSON.stringify(call)} was answered`);
  }
  console.log(`\nAll ${Object.keys(CASES).length} answers and ${REFUSED.length} refusals agree.\n`);
  await Promise.all(servers.map((server) => server.close()));
}

/** The peak resident sizes of the server and of its reader, added up, so that the pages they share count twice. */
function peakMegabytes(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  const peak = (one) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${one}/status`, "utf8"))[1]);
  return ([pid, ...children].reduce((sum, one) => sum + peak(one), 0) * 1024) / 1e6;
}

async function scale(data, rows) {
  const counted = {
    "aggregate, csv": [aggregate(), ({ row_count }) => row_count - 1],
    "search, e-mail addresses": [CASES["search, e-mail addresses"], ({ match_count }) => match_count],
    "search, one column": [search("@", { csv_column: "email" }), ({ match_count }) => match_count],
    "aggregate, percentile": [CASES["aggregate, percentile"], ({ row_count }) => row_count],
  };
  head("Call", "10 MB, ms", "100 MB, ms", "Ratio", "Peak memory, MB");
  for (const [name, [[tool, args], rowsIn]] of Object.entries(counted)) {
    const server = await start(BINARY, {
      ...data.env,
      GLOVEBOX_ROOT: data.root,
      GLOVEBOX_MAX_SEARCH_FILE_BYTES: "200000000",
    });
    const times = { 10: [], 100: [] };
    for (let round = 0; round < LARGE_ROUNDS; round++) {
      for (const size of [10, 100]) {
        const { ms, body } = await server.ask([tool, { ...args, relative_path: `${size}.csv` }]);
        if (rowsIn(body) !== rows * size) throw new Error(`${name} is wrong: ${JSON.stringify(body)}`);
        times[size].push(ms);
      }
    }
    const [small, large] = [median(times[10]), median(times[100])];
    line(name, small.toFixed(0), large.toFixed(0), (large / small).toFixed(1), peakMegabytes(server.pid).toFixed(0));
    await server.close();
  }
}

export async function run() {
  installPeer();
  const data = makeRoot(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`folder/${at}.txt`, "x"])));
  try {
    const rows = 15_400;
    const megabyte = lines(rows, row);
    for (const size of [1, 10, 100]) {
      data.put(`${size}.csv`, HEADER);
      for (let part = 0; part < size; part++) appendFileSync(join(data.root, `${size}.csv`), megabyte);
    }
    await compare(data);
    await scale(data, rows);
  } finally {
    await data.close();
  }
}

if (import.meta.main) await run();
