// jEdit is written in Swing.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../../src/base/files.ts";
import { eventually } from "../../support/glovebox.ts";
import { click, fill, launch, see } from "../jobs/steps.ts";

export const packages = ["jedit", "default-jre", "libatk-wrapper-java", "libatk-wrapper-java-jni"];

const TEXT = "Pear\npear tart\nApple\n";

export function seed({ folder }) {
  writeFileSync(join(folder, "fruit.txt"), TEXT);
  writeFileSync(join(folder, "properties"), "firstTime=false\ntip.show=false\n");
}

export const steps = ({ folder }) => [
  launch(`jedit -nosplash -noserver -settings=${folder} ${folder}/fruit.txt`),
  see("Utilities"),
  click("Search > Find"),
  see("Search for"),
  fill("Search for", "pear"),
  fill("Replace with", "plum"),
  fill("Ignore case", "true"),
  fill("Keep dialog", "false"),
  click("Replace All"),
  click("Edit > Select All"),
  click("Edit > Text > To Upper Case"),
  click("File > Save"),
];

export function witness({ folder }) {
  // jEdit moves the old file away before it puts the new one in its place.
  const changed = () => [readIfPresent(join(folder, "fruit.txt"))].find((text) => text !== TEXT);
  return eventually(changed, "the file is saved");
}

export const expected = "PLUM\nPLUM TART\nAPPLE\n";
