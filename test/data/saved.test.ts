import { afterAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { ENCODINGS, lines, makeRoot, toCsv } from "../support/data.ts";

const data = makeRoot();
const server = await data.serve({ GLOVEBOX_SEARCH_BUDGET: "0", GLOVEBOX_MAX_SEARCH_FILE_BYTES: "20000000" });
afterAll(data.close);

// Long enough to span several chunks, with the first letter outside ASCII far from the start.
const table = (note = "fine", amount = (value) => value.toFixed(2)) => [
  ["city", "note", "amount"],
  ...Array.from({ length: 6000 }, (_, at) => [at < 4000 ? "Oslo" : "Köln €", note, amount(at % 2 ? 1000.25 : 2000.75)]),
];
const CLEAN = toCsv(table());
const german = (value) => value.toLocaleString("de-DE");

const FORMS = {
  ...Object.fromEntries(Object.entries(ENCODINGS).map(([name, encode]) => [name, encode(CLEAN)])),
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  "no last line break": CLEAN.trimEnd(),
  "a last Ctrl-Z": `${CLEAN}\x1a`,
  "semicolons and decimal commas": toCsv(table("a, b", german), ";"),
  "Excel's Unicode text": ENCODINGS["UTF-16"](toCsv(table(), "\t").replaceAll("\n", "\r\n")),
  "a sep= line": `sep=|\n${toCsv(table(), "|")}`,
  "quoted line breaks": toCsv(table('one,\r\n\r\n"two"')),
  "spaces before quotes": toCsv(table("a, b"), ", "),
  "amounts with a currency": toCsv(table("fine", (value) => `$${value.toLocaleString("en-US")}`)),
  "empty rows": `\n\n${CLEAN.replaceAll("\n", "\n\n,,\n")}`,
  "trailing delimiters": CLEAN.replaceAll("\n", ",\n"),
  "a Markdown fence": `\`\`\`csv\n${CLEAN}\`\`\`\n`,
  "a fence in a chat's answer": `Here it is:\n\n\`\`\`csv\n${CLEAN}\`\`\`\n\nAsk, if you need more.\n`,
  "a title": `Payments, 2024\n\n${CLEAN}`,
  "a padded title": `Payments;;\nBy Ana;;\n;;\n${toCsv(table(), ";")}`,
};

test.each(Object.keys(FORMS))("%s reads like a clean file", async (form) => {
  const path = data.put("saved.csv", FORMS[form]);
  expect(await server.csv(path)).toMatchObject({ row_count: 6001, column_count: 3 });
  expect((await server.search(path, "Köln €")).match_count).toBe(2000);
  expect((await server.search(path, "^Köln €$", { csv_column: "city" })).match_count).toBe(2000);
  const mean = await server.csv(path, { numeric_op: "mean", column: "amount", filter_col: "city", filter_val: "Oslo" });
  expect(mean).toMatchObject({ row_count: 4000, mean: 1501 });
});

test("lines are counted alike in each encoding", async () => {
  for (const form of [...Object.keys(ENCODINGS), "CRLF", "CR", "no last line break", "a last Ctrl-Z"]) {
    expect([form, (await server.text(data.put("saved.txt", FORMS[form]))).line_count]).toEqual([form, 6001]);
  }
});

test("what had to be assumed is said", async () => {
  const warned = async (content, args = {}) => (await server.csv(data.put("odd.csv", content), args)).warnings?.join();
  expect(await warned(CLEAN)).toBeUndefined();
  expect(await warned(FORMS["a title"])).toContain("title");
  expect(await warned(FORMS["a fence in a chat's answer"])).toContain("closing fence");
  expect(await warned(FORMS["Windows-1252"])).toContain("Windows-1252");
  expect(await warned(Buffer.from(`${CLEAN}Köln,東京`).subarray(0, -1))).toContain("no whole character");
  expect(await warned(`${CLEAN}a,b,c,d\n`)).toContain("more cells");
  expect(await warned(CLEAN.replace("\n", "\n,,EUR\n"))).toContain("units");
  expect(await warned(`${CLEAN}Total,,9\n`)).toContain("total");
  expect(await warned(`${CLEAN}a,b,n/a\n`, { numeric_op: "mean", column: "amount" })).toContain("no number");
});

test("rows are numbered as in a spreadsheet, and lines as in an editor", async () => {
  const path = data.put("numbered.csv", `Title\n\na,b\n${'"x\nx",y\n\n'.repeat(5)}`);
  const numbers = async (args) => (await server.search(path, "x", { mode: "line_numbers_only", ...args })).line_numbers;
  expect(await numbers({ csv_column: "a" })).toEqual([4, 6, 8, 10, 12]);
  expect(await numbers({})).toEqual([4, 5, 7, 8, 10, 11, 13, 14, 16, 17]);
});

test("the commas in a single column of numbers are no delimiter", async () => {
  const mean = (cell) =>
    server.csv(data.put("one.csv", `salary\n${lines(6, cell)}`), { numeric_op: "mean", column: "salary" });
  expect((await mean((at) => (at % 2 ? "10,5" : "11"))).mean).toBe(10.75);
  expect((await mean(() => "1,250")).fix).toContain('decimal="comma"');
});

test("a mark that could mean two things is asked about", async () => {
  const path = data.put("marks.csv", `a;b\n${lines(6, () => "x;1.250")}`);
  const mean = (decimal) => server.csv(path, { numeric_op: "mean", column: "b", decimal });
  expect(await mean(undefined)).toMatchObject({ code: "usage", fix: expect.stringContaining('decimal="comma"') });
  expect([(await mean("point")).mean, (await mean("comma")).mean]).toEqual([1.25, 1250]);
});

test.each([
  ["in row 6002 is never closed", `${CLEAN}"Hidden,1\n`],
  ["in row 6002 has a quote", `${CLEAN}"Hidden" word,1\n`],
  ["near the top is never closed", 'a,b\n"Hidden,1\n'],
  ["not closed within", `a,b\n"Hidden${lines(9000, () => "x".repeat(1000))}`],
  ["a line is longer", "Hidden".repeat(1_500_000)],
  ["more than 20000 columns", "Hidden,".repeat(20_001)],
  ["compressed archive", gzipSync("Hidden")],
  ["not text", Buffer.from(Array.from({ length: 999 }, (_, at) => (at * 7) % 256))],
])("a file that cannot be read says why: %s", async (words, content) => {
  const { error, raw } = await server.csv(data.put("broken.csv", content));
  expect(error).toContain(words);
  expect(raw).not.toContain("Hidden");
});

test("the debug log holds no content, name or pattern, whether a call works or fails", async () => {
  const own = makeRoot({
    "Hidden.csv": `Hidden,b\n${lines(9, () => "Hidden,1")}`,
    "Hidden-broken.csv": 'a,b\n"Hidden,1\n',
  });
  try {
    const logging = await own.serve({ GLOVEBOX_DEBUG: "1", GLOVEBOX_REDACT_FILENAMES: "1" });
    expect((await logging.search("Hidden.csv", "Hidden", { csv_column: "Hidden" })).match_count).toBe(9);
    expect((await logging.search("Hidden.csv", "Hidden(")).code).toBe("usage");
    expect((await logging.csv("Hidden-broken.csv")).code).toBe("usage");
    expect((await logging.csv("Hidden-missing.csv")).code).toBe("not-found");
    const logged = readFileSync(own.stderr, "utf8");
    expect(logged).toContain("[ENOENT]");
    expect(logged).not.toContain("Hidden");
  } finally {
    await own.close();
  }
});
