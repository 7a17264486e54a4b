import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { click, fill, launch, press, see } from "../jobs/steps.ts";

export const packages = ["thunar"];

export const seed = ({ folder }) => writeFileSync(join(folder, "draft.txt"), "A draft");

export const steps = ({ folder }) => [
  launch(`thunar ${folder}`),
  click("draft.txt"),
  press("F2"),
  fill("Enter the new name", "final.txt", { submit: true }),
  see("final.txt"),
];

export const witness = ({ folder }) => readdirSync(folder);

export const expected = ["final.txt"];
