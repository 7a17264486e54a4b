import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Journal } from "../../src/flows/rows/journal.ts";
import { readRows } from "../../src/flows/rows/table.ts";

const folder = mkdtempSync(join(tmpdir(), "glovebox-rows-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(csv) {
  writeFileSync(join(folder, "rows.csv"), csv);
  return readRows(join(folder, "rows.csv"), ["who", "amount"], []).map(({ params }) => params.who);
}

test.each([
  ["Customers\nMarch\n\nwho\nOmar\n", ["Omar"]],
  ["# Exported today\nwho\nOmar\n", ["Omar"]],
  ["who,amount\nAna,1\nLi,all\nOmar,2\n", ["Ana", "Li", "Omar"]],
  ["who,amount\nTotal,1\nOmar,2\n", ["Total", "Omar"]],
])("the records are read from %j", (csv, names) => expect(read(csv)).toEqual(names));

test.each([
  ["Ana\nWho\nOmar\n", "is a parameter"],
  ["who,amount\nAna,1\nOmar,2\nTotal,3\n\n", "row 4 looks like a total"],
  ["who,amount\n,EUR\nAna,1\nOmar,2\n", "row 2 looks like units"],
  ["who,amount\nAna,1\nOmar,#DIV/0!\n", "row 3 holds #DIV/0!"],
])("%j is refused", (csv, words) => expect(() => read(csv)).toThrow(words));

test("a new parameter column does not make finished rows run again", () => {
  const journal = new Journal(join(folder, "results.jsonl"), "pay");
  journal.note({ row: 2, key: "a", status: "done", params: { who: "Omar" } });
  journal.close();
  journal.requireColumns(["who"]);
  expect(() => journal.requireColumns(["who", "amount"])).toThrow("other parameter columns (who)");
});
