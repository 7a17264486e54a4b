// DB Browser for SQLite is written in Qt.
import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { click, fill, launch, see, step } from "../jobs/steps.ts";

export const packages = ["sqlitebrowser"];

const PATIENT = { timeout_ms: 30_000 };

export function seed({ folder }) {
  using db = new Database(join(folder, "shop.db"));
  db.run("CREATE TABLE customers (name TEXT); CREATE TABLE parts (name TEXT, count INTEGER)");
  db.run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
    INSERT INTO parts SELECT 'Part ' || i, 1000 + i FROM n`);
}

export const steps = ({ folder }) => [
  launch(`sqlitebrowser ${folder}/shop.db`),
  see("customers"),
  click("Browse Data"),
  fill("Table", "parts"),
  step("read_element", { range: "A2:B2" }, { rows: [["Part 2", "1002"]] }),
  fill("B250", "7"),
  click("Part 120"),
  click("Delete Record"),
  click("Edit > Create Table"),
  fill("Table", "notes", PATIENT),
  click("Add"),
  click("OK"),
  click("File > Write Changes"),
  click("File > Export > Table(s) as CSV file"),
  fill("Field separator", ";", PATIENT),
  fill("Column names in first line", "false"),
  click("Save"),
  fill("File name", join(folder, "parts.csv"), { submit: true, ...PATIENT }),
  see("Export completed"),
];

export function witness({ folder }) {
  using db = new Database(join(folder, "shop.db"), { readonly: true });
  const lines = readFileSync(join(folder, "parts.csv"), "utf8").trim().split(/\r?\n/);
  return {
    tables: db.query("SELECT name FROM sqlite_master ORDER BY name").values().flat(),
    changed: db.query("SELECT name, count FROM parts WHERE count != 1000 + rowid").values(),
    exported: [lines.length, lines[0], ...lines.slice(118, 120)],
  };
}

export const expected = {
  tables: ["customers", "notes", "parts"],
  changed: [["Part 250", 7]],
  exported: [299, "Part 1;1001", "Part 119;1119", "Part 121;1121"],
};
