// Bundles src/injected/ when glovebox runs from source, so that the scripts are never stale. For the executable,
// build/compile.ts runs this module, and puts its result in this module's place.
import { join } from "node:path";
import { build, stop } from "esbuild";

const root = join(import.meta.dirname, "../../..");

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [join(root, "src/injected", entry)],
    bundle: true,
    format: "iife",
    globalName: "exported",
    minify: true,
    target: "es2022",
    // The same with or without a tsconfig.json, which a sandbox does not have.
    tsconfigRaw: {},
    logLevel: "silent",
    write: false,
  });
  return `(() => {"use strict";${outputFiles.map(({ text }) => text).join("")}return exported})()`;
}

const [injected, listenerProbe, toJson] = await Promise.all([
  bundle("main.ts"),
  bundle("main-world/listener-probe.ts"),
  bundle("main-world/to-json.ts"),
]).finally(stop);

/** Each is an expression whose value is its module's exports. It leaves no variable behind in the page. */
export const PAGE_SCRIPTS = { injected, listenerProbe, toJson };
