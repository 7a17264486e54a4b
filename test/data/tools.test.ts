import { afterAll, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { lines, makeRoot } from "../support/data.ts";
import { eventually, UNDER_DENO } from "../support/glovebox.ts";

const city = (at) => (at < 7 ? "Oslo" : at < 18 ? "Bled" : at < 20 ? "Rare" : "");
const data = makeRoot({
  "people.csv": `id,city,pay\n${lines(26, (at) => `${at},${city(at)},${10001 + at * 1000}`)}`,
  "Notes.txt": lines(12, (at) => (at % 2 ? "Kovačič and Kovačič" : `plain ${at}`)),
  "sub/tiny.csv": "a,b\n1,2\n",
  "sub/many.txt": lines(20_000, () => "x"),
});
const server = await data.serve({ GLOVEBOX_SEARCH_BUDGET: "0" });
afterAll(data.close);
const NUMBERS = { mode: "line_numbers_only" };

test("a root alone gives the four tools, words about them, and no resource", async () => {
  const { tools } = await server.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(
    ["list", "stat", "search", "aggregate"].map((name) => `glovebox_${name}`),
  );
  expect(tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
  expect(server.client.getInstructions()).toContain("glovebox_search");
  expect(server.client.getInstructions()).not.toMatch(/parse_screen|launch_app/);
  expect((await server.client.listResources()).resources).toEqual([]);
  for (const uri of [`file://${data.root}/Notes.txt`, "computer://screen/current.png"]) {
    await expect(server.client.readResource({ uri })).rejects.toThrow();
  }
  for (const name of ["batch", "read_file", "launch_app"]) expect((await server.fails(name)).code).toBe("usage");
});

test("list and stat", async () => {
  utimesSync(join(data.root, "Notes.txt"), 1_700_000_000, 1_700_000_000);
  const notes = { is_dir: false, size_bytes: 193, mtime_utc: "2023-11-14T22:13:20.000000+00:00" };
  expect(await server.ok("glovebox_list")).toMatchObject({
    action: "glovebox_list",
    path: ".",
    entries: [{ name: "Notes.txt", ...notes }, { name: "people.csv" }, { name: "sub", is_dir: true, size_bytes: null }],
  });
  expect(await server.stat("./Notes.txt")).toMatchObject({ ok: true, path: "./Notes.txt", ...notes });
  expect((await server.list("Notes.txt")).code).toBe("usage");
  expect((await server.stat("absent")).code).toBe("not-found");
  expect((await server.search("sub", "x")).code).toBe("usage");
});

test.each([
  ["Kovačič", 12],
  ["\\bKova\\w+\\b", 12],
  ["(?i)KOVAČIČ$", 6],
  ["\\Aplain \\d+\\Z", 6],
  ["(?-m)^plain", 6],
  ["\\s+", 18],
  ["[^\\n]+", 12],
  ["absent", 0],
])("search counts %s", async (pattern, count) => {
  expect((await server.search("Notes.txt", pattern)).match_count).toBe(count);
});

test("search gives the numbers of lines, and of a column's rows", async () => {
  expect(await server.search("Notes.txt", "Kov", NUMBERS)).toMatchObject({
    line_numbers: [2, 4, 6, 8, 10, 12],
    line_count: 6,
  });
  expect(await server.search("people.csv", "^O", { ...NUMBERS, csv_column: "City" })).toMatchObject({
    csv_column: "City",
    line_numbers: [2, 3, 4, 5, 6, 7, 8],
  });
  expect((await server.search("people.csv", "1", { csv_column: "city" })).match_count).toBe(0);
});

test("long lists come in pages that add up", async () => {
  const collect = async (field, ask) => {
    const items = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await ask({ offset });
      expect(page.raw.length).toBeLessThan(60_000);
      items.push(...page[field]);
      offset = page.next_offset;
    }
    return items;
  };
  const numbers = await collect("line_numbers", (page) => server.search("sub/many.txt", "x", { ...NUMBERS, ...page }));
  expect(numbers).toEqual(Array.from({ length: 20_000 }, (_, at) => at + 1));
  const names = Array.from({ length: 800 }, (_, at) => `${1000 + at}`);
  for (const name of names) data.put(`sub/crowd/${name}`, "");
  expect((await collect("entries", (page) => server.list("sub/crowd", page))).map(({ name }) => name)).toEqual(names);
});

test("aggregate counts, filters and groups", async () => {
  expect(await server.text("Notes.txt")).toMatchObject({ format: "text", line_count: 12 });
  expect(await server.csv("people.csv")).toMatchObject({ format: "csv", row_count: 27, column_count: 3 });
  const oslo = { filter_col: "city", filter_val: "Oslo" };
  expect(await server.csv("people.csv", oslo)).toMatchObject({ filter: "city=Oslo", row_count: 7 });
  const { groups } = await server.csv("people.csv", { group_by: "city" });
  const label = expect.stringMatching(/^[0-9a-f]{12}$/);
  expect(groups).toEqual([11, 7, 6, "<5"].map((count) => ({ value: count === 6 ? "" : label, count })));
  expect((await server.csv("people.csv", { group_by: "city", ...oslo })).groups).toEqual([groups[1]]);
});

test("statistics are right to four digits", async () => {
  const of = (numeric_op, more = {}) => server.csv("people.csv", { numeric_op, column: "pay", ...more });
  expect(await of("mean")).toMatchObject({ numeric_op: "mean", column: "pay", row_count: 26, mean: 22_500 });
  expect(await of("median", { filter_col: "city", filter_val: "Oslo" })).toMatchObject({
    row_count: 7,
    median: 13_000,
  });
  expect(await of("percentile", { percentile: 75 })).toMatchObject({ p: 75, value: 28_750, tail_count: 7 });
  expect((await of("histogram", { histogram_bins: 3 })).bins).toEqual([
    { range: [10_000, 20_000], count: 10 },
    { range: [20_000, 30_000], count: 10 },
    { range: [30_000, 40_000], count: 6 },
  ]);
});

test("a small count takes with it all that could give it away", async () => {
  const fields = ({ ok, action, instance, display, path, ...rest }) => rest;
  const hidden = { suppressed: true };
  expect(fields(await server.search("people.csv", "Rare"))).toEqual({
    mode: "count_matches",
    ...hidden,
    match_count_bucket: "<5",
  });
  for (const offset of [0, 1, 3]) {
    const found = await server.search("people.csv", "Rare", { ...NUMBERS, offset });
    expect(fields(found)).toEqual({ ...NUMBERS, ...hidden, line_count_bucket: "<5" });
  }
  expect(fields(await server.csv("sub/tiny.csv"))).toEqual({
    format: "csv",
    ...hidden,
    row_count_bucket: "<5",
    column_count: 2,
  });
  expect(fields(await server.text("sub/tiny.csv"))).toEqual({ format: "text", ...hidden, line_count_bucket: "<5" });
  expect(await server.csv("sub/tiny.csv", { group_by: "a" })).not.toHaveProperty("groups");
  const rare = { column: "pay", filter_col: "city", filter_val: "Rare" };
  for (const numeric_op of ["mean", "median", "histogram"]) {
    expect(fields(await server.csv("people.csv", { numeric_op, ...rare }))).toEqual({
      ...{ numeric_op, column: "pay", filter: "city=Rare" },
      ...{ ...hidden, row_count_bucket: "<5" },
    });
  }
  const top = await server.csv("people.csv", { numeric_op: "percentile", column: "pay", percentile: 100 });
  expect(top).toMatchObject({ ...hidden, tail_count_bucket: "<5" });
  expect(top).not.toHaveProperty("value");
});

test.each([
  [{ format: "text", group_by: "city" }, "no columns"],
  [{ group_by: "city", numeric_op: "mean", column: "pay" }, "do not go together"],
  [{ numeric_op: "mean" }, "needs a `column`"],
  [{ numeric_op: "percentile", column: "pay" }, "`percentile` is missing"],
  [{ filter_col: "city" }, "go together"],
  [{ group_by: "town" }, "no column of that name"],
  [{ numeric_op: "mean", column: "city" }, "no numbers"],
])("aggregate explains %j", async (args, words) => {
  expect((await server.csv("people.csv", args)).error).toContain(words);
});

test.each([
  ["(?<=a)b", "look-around"],
  ["(a)\\1", "backreferences"],
  ["(a", "unclosed group"],
  ["a\\nb", "within one line"],
  ["(\\w{999}){999}", "size limit"],
  ["a".repeat(10_001), "10000"],
])("an unusable pattern is explained (%#)", async (pattern, words) => {
  expect(await server.search("Notes.txt", pattern)).toMatchObject({
    code: "usage",
    error: expect.stringContaining(words),
  });
});

test("a pattern that would backtrack for ever is answered", async () => {
  const path = data.put("sub/a.txt", `${"a".repeat(500_000)}!\n`);
  expect((await server.search(path, "(a+)+$")).match_count).toBe(0);
});

test("a slow search holds nothing else up once cancelled, and its reader ends", async () => {
  const path = data.put("sub/slow.txt", "A".repeat(1_000_000));
  const reader = readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8").trim();
  const descriptors = () => readdirSync(`/proc/${reader}/fd`).length;
  const idle = descriptors();
  const cancel = new AbortController();
  const slow = server.search(path, ".*[^A-Z]|[A-Z]", {}, { signal: cancel.signal }).catch(() => "cancelled");
  await eventually(() => descriptors() > idle);
  expect((await server.stat(path)).size_bytes).toBe(1_000_000);
  cancel.abort();
  expect(await slow).toBe("cancelled");
  expect((await server.search("Notes.txt", "plain")).match_count).toBe(6);
  await eventually(() => !existsSync(`/proc/${reader}`));
});

test("the same source answers under Deno", async () => {
  const other = await data.serve({ DENO_NO_UPDATE_CHECK: "1" }, UNDER_DENO);
  expect((await other.search("people.csv", "^\\w+d$", { csv_column: "city" })).match_count).toBe(11);
});
