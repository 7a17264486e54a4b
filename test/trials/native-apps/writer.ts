import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../support/glovebox.ts";
import { soffice, textDocument } from "../../support/office.ts";
import { click, fill, launch, press, see, step } from "../jobs/steps.ts";

export const packages = ["libreoffice-writer", "libreoffice-gtk3", "poppler-utils"];

const PATIENT = { timeout_ms: 40_000 };
const note = (number) =>
  `Note ${number} says that the colour of the parts has not changed since the last report was written and sent.`;
const NOTES = Array.from({ length: 90 }, (_, at) => note(at + 1));
const select = (text) => step("select_text", { text }, { verified: true });

export const seed = ({ folder }) =>
  writeFileSync(
    join(folder, "report.fodt"),
    textDocument(["Yearly report", ...NOTES, "Figures", "They are still missing."]),
  );

export const steps = ({ folder }) => [
  launch(soffice(join(folder, "report.fodt"))),
  see("Yearly report"),
  select("Yearly report"),
  fill("Paragraph Style", "Heading 1", { submit: true }),
  select("Figures"),
  click("Styles > Heading 2"),
  select("They are still missing."),
  press("Delete"),
  click("Table > Insert Table"),
  fill("Columns", "3", { exact: true, ...PATIENT }),
  click("Insert", { exact: true }),
  fill("A1", "Year", PATIENT),
  fill("C2", "42"),
  click("Edit > Find and Replace"),
  fill("Find", "colour", { exact: true, ...PATIENT }),
  fill("Replace", "shape", { exact: true }),
  click("Replace All"),
  see("90 times"),
  click("Close", { exact: true }),
  click("File > Save", PATIENT),
  click("File > Export As > Export Directly as PDF", PATIENT),
  fill("Name", join(folder, "report.pdf"), { exact: true, submit: true, ...PATIENT }),
];

export async function witness({ folder }) {
  const pdf = join(folder, "report.pdf");
  await eventually(() => existsSync(pdf) && readFileSync(pdf, "latin1").includes("%%EOF"), "the PDF is written");
  const saved = readFileSync(join(folder, "report.fodt"), "utf8");
  const textsOf = (pattern) => [...saved.matchAll(pattern)].map(([, xml]) => xml.replace(/<[^>]*>/g, "").trim());
  const printed = String(execFileSync("pdftotext", [pdf, "-"]));
  return {
    headings: [1, 2].map((level) => textsOf(new RegExp(`<text:h [^>]*outline-level="${level}">(.*?)</text:h>`, "gs"))),
    cells: textsOf(/<table:table-cell [^>]*>(.*?)<\/table:table-cell>/gs),
    printed: ["shape", "colour", "missing", "Year\\b"].map((word) => printed.match(new RegExp(word, "g"))?.length ?? 0),
  };
}

export const expected = {
  headings: [["Yearly report"], ["Figures"]],
  cells: ["Year", "", "", "", "", "42"],
  printed: [90, 0, 0, 1],
};
