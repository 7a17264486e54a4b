import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, eventually, makeHome, run } from "../support/glovebox.ts";
import { PASSWORD, serveShop } from "./shop.ts";

const home = makeHome();
const shop = serveShop();
const path = (name) => join(home.folder, name);
const flow = path("remove.yaml");
const password = ["--params", JSON.stringify({ password: PASSWORD })];
const results = (name) => readFileSync(path(name), "utf8").trim().split("\n").map(JSON.parse);

beforeAll(async () => {
  // Each command is a process of its own, and the instance remembers across them.
  for (const words of [
    ["browser", "navigate", "--url", shop.origin],
    ["fill", "--label", "Password", PASSWORD, "--submit"],
    ["click-element", "--text", "Remove", "--within", "Omar"],
    ["fill", "--label", "Tell them", "true"],
    ["click-element", "--text", "Confirm", "--observe", "diff"],
    ["save-flow", flow, "--params", '{"who": "Omar"}'],
    ["stop", "2"],
  ])
    expect({ words, ...(await home.cli(words)) }).toMatchObject({ code: 0 });
}, 60_000);
beforeEach(() => shop.reset());
afterAll(async () => {
  await home.close();
  shop.close();
});

test("each row of a spreadsheet's file gets a result, and a halt is a failed test", async () => {
  const csv = '\ufeffsep=;\r\nWho ;Note\r\nLi Wei;a\r\n;\r\nMüller, Jörg;b\r\n"No <body> & ""co""";c\r\n';
  writeFileSync(path("all.csv"), Buffer.from(csv, "utf16le"));
  const { code, stdout, stderr } = await home.cli([
    ...["run-flow", flow, "--each", path("all.csv"), "--parallel", "3", "--junit", path("report.xml"), ...password],
  ]);
  expect([code, stdout]).toEqual([4, `2 done, 1 halted. Results: ${path("all.remove.jsonl")}\n`]);
  expect(stderr).toContain("[3/3]");
  expect(shop.removed.toSorted()).toEqual(["Li Wei", "Müller, Jörg"]);
  const rows = results("all.remove.jsonl");
  expect(rows.map(({ row, status }) => [row, status])).toEqual([
    [3, "done"],
    [5, "done"],
    [6, "halted"],
  ]);
  expect(readFileSync(rows[2].image).toString("latin1", 1, 4)).toBe("PNG");
  expect(JSON.stringify(rows)).not.toContain("s3cret");
  const parse =
    "import sys, xml.etree.ElementTree as E; print(*[f.get('message') for f in E.parse(sys.argv[1]).iter('failure')])";
  expect((await run(["/usr/bin/python3", "-c", parse, path("report.xml")], {})).stdout).toContain("No <body> &");
  expect((await home.cli(["list-instances"])).stdout).toContain("count: 0");
});

test("after a kill, a finished row is not repeated and the one under way is uncertain", async () => {
  writeFileSync(path("some.csv"), "who\nAna Novak\nOmar\nLi Wei\n");
  const command = ["run-flow", flow, "--each", path("some.csv"), ...password];
  const child = Bun.spawn([BINARY, ...command], { env: home.env, stdio: ["ignore", "ignore", "ignore"] });
  shop.hold = (name) => name === "Omar" && child.kill("SIGKILL");
  await child.exited;
  await eventually(async () => (await home.cli(["list-instances"])).stdout.includes("count: 0"));

  // The file has been sorted since.
  writeFileSync(path("some.csv"), "who\nAna Novak\nLi Wei\nOmar\n");
  const { code, stdout } = await home.cli([...command, "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([4, { rows: 3, done: 2, uncertain: 1 }]);
  expect(shop.removed).toEqual(["Ana Novak", "Omar", "Li Wei"]);
  expect(results("some.remove.jsonl").map(({ row, params, status }) => [row, params.who, status])).toEqual([
    [2, "Ana Novak", "done"],
    [3, "Li Wei", "done"],
    [4, "Omar", "uncertain"],
  ]);
});

test.each([
  ["name\nOmar\n", "is a parameter"],
  ["who\n", "0 rows"],
  ['who,note\nOmar,"open\n', "not closed"],
  ["note,who\na,Omar\nb,Müller, Jörg\nc,Li Wei\n", "row 3 has more cells"],
  ["who\nOmar\nid:7\n", "for row 3"],
  ["PK\x03\x04\0\0\0\0\x08\0abcdefgh", "Save it as CSV"],
])("a file that cannot be used is refused before any row runs: %#", async (csv, words) => {
  writeFileSync(path("bad.csv"), csv);
  const { code, stderr } = await home.cli(["run-flow", flow, "--each", path("bad.csv"), ...password]);
  expect([code, stderr, shop.removed]).toEqual([2, expect.stringContaining(words), []]);
});
