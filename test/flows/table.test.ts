import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withMend } from "../../src/flows/mend.ts";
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

test("results that an editor has saved are read, and a status that is none is refused", () => {
  const path = join(folder, "edited.jsonl");
  const line = (status) =>
    `{"version":1,"flow":"pay","row":2,"key":"a","status":"${status}","params":{},"note":"č"}\r\n`;
  writeFileSync(path, Buffer.from(`\ufeff${line("done")}`, "utf16le"));
  const journal = new Journal(path, "pay");
  journal.close();
  expect(journal.results.get("a")).toMatchObject({ status: "done", note: "č" });
  writeFileSync(path, line("again"));
  expect(() => new Journal(path, "pay")).toThrow("line 1, has no usable `status`");
});

test("a text that is no diff is not saved as a mend", () => {
  writeFileSync(join(folder, "job.yaml.diff"), "Ask Omar\n");
  expect(() => withMend(join(folder, "job.yaml"), "version: 1\n")).toThrow("is damaged");
});
