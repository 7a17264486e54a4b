import { readdirSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../../support/glovebox.ts";
import { click, fill, open, press, see } from "../../jobs/steps.ts";

const READ = `import csv

def totals(path):
    sums = {}
    for row in csv.DictReader(open(path)):
        sums[row["city"]] = sums.get(row["city"], 0) + int(row["amount"])
    return sums`;
const PRINT = `for city, total in totals("sales.csv").items():
    print(city, "sold", total)`;

export const steps = ({ url }) => [
  open(url),
  see("Console"),
  click("Python 3 (ipykernel)", { within: "Notebook" }),
  see("| Idle"),

  fill("Code Cell Content", READ),
  press("shift+Return"),
  fill("Code Cell Content", PRINT, { nth: 2 }),
  click("Run"),
  click("Run All Cells", { exact: true }),
  see("Rome sold 42"),

  click("File"),
  click("Rename Notebook"),
  fill("New Name", "totals.ipynb"),
  click("Rename"),
  see("totals.ipynb"),
  click("Save and create checkpoint"),
  see("Saving completed"),
];

export async function witness({ folder }) {
  const work = join(folder, "work");
  const saved = async () => {
    const { cells } = await Bun.file(join(work, "totals.ipynb")).json();
    return cells.length > 1 && cells;
  };
  const cells = (await eventually(saved, "the notebook is saved")).filter(({ source }) => source.length > 0);
  return {
    files: readdirSync(work)
      .filter((name) => !name.startsWith("."))
      .sort(),
    sources: cells.map(({ source }) => source.join("")),
    output: cells.flatMap(({ outputs }) => outputs.flatMap(({ text, ename }) => text ?? ename)).join(""),
  };
}

export const expected = {
  files: ["sales.csv", "totals.ipynb"],
  sources: [READ, PRINT],
  output: "Rome sold 42\nParis sold 7\n",
};
