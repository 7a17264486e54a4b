import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { soffice } from "../../support/office.ts";
import { click, fill, launch, press, see, step } from "../jobs/steps.ts";

export const packages = ["libreoffice-calc", "libreoffice-gtk3", "python3-openpyxl"];

const PARTS = Array.from({ length: 300 }, (_, at) => [
  `Part ${at + 1}`,
  1 + ((at * 37) % 97),
  1 + ((at * 53) % 301) + at / 1000,
]);
const SORTED = PARTS.toSorted((a, b) => b[1] * b[2] - a[1] * a[2]);
const PATIENT = { timeout_ms: 40_000 };

export const seed = ({ folder }) =>
  writeFileSync(join(folder, "parts.csv"), [["Item", "Count", "Price"], ...PARTS].map((row) => `${row}\n`).join(""));

export const steps = ({ folder }) => [
  launch(soffice(join(folder, "parts.csv"))),
  click("OK", { exact: true, ...PATIENT }),
  fill("D1", "Total", PATIENT),
  fill("D2:D301", "=B2*C2"),
  click("Format > Number Format > Currency"),
  click("D2"),
  click("Data > Sort Descending"),
  step("read_element", { range: "A2:A3" }, { rows: [[SORTED[0][0]], [SORTED[1][0]]] }),
  click("A1:B11"),
  click("Insert > Chart"),
  click("Finish", { exact: true, ...PATIENT }),
  // The chart is still being edited, which a click beside it ends.
  click("A35", PATIENT),
  press("ctrl+shift+s"),
  fill("Name", join(folder, "parts.xlsx"), { exact: true, submit: true, ...PATIENT }),
  click("Use Excel 2007–365 Format", PATIENT),
  see("parts.xlsx - LibreOffice Calc"),
];

const READ = `import json, sys, openpyxl
sheet = openpyxl.load_workbook(sys.argv[1]).active
print(json.dumps({
    "rows": [[cell.value for cell in row] for row in sheet.iter_rows()],
    "currencies": sum("$" in cell.number_format for cell in sheet["D"][1:]),
    "charts": [[series.val.numRef.f for series in chart.series] for chart in sheet._charts],
}))`;

export const witness = ({ folder }) =>
  JSON.parse(execFileSync("/usr/bin/python3", ["-c", READ, join(folder, "parts.xlsx")]));

export const expected = {
  rows: [
    ["Item", "Count", "Price", "Total"],
    ...SORTED.map(([name, count, price], at) => [name, count, expect.closeTo(price, 6), `=B${at + 2}*C${at + 2}`]),
  ],
  currencies: 300,
  charts: [["parts!$B$2:$B$11"]],
};
