// Only the two page-scripts.ts and the desk's script.ts import this, and the executable has their results instead.
import { join } from "node:path";
import { build, stop } from "esbuild";

const root = join(import.meta.dirname, "../..");
/** esbuild has one helper process for all builds, which is ended after the last. */
let running = 0;

/** Bundles a module, given by its path in src/, into an expression for a browser. Its value is the exports. */
export async function bundle(entry: string): Promise<string> {
  running++;
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [join(root, "src", entry)],
    bundle: true,
    format: "iife",
    globalName: "exported",
    minify: true,
    target: "es2022",
    // The same with or without a tsconfig.json, which a sandbox does not have.
    tsconfigRaw: {},
    logLevel: "silent",
    write: false,
  }).finally(() => --running || stop());
  return `(() => {"use strict";${outputFiles.map(({ text }) => text).join("")}return exported})()`;
}
