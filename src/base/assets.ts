// Files that libraries need on disk, found in node_modules. The executable has build/embedded-assets.ts in its place.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const SYSTEM_TESSDATA = [
  "/usr/share/tesseract-ocr/5/tessdata",
  "/usr/share/tesseract-ocr/4.00/tessdata",
  "/usr/share/tesseract/tessdata",
];

const packageFolder = (name: string): string => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

/** These distributions' folders hold tessdata_fast, which reads screens 1.7 times faster than npm's data. */
export function builtInLanguageFile(code: string): string {
  const system = SYSTEM_TESSDATA.map((folder) => join(folder, `${code}.traineddata`)).find(existsSync);
  return system ?? join(packageFolder(`@tesseract.js-data/${code}`), "4.0.0_best_int", `${code}.traineddata.gz`);
}

export const ocrWorkerFile = (): string => join(packageFolder("tesseract.js"), "src/worker-script/node/index.js");

export const onnxFolder = (): string => join(packageFolder("onnxruntime-node"), "bin/napi-v6/linux", process.arch);

/** The networks that training/ makes. */
export const trainedFolder = (): string => join(import.meta.dirname, "../vision/icons/trained");

/** Sets a variable where native libraries see it. False under plain Bun, whose `process.env` is only a copy. */
export function setNativeVariable(name: string, value: string): boolean {
  process.env[name] = value;
  return !process.versions.bun;
}
