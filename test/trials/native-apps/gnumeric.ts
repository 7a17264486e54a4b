import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { click, fill, launch, press, see, step } from "../jobs/steps.ts";

export const packages = ["gnumeric"];

const PATIENT = { timeout_ms: 30_000 };

export const seed = ({ folder }) =>
  writeFileSync(join(folder, "fruit.csv"), "Fruit,Count,Price\nPear,3,2\nApple,5,4\nCherry,7,6\n");

export const steps = ({ folder }) => [
  launch(`gnumeric --no-splash ${folder}/fruit.csv`),
  see("Cherry"),
  // Only pixels show its cells, so they have no addresses.
  click("Price"),
  press("Right"),
  step("type_text", { text: "Total\n=B2*C2\n=B3*C3\n=B4*C4\n" }),
  click("Edit > Search & Replace"),
  fill("Search for", "Pear", PATIENT),
  fill("Replace by", "Plum"),
  click("OK"),
  see("Plum"),
  click("Edit > Select > All"),
  click("Data > Sort"),
  fill("Sort range has a header", "true", PATIENT),
  click("OK"),
  click("Format > Sheet > Rename"),
  fill("New Name", "Stock", { submit: true, ...PATIENT }),
  click("File > Save As"),
  fill("File type", "Gnumeric XML (*.gnumeric)", PATIENT),
  fill("Name", join(folder, "fruit.gnumeric"), { submit: true }),
  see("fruit.gnumeric - Gnumeric"),
];

export const witness = ({ folder }) =>
  String(
    execFileSync(
      "ssconvert",
      ["-T", "Gnumeric_stf:stf_csv", "-O", "sheet=Stock", join(folder, "fruit.gnumeric"), "fd://1"],
      { stdio: "pipe" },
    ),
  );

export const expected = "Fruit,Count,Price,Total\nApple,5,4,20\nCherry,7,6,42\nPlum,3,2,6\n";
