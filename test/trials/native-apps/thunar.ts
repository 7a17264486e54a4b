import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { click, fill, launch, press, see, step } from "../jobs/steps.ts";

export const packages = ["thunar"];

export function seed({ folder }) {
  mkdirSync(join(folder, "archive"));
  for (let number = 1; number <= 400; number++) writeFileSync(join(folder, `report-${number}.txt`), `Report ${number}`);
}

export const steps = ({ folder }) => [
  launch(`thunar ${folder}`),
  // The icon view has no tree, so it cannot say what is scrolled away.
  click("View > List View", { timeout_ms: 30_000 }),
  click("report-350.txt", { timeout_ms: 30_000 }),
  press("F2"),
  fill("Enter the new name", "final.txt", { submit: true, timeout_ms: 30_000 }),
  see("final.txt"),
  // The new name sorts it to the top, beside the folder.
  step("drag", { from: "final.txt", to: "archive", modifiers: "ctrl", timeout_ms: 30_000 }),
  click("archive", { count: 2 }),
  see("archive - Thunar"),
  click("final.txt", { timeout_ms: 30_000 }),
  press("F2"),
  fill("Enter the new name", "copy.txt", { submit: true, timeout_ms: 30_000 }),
  step("wait_for_text", { text: "final.txt", appear: false, timeout_ms: 30_000 }, { timed_out: false }),
];

export function witness({ folder }) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name !== "archive");
  const files = names.map((name) => [name, readFileSync(join(folder, name), "utf8")]);
  const changed = files.filter(([name, text]) => name !== `${text.replace("Report ", "report-")}.txt`);
  return { untouched: files.length - changed.length, changed: Object.fromEntries(changed) };
}

export const expected = { untouched: 399, changed: { "final.txt": "Report 350", "archive/copy.txt": "Report 350" } };
