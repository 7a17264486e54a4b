import { afterAll, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as fc from "fast-check";
import { ENCODINGS, lines, makeRoot, toCsv } from "../support/data.ts";
import { startHttp } from "../support/front-end.ts";

const data = makeRoot({ "ten.txt": lines(10, (at) => `line ${at}`), "six.csv": `n\n${lines(5, (at) => at)}` });
afterAll(data.close);

const hex = fc.stringMatching(/^[0-9a-f]{12}$/).map((digits) => `Zq${digits}`);
const long = fc.integer({ min: 1e8, max: 1e9 - 1 }).map((digits) => `${digits}7`);
const SECRET = Symbol("secret");
const cell = fc.oneof(
  { arbitrary: fc.constant(SECRET), weight: 3 },
  fc.constantFrom("", "a", "b", "x y", "1", "2.5", "1,234", 'say "hi"', "two\nlines", "Total"),
);
const file = fc.record({
  header: fc.array(fc.constantFrom("a", "b", "c", SECRET), { minLength: 1, maxLength: 4 }),
  rows: fc.array(fc.array(cell, { minLength: 1, maxLength: 4 }), { maxLength: 40, size: "max" }),
  titled: fc.boolean(),
  delimiter: fc.constantFrom(",", ";", "\t"),
  encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
  damage: fc.constantFrom("", "", "", "", '"open ', '"a"b', "\0\0\0\x01"),
});
const column = fc.constantFrom("a", "a", "b", "c");
const maybe = (value) => fc.option(value, { nil: undefined });
const call = fc.oneof(
  fc.tuple(fc.constantFrom("list", "stat"), fc.constant({})),
  fc.tuple(
    fc.constant("search"),
    fc.record({
      pattern: fc.constantFrom(".", "(.+)", "Zq\\w+", "\\d{10}", "(?P<x>.*)", "", "(", "(?=Z)"),
      mode: fc.constantFrom("count_matches", "line_numbers_only"),
      csv_column: maybe(column),
    }),
  ),
  fc.tuple(fc.constant("aggregate"), fc.record({ format: fc.constantFrom("csv", "text") })),
  fc.tuple(fc.constant("aggregate"), fc.record({ format: fc.constant("csv"), group_by: column })),
  fc.tuple(
    fc.constant("aggregate"),
    fc.record({
      format: fc.constant("csv"),
      numeric_op: fc.constantFrom("mean", "median", "percentile", "histogram"),
      column,
      percentile: fc.constantFrom(0, 25, 50, 100),
      decimal: fc.constantFrom("point", "point", undefined),
    }),
  ),
);

test.each(["5", "0"])(
  "a planted secret is in no result, error or audit record (GLOVEBOX_MIN_CELL=%s)",
  async (cell) => {
    const audit = join(data.folder, `audit-${cell}`);
    const server = await data.serve({
      GLOVEBOX_SEARCH_BUDGET: "0",
      GLOVEBOX_MIN_CELL: cell,
      GLOVEBOX_AUDIT_LOG: audit,
    });
    const secrets = [];
    const seen = new Set();
    const calls = fc.array(call, { minLength: 10, maxLength: 10 });
    const property = fc.asyncProperty(fc.oneof(hex, long), file, calls, async (secret, saved, calls) => {
      const rows = [...(saved.titled ? [[SECRET], []] : []), saved.header, ...saved.rows];
      const planted = rows.map((row) => row.map((value) => (value === SECRET ? secret : value)));
      const text = `${toCsv(planted, saved.delimiter)}${saved.damage}${secret}`;
      const path = data.put("planted/file.csv", ENCODINGS[saved.encoding](text));
      secrets.push(secret);
      for (const [tool, args] of calls) {
        const result = await server.call(`glovebox_${tool}`, {
          relative_path: tool === "list" ? "planted" : path,
          ...args,
        });
        expect(result.raw).not.toContain(secret);
        for (const field of Object.keys(result)) seen.add(field);
      }
    });
    await fc.assert(property, { seed: 20_250_611 + Number(cell), numRuns: 100 });
    // The run reached each kind of answer, so it did not pass on errors alone.
    for (const field of [
      "entries",
      "match_count",
      "line_numbers",
      "groups",
      "mean",
      "median",
      "value",
      "bins",
      "error",
    ]) {
      expect(seen).toContain(field);
    }
    const logged = readFileSync(audit, "utf8") + readFileSync(data.stderr, "utf8");
    expect(readFileSync(audit, "utf8").trim().split("\n")).toHaveLength(1000);
    expect(secrets.filter((secret) => logged.includes(secret))).toEqual([]);
  },
);

test("every tool refuses a path that leaves the root, or that is no plain file", async () => {
  const at = (name) => join(data.root, "odd", name);
  const outside = `${data.root}-beside`;
  mkdirSync(outside);
  mkdirSync(at(""));
  writeFileSync(join(outside, "file.csv"), lines(9, String));
  symlinkSync(join(outside, "file.csv"), at("file-link"));
  symlinkSync(outside, at("folder-link"));
  symlinkSync("/dev/null", at("device-link"));
  symlinkSync("../ten.txt", at("inner-link"));
  execFileSync("mkfifo", [at("pipe")]);
  const socket = createServer();
  await new Promise((resolve) => socket.listen(at("socket"), resolve));
  const server = await data.serve();
  const paths = [join(data.root, "ten.txt"), "../root-beside/file.csv", "odd/../ten.txt"];
  const odd = [
    "file-link",
    "folder-link",
    "folder-link/file.csv",
    "folder-link/absent",
    "device-link",
    "pipe",
    "socket",
  ];
  for (const path of [...paths, ...odd.map((name) => `odd/${name}`)]) {
    const results = [
      server.list(path),
      server.stat(path),
      server.search(path, "."),
      server.csv(path),
      server.text(path),
    ];
    expect([path, ...(await Promise.all(results)).map(({ code }) => code)]).toEqual([
      path,
      ...Array(5).fill("refused"),
    ]);
  }
  expect((await server.stat("a\0b")).code).toBe("usage");
  expect((await server.text("odd/inner-link")).line_count).toBe(10);
  const { entries } = await server.list("odd");
  expect(entries.filter(({ refused }) => !refused).map(({ name }) => name)).toEqual(["inner-link"]);
  expect(entries.find(({ name }) => name === "file-link").size_bytes).toBeNull();
  socket.close();
});

test("the budget counts each question about content, even when they come at once", async () => {
  const server = await data.serve({ GLOVEBOX_SEARCH_BUDGET: "3" });
  expect((await server.search("absent", "x")).code).toBe("not-found");
  expect((await server.search("ten.txt", "(")).code).toBe("usage");
  expect((await server.csv("six.csv", { filter_col: "n", filter_val: "1" })).ok).toBe(true);
  const results = await Promise.all(Array.from({ length: 6 }, () => server.search("ten.txt", "line")));
  expect(results.filter(({ ok }) => ok)).toHaveLength(2);
  expect(results.at(-1)).toMatchObject({ code: "refused", fix: expect.stringContaining("GLOVEBOX_SEARCH_BUDGET") });
  expect((await server.csv("six.csv", { numeric_op: "mean", column: "n" })).code).toBe("refused");
  expect((await server.csv("six.csv")).row_count).toBe(6);
});

test("reconnecting does not renew the budget", async () => {
  const http = await startHttp({ ...data.env, GLOVEBOX_ROOT: data.root, GLOVEBOX_SEARCH_BUDGET: "2" });
  const searchAnew = async () => {
    const client = new Client({ name: "test", version: "0" });
    const requestInit = { headers: { authorization: `Bearer ${http.token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(http.url), { requestInit }));
    const { content } = await client.callTool({
      name: "glovebox_search",
      arguments: { relative_path: "ten.txt", pattern: "line" },
    });
    await client.close();
    const { match_count, code } = JSON.parse(content[0].text);
    return match_count ?? code;
  };
  try {
    expect([await searchAnew(), await searchAnew(), await searchAnew()]).toEqual([10, 10, "refused"]);
  } finally {
    await http.close();
  }
});

test("the limits on sizes and rows", async () => {
  const limits = { MAX_SEARCH_FILE_BYTES: 2000, MIN_FILE_ROWS: 7, MAX_OUTPUT_BYTES: 300, MIN_CELL: 11 };
  const server = await data.serve(
    Object.fromEntries(Object.entries(limits).map(([key, n]) => [`GLOVEBOX_${key}`, `${n}`])),
  );
  const [fits, large] = [data.put("fits.txt", "x\n".repeat(1000)), data.put("large.txt", "x\n".repeat(1001))];
  for (const [path, setting] of [
    [large, "MAX_SEARCH_FILE_BYTES"],
    ["six.csv", "MIN_FILE_ROWS"],
  ]) {
    for (const result of [await server.search(path, "x"), await server.csv(path), await server.text(path)]) {
      expect(result).toMatchObject({ code: "refused", fix: expect.stringContaining(setting) });
    }
  }
  const page = await server.search(fits, "x", { mode: "line_numbers_only" });
  expect(page).toMatchObject({ line_count: 1000, truncated: true, next_offset: page.line_numbers.length });
  expect(page.raw.length).toBeLessThanOrEqual(300);
  expect((await server.stat(`${"./".repeat(150)}ten.txt`)).fix).toContain("MAX_OUTPUT_BYTES");
  expect((await server.text("ten.txt")).line_count_bucket).toBe("<11");
});

test("redacted names are keyed, and their order tells nothing", async () => {
  const names = Array.from({ length: 12 }, (_, at) => `patient-${at}.txt`);
  for (const name of names) data.put(`ward/${name}`, "");
  const audit = join(data.folder, "audit-redacted");
  const env = { GLOVEBOX_REDACT_FILENAMES: "1", GLOVEBOX_AUDIT_LOG: audit };
  const [first, second] = [await data.serve(env), await data.serve(env)];
  const shown = async (server) => (await server.list("ward")).entries.map(({ name }) => name);
  const hashes = await shown(first);
  expect(hashes.join(" ")).toMatch(/^([0-9a-f]{12} ?){12}$/);
  expect(await shown(first)).toEqual(hashes.toSorted());
  expect(new Set([...hashes, ...(await shown(second))]).size).toBe(24);
  expect(hashes).not.toContain(createHash("sha256").update(names[0]).digest("hex").slice(0, 12));
  expect((await first.stat(`ward/${names[0]}`)).ok).toBe(true);
  expect(readFileSync(audit, "utf8")).not.toMatch(/patient|ward/);
});

test("the audit has each call, in its file and on stderr, with no guess in plain words", async () => {
  const audit = join(data.folder, "audit");
  const server = await data.serve({ GLOVEBOX_AUDIT_LOG: audit });
  await server.search("ten.txt", "line [12]", { mode: "line_numbers_only" });
  await server.csv("six.csv", { filter_col: "guessed column", filter_val: "guessed value" });
  const text = readFileSync(audit, "utf8");
  const common = { version: 1, ts: expect.any(String), session: expect.any(String), budget_limit: 100 };
  expect(
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    {
      ...common,
      tool: "glovebox_search",
      ok: true,
      file: "ten.txt",
      line_count_bucket: "<5",
      pattern_len: 9,
      budget_used: 1,
    },
    { ...common, tool: "glovebox_aggregate", ok: false, code: "not-found", budget_used: 2 },
  ]);
  expect(text).not.toMatch(/guessed|line \[/);
  expect(readFileSync(data.stderr, "utf8")).toEndWith(text);
});

test("no answer is given that cannot be audited", async () => {
  const server = await data.serve({ GLOVEBOX_AUDIT_LOG: join(data.folder, "absent", "audit") });
  const result = await server.text("ten.txt");
  expect(result).toMatchObject({ code: "backend", error: expect.stringContaining("audit log") });
  expect(result).not.toHaveProperty("line_count");
});
