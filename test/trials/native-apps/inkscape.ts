import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { click, fill, launch, see, step } from "../jobs/steps.ts";

export const packages = ["inkscape"];

export const seed = ({ folder }) =>
  writeFileSync(
    join(folder, "logo.svg"),
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><rect x="50" y="50" width="200" height="100" fill="red"/></svg>',
  );

export const steps = ({ folder }) => [
  launch(`inkscape ${folder}/logo.svg`),
  see("Extensions"),
  click("Edit > Select All"),
  fill("W", "120"),
  click("Object > Fill and Stroke"),
  see("Blend mode"),
  fill("RGBA", "0080ffff", { commit: true }),
  fill("Opacity", "40"),
  fill("Blend mode", "Multiply"),
  click("File > Save"),
  step("wait_for_text", { text: "*logo.svg", appear: false, timeout_ms: 30_000 }, { timed_out: false }),
];

export function witness({ folder }) {
  const [rect] = /<rect[^>]*>/.exec(readFileSync(join(folder, "logo.svg"), "utf8"));
  const styles = ["fill", "opacity", "mix-blend-mode"].map(
    (name) => new RegExp(`[";]${name}:([^;"]+)`).exec(rect)?.[1],
  );
  return [Math.round(Number(/\swidth="([\d.]+)"/.exec(rect)[1])), ...styles];
}

export const expected = [120, "#0080ff", "0.4", "multiply"];
